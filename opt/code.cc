#include "opt/code.h"

#include <utility>

#include "analysis/effects.h"
#include "opt/clauses.h"

namespace wavesim::opt {

Code::Code(const Program& original, const ControlFlow& flow)
    : original_(original), flow_(flow), instructions_(original.code) {
  texts_.reserve(original.size());
  for (const Place& place : original.places) texts_.push_back(place.text);
  for (isa::Instruction& instruction : instructions_) {
    analysis::widen_reads(instruction, original.target);
  }
}

void Code::replace(Index at, const isa::Instruction& instruction, std::string text) {
  instructions_[at] = instruction;
  analysis::widen_reads(instructions_[at], original_.target);
  texts_[at] = storage_.emplace_back(std::move(text));
}

std::vector<Edit> Code::edits() const {
  using Kind = Edit::Kind;
  std::vector<Edit> edits;
  for (Index at = 0; at < original_.size(); ++at) {
    if (texts_[at] == original_.places[at].text) continue;
    edits.push_back(
        {texts_[at].empty() ? Kind::remove : Kind::replace, at, std::string(texts_[at])});
  }
  for (Edit& edit : shorten_clauses(original_, edits)) edits.push_back(std::move(edit));
  return edits;
}

}  // namespace wavesim::opt
