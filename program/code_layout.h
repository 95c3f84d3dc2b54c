// Where each instruction lies, in bytes from the start of the program.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "program/program.h"

namespace wavesim {

class CodeLayout {
 public:
  // Goes by addresses where two neighbours have them, and else by size.
  explicit CodeLayout(const Program& program) : offsets_(program.size() + size_t{1}) {
    constexpr uint64_t kWidestHole = uint64_t{1} << 32U;
    for (isa::Index at = 0; at < program.size(); ++at) {
      const uint64_t here = program.places[at].address;
      const uint64_t next = at + 1 < program.size() ? program.places[at + 1].address : kNoAddress;
      const bool measured = here < next && next != kNoAddress && next - here < kWidestHole;
      offsets_[at + 1] =
          offsets_[at] + (measured ? static_cast<int64_t>(next - here) : program.code[at].size);
    }
  }

  // `offsets` has one more entry than there are instructions, for the end.
  explicit CodeLayout(std::vector<int64_t> offsets) : offsets_(std::move(offsets)) {}

  // The size of the program stands for its end.
  int64_t offset_of(isa::Index at) const { return offsets_[at]; }
  bool contains(int64_t offset) const { return offset >= 0 && offset < offsets_.back(); }

  std::optional<isa::Index> starting_at(int64_t offset) const {
    const isa::Index at = first_from(offset);
    return offsets_[at] == offset ? std::optional(at) : std::nullopt;
  }

  // The first instruction at or past `offset`, or else the end.
  isa::Index first_from(int64_t offset) const {
    return std::lower_bound(offsets_.begin(), offsets_.end() - 1, offset) - offsets_.begin();
  }

 private:
  std::vector<int64_t> offsets_;
};

}  // namespace wavesim
