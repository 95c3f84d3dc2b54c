// The comment `wavesim: ignore(RULE)`, which silences one rule on one line.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "asm/input.h"

namespace wavesim::api {

// Reads a file only when a finding lies in it, so clean code pays nothing.
class IgnoreComments {
 public:
  explicit IgnoreComments(const assembly::Input& input) : input_(input) {}

  // Whether such a comment stands on the instruction's line, or on a macro call that led there.
  bool silences(isa::Index at, std::string_view rule);

 private:
  using RulesByLine = std::multimap<uint32_t, std::string>;

  bool ignores(const std::string& file, uint32_t line, const std::string& rule);

  const assembly::Input& input_;
  std::map<std::string, RulesByLine> files_;
};

}  // namespace wavesim::api
