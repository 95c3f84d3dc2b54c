// What s_clause asks of a rewrite: its length follows its members, and no padding goes among them.
#pragma once

#include <set>
#include <vector>

#include "program/edit_list.h"
#include "program/program.h"

namespace wavesim::opt {

// The end of the instructions that the s_clause at `at` covers.
isa::Index end_of_clause(const Program& program, isa::Index at);

// The edits that keep each clause from running on into other code once `edits` have removed some of
// its members. `edits` are in order.
std::vector<Edit> shorten_clauses(const Program& program, const std::vector<Edit>& edits);

// The s_clause instructions of the original that now have padding between two members.
std::set<isa::Index> find_padded_clauses(const EditList& edit_list);

}  // namespace wavesim::opt
