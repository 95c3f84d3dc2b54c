// Changes to a program, kept so that they can be made in the user's text afterwards.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "program/program.h"

namespace wavesim {

struct Edit {
  // In the order in which edits to one instruction appear in the text.
  enum class Kind : uint8_t {
    insert_before,  // Below the instruction's labels: on every path to it.
    replace,
    remove,
    insert_after,  // Above the next instruction's labels: only on the path that falls through.
  };

  Kind kind = Kind::insert_before;
  isa::Index at = 0;
  std::string text;  // One instruction. A branch keeps its target, whatever this names.

  bool operator==(const Edit&) const = default;
};

// A program that goes through rounds of edits and remembers their sum.
class EditList {
 public:
  // `original` must outlive the edit_list.
  explicit EditList(const Program& original) : original_(&original) {}

  const Program& original() const { return *original_; }
  const Program& program() const { return is_edited_ ? edited_ : *original_; }

  // `edits` index program(). Insertions at one place keep their order. New instructions take the
  // file and line of the one they stand by. Throws InputError if a text does not decode.
  void apply(std::vector<Edit> edits);

  // All changes so far, as sorted edits to the original.
  std::vector<Edit> edits() const;

  // The original instruction that this one is, replaces or was inserted beside.
  isa::Index origin_of(isa::Index at) const { return lineage_.empty() ? at : lineage_[at].origin; }
  bool is_inserted(isa::Index at) const {
    return !lineage_.empty() && lineage_[at].kind != Edit::Kind::replace;
  }

 private:
  struct Lineage {
    isa::Index origin;
    Edit::Kind kind;  // `replace` for any instruction that stands in the original's own place.
  };

  const Program* original_;
  Program edited_;
  std::vector<Lineage> lineage_;
  bool is_edited_ = false;
};

}  // namespace wavesim
