#include "opt/rewriter.h"

#include <algorithm>
#include <span>

#include "opt/effects.h"

namespace wavesim::opt {
namespace {

std::optional<FloatMode> float_mode_of(const Program& program, const Routine& routine,
                                       const Options& options) {
  const auto stated = options.kernel_modes.find(routine.name);
  std::optional<FloatMode> mode =
      stated != options.kernel_modes.end() ? stated->second : options.other_mode;
  const auto may_change_it = [](const isa::Instruction& instruction) {
    return changes_float_mode(instruction) || instruction.is(isa::Class::call);
  };
  const auto code = std::span(program.code).subspan(routine.first, routine.end - routine.first);
  if (!mode || std::ranges::any_of(code, may_change_it)) return std::nullopt;
  // gfx12 has neither bit, and acts as if they had these values.
  if (program.target.family() == isa::Family::gfx12) return FloatMode{mode->denormals, false, true};
  return mode;
}

// How a stretch was left: while its live registers stay the same, there is no more to do in it.
struct Settled {
  RegisterSet live_out;
  std::vector<NearMiss> near_misses;
};

}  // namespace

Rewriter::Rewriter(const Program& program, const ControlFlow& flow, const Options& options,
                   const hazards::Rulebook& rulebook, const sim::Parameters& parameters)
    : program_(program),
      flow_(flow),
      options_(options),
      rulebook_(rulebook),
      parameters_(parameters),
      passes_(select_passes(options.passes)),
      layout_(lay_out(program, flow)) {
  for (const Routine& routine : program.routines) {
    float_modes_.push_back(float_mode_of(program, routine, options));
  }
}

Toolkit& Rewriter::toolkit_for(const Routine& routine) {
  isa::Target target = program_.target;
  if (routine.wave_size != 0) target.wave_size = routine.wave_size;
  return toolkits_.try_emplace(target.wave_size, target, rulebook_, parameters_).first->second;
}

// Every rewrite removes an instruction or bytes, or turns an operation into a move, so this ends.
std::vector<NearMiss> Rewriter::settle(const Workshop& workshop, Stretch stretch,
                                       const RegisterSet& live_out) const {
  Region region(workshop, stretch, live_out);
  size_t made = 0;
  do {
    made = workshop.rewrites.size();
    for (const Pass& pass : passes_) {
      region.begin_pass(pass.name);
      pass.run(region);
    }
  } while (workshop.rewrites.size() != made);
  return region.take_near_misses();
}

Rewriting Rewriter::run(const std::vector<bool>& pinned) {
  Code code(program_, flow_);
  Rewriting result;
  std::map<Index, Settled> settled;
  size_t made = 0;
  do {
    made = result.rewrites.size();
    const std::vector<std::vector<RegisterSet>> live_out = live_out_of_stretches(code, layout_);
    for (BlockId id = 0; id < flow_.blocks().size(); ++id) {
      const Routine& routine = program_.routine_of(flow_.blocks()[id].first);
      if (!routine.selected) continue;
      const Workshop workshop{code,     toolkit_for(routine),
                              options_, float_modes_[&routine - program_.routines.data()],
                              pinned,   result.rewrites};
      for (size_t i = 0; i < layout_.stretches[id].size(); ++i) {
        const Stretch stretch = layout_.stretches[id][i];
        const auto known = settled.find(stretch.first);
        if (known != settled.end() && known->second.live_out == live_out[id][i]) continue;
        settled[stretch.first] = {live_out[id][i], settle(workshop, stretch, live_out[id][i])};
      }
    }
  } while (result.rewrites.size() != made);

  for (const auto& [first, stretch] : settled) {
    result.near_misses.insert(result.near_misses.end(), stretch.near_misses.begin(),
                              stretch.near_misses.end());
  }
  result.edits = code.edits();
  return result;
}

}  // namespace wavesim::opt
