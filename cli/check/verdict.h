// What came of checking one program, and of a whole sweep.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "cli/command.h"
#include "cli/diagnostic.h"

namespace wavesim::cli::check {

struct Coverage {
  int64_t total = 0;
  int64_t whole = 0;  // With no gap.
};

struct Verdict {
  enum class State : uint8_t { checked, skipped, failed };

  State state = State::checked;
  std::string path;    // Of the file, which may hold many programs.
  std::string reason;  // Unless checked: a whole message, with file and line.
  std::string target;
  int64_t instructions = 0;
  Coverage kernels;
  Coverage functions;
  std::vector<Diagnostic> diagnostics;
  std::vector<Unread> gaps;
  int64_t silenced = 0;                   // By comments.
  int64_t known = 0;                      // To the baseline.
  std::vector<std::string> kernel_names;  // For --list-kernels alone.
};

class SeverityCounts {
 public:
  void add(isa::Severity severity) { ++counts_[static_cast<size_t>(severity)]; }
  int64_t operator[](isa::Severity severity) const {
    return counts_[static_cast<size_t>(severity)];
  }

 private:
  std::array<int64_t, 3> counts_{};
};

struct Summary {
  int64_t programs = 0;
  int64_t skipped = 0;
  int64_t failed = 0;
  int64_t instructions = 0;
  int64_t gaps = 0;
  int64_t silenced = 0;
  int64_t known = 0;
  Coverage kernels;
  Coverage functions;
  SeverityCounts findings;
  std::map<std::string, SeverityCounts> by_rule;

  void add(const Verdict& verdict);
  bool complete() const { return gaps == 0 && failed == 0; }
  Status status() const;
};

}  // namespace wavesim::cli::check
