#include "opt/clauses.h"

#include <algorithm>

#include "support/text.h"

namespace wavesim::opt {
namespace {

using isa::Index;

// They hold the number of members, less one.
constexpr uint32_t kLengthBits = 0x3f;

}  // namespace

Index end_of_clause(const Program& program, Index at) {
  return std::min(at + 2 + (program.code[at].immediate & kLengthBits), program.size());
}

std::vector<Edit> shorten_clauses(const Program& program, const std::vector<Edit>& edits) {
  std::vector<Edit> shortened;
  for (Index at = 0; at < program.size(); ++at) {
    if (!program.code[at].is(isa::Class::clause)) continue;
    const Index end = end_of_clause(program, at);
    const auto removed = std::ranges::count(std::ranges::lower_bound(edits, at, {}, &Edit::at),
                                            std::ranges::lower_bound(edits, end, {}, &Edit::at),
                                            Edit::Kind::remove, &Edit::kind);
    if (removed == 0) continue;
    const auto members = static_cast<uint32_t>(end - at - 1 - removed);
    if (members < 2) {
      shortened.push_back({Edit::Kind::remove, at});
    } else {
      const uint32_t field = (program.code[at].immediate & 0xffff & ~kLengthBits) | (members - 1);
      shortened.push_back({Edit::Kind::replace, at, "s_clause " + wavesim::hexadecimal(field)});
    }
  }
  return shortened;
}

std::set<Index> find_padded_clauses(const EditList& edit_list) {
  std::set<Index> padded;
  Index clause = 0;
  Index end = 0;
  for (Index at = 0; at < edit_list.program().size(); ++at) {
    const Index origin = edit_list.origin_of(at);
    if (edit_list.is_inserted(at)) {
      if (clause + 1 < origin && origin < end) padded.insert(clause);
    } else if (edit_list.program().code[at].is(isa::Class::clause)) {
      clause = origin;
      end = end_of_clause(edit_list.original(), origin);
    }
  }
  return padded;
}

}  // namespace wavesim::opt
