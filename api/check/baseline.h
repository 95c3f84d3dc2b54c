// Findings that are known and accepted, so that only new ones fail.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>

#include "api/check/result.h"

namespace wavesim::api {

// A finding is known by its file, kernel, rule and the text of its two instructions, never by line
// or address. Files are named from the baseline's own folder.
class Baseline {
 public:
  // Both throw InputError. `to_write` refuses a file that exists and is no baseline.
  static Baseline read(const std::string& path);
  static Baseline to_write(const std::string& path);

  // Takes the findings that it knows out of the result. One that is to be written learns them all.
  void absorb(ProgramResult& result);

  void write() const;

 private:
  using Key = std::array<std::string, 7>;

  Baseline(std::string path, bool learns) : path_(std::move(path)), learns_(learns) {}

  std::string path_;
  bool learns_;
  std::map<Key, int64_t> counts_;
};

}  // namespace wavesim::api
