// Source for llvm-mc, with marks that come through expansion and tell where each instruction is
// from. llvm-mc itself tells only of the outermost line of the main file.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "asm/text/source.h"
#include "program/program.h"

namespace wavesim::assembly {

class MarkedSource {
 public:
  enum class Marks : uint8_t {
    none,
    idents,       // For text output.
    relocations,  // For an object file: R_AMDGPU_NONE, with the mark's number as its addend.
  };

  // A mark as it turned up in the output, at a line or an address.
  struct Sighting {
    uint64_t position = 0;
    uint64_t mark = 0;
  };

  explicit MarkedSource(Source source) : source_(std::move(source)) {}

  // All statements, for a survey.
  std::string plain_text() const;

  // What to give to llvm-mc. With marks it has no metadata, which may be too old to assemble.
  std::string text(Marks marks) const;

  // Turns llvm-mc's complaints about text(marks) into one about the user's line.
  InputError error_from(std::string_view complaints, Marks marks) const;

  static std::vector<Sighting> idents_in(std::string_view output);

  // Gives each instruction the user's file, line and macro calls. `position_of` tells where it
  // stands among the sightings.
  void attribute(Program& program, std::span<const Sighting> sightings,
                 const std::function<uint64_t(const Place&)>& position_of) const;

 private:
  // Calls `write` with each line of text(marks) and the statement that it stands for.
  void render(Marks marks,
              const std::function<void(std::string_view, const Source::Statement&)>& write) const;

  Source source_;
};

}  // namespace wavesim::assembly
