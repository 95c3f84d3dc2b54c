#include "program/program.h"

#include <algorithm>

namespace wavesim {

using isa::Index;

const Routine& Program::routine_of(Index at) const {
  return *(std::ranges::upper_bound(routines, at, {}, &Routine::first) - 1);
}

std::string_view Program::keep(std::string text) {
  return *storage.emplace_back(std::make_shared<const std::string>(std::move(text)));
}

}  // namespace wavesim
