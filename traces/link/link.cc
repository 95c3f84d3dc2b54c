#include "traces/link/link.h"

#include "isa/error.h"
#include "traces/link/linker.h"
#include "traces/link/object_sections.h"
#include "traces/link/text_sections.h"

namespace wavesim::traces {

isa::Executable link(const Input& input) {
  try {
    Linker linker(input.program);
    if (input.object) {
      link_object(*input.object, linker);
    } else if (input.text) {
      link_text(input, linker);
    }
    return std::move(linker).finish();
  } catch (const isa::InputError& error) {
    if (error.located()) throw;
    throw isa::InputError(input.name(), 0, error.what());
  }
}

}  // namespace wavesim::traces
