// Writes an instruction in a shorter encoding.
#include "opt/passes.h"
#include "opt/region.h"

namespace wavesim::opt {

void shorten_encodings(Region& region) {
  for (const Index at : region.indices()) {
    const std::optional<Alu> alu = region[at].size > 4 ? region.alu(at) : std::nullopt;
    if (!alu) continue;
    Encoded encoded = region.encode(*alu);
    if (encoded && region.target_info().decode(encoded.text).size < region[at].size) {
      region.propose("shorten", {{at, std::move(encoded.text)}});
    }
  }
}

}  // namespace wavesim::opt
