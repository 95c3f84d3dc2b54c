// The stable part of the library: load AMD GPU code, then check, fix or run it. See
// docs/library.md. This header stands alone, so that the types inside wavesim can change without
// it.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace wavesim::api {

// Each is the command line's option of that name.
struct Options {
  std::string target;  // "gfx942:xnack-". Needed where the code does not say.
  int wave_size = 0;
  bool is_function = false;  // --entry function
  std::string rules = "default";
  std::vector<std::string> include_dirs;
  std::string llvm_bin;
};

struct Site {
  std::string file;
  uint32_t line = 0;  // From 1; 0 in a binary.
  std::string text;
};

struct Hazard {
  std::string rule;
  bool is_error = true;  // Else a warning.
  Site producer;         // Empty where one instruction is at fault by itself.
  Site consumer;
  int required = 0;  // Wait states; for a memory counter, the loosest safe count.
  int actual = 0;
  std::string message;
  std::string remedy;
};

// Code that could not be read or followed.
struct Gap {
  Site site;
  std::string reason;
};

struct Report {
  std::vector<Hazard> hazards;
  std::vector<Gap> gaps;

  // No error, and nothing left unread.
  bool is_safe() const;
};

struct Simulation {
  Report report;       // Hazards that happen, on any path.
  int64_t cycles = 0;  // Of one wave on each kernel's default path, summed.
};

// Immutable: copies share their contents, and any thread may use one. Input that cannot be used
// throws std::runtime_error, with a message that is fit to show.
class Program {
 public:
  // Assembly, a listing or a code object. Messages call it `name`.
  static Program from_text(std::string bytes, const Options& options = {},
                           const std::string& name = "<text>");
  static Program from_file(const std::string& path, const Options& options = {});

  // Empty for a code object.
  const std::string& text() const;

  // Applies the hazard table on all paths.
  Report check() const;

  // The same text with the least padding added. Throws unless the result checks as safe.
  Program fix() const;

  Simulation run() const;

 private:
  struct Contents;
  explicit Program(Contents contents);

  std::shared_ptr<const Contents> contents_;
};

}  // namespace wavesim::api
