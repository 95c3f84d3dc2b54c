#include "sim/launch/executed_path.h"

namespace wavesim::sim {
namespace {

using isa::Class;

constexpr isa::Classes kTransfers = {Class::branch, Class::jump, Class::call};

}  // namespace

void ExecutedPath::add(const Step& step) {
  const isa::Instruction& instruction = program_->code[step.at];
  ++steps_;
  has_end_ = instruction.is(Class::end);
  if (!instruction.is_any(kTransfers)) return;
  is_taken_.push_back(step.next != step.at + 1);
  if (is_taken_.back() && instruction.target == isa::kNoIndex) targets_.push_back(step.next);
}

class ExecutedPath::Replay : public timing::Path {
 public:
  Replay(const ExecutedPath& path, int64_t iterations) : path_(path), iterations_(iterations) {}

  std::optional<timing::Segment> next() override {
    while (steps_ == 0) {
      if (iterations_ == 0) return std::nullopt;
      --iterations_;
      steps_ = path_.steps_ - (path_.has_end_ && iterations_ > 0 ? 1 : 0);
      at_ = path_.entry_;
      branches_ = jumps_ = 0;
    }
    timing::Segment segment{at_, at_};
    while (steps_ > 0) {
      --steps_;
      const isa::Instruction& instruction = path_.program_->code[segment.end++];
      if (instruction.is_any(kTransfers) && path_.is_taken_[branches_++]) {
        at_ = instruction.target != isa::kNoIndex ? instruction.target : path_.targets_[jumps_++];
        break;
      }
    }
    return segment;
  }

 private:
  const ExecutedPath& path_;
  int64_t iterations_;  // Left, as are the steps of this one.
  int64_t steps_ = 0;
  isa::Index at_ = 0;
  size_t branches_ = 0;
  size_t jumps_ = 0;
};

std::unique_ptr<timing::Path> ExecutedPath::replay(int64_t iterations) const {
  return std::make_unique<Replay>(*this, iterations);
}

}  // namespace wavesim::sim
