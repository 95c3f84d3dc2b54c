#include "sim/races/fault.h"

#include "support/text.h"

namespace wavesim::races {

std::string place_of(const Program& program, isa::Index at) {
  const Place& place = program.places[at];
  return place.line != 0 ? cat("line ", place.line) : hexadecimal(place.address);
}

}  // namespace wavesim::races
