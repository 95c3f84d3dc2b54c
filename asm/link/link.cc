#include "asm/link/link.h"

#include "asm/link/linker.h"
#include "asm/link/object_sections.h"
#include "asm/link/text_sections.h"
#include "asm/text/assembler.h"
#include "support/error.h"

namespace wavesim::assembly {

Executable link(const Input& input) {
  try {
    Linker linker(input);
    if (input.object) {
      link_object(*input.object, linker);
    } else if (input.format == Format::macro_assembly) {
      link_object(assembled_object(input), linker);
    } else if (input.text) {
      link_text(input, linker);
    }
    return std::move(linker).finish();
  } catch (const InputError& error) {
    if (error.located()) throw;
    throw InputError(input.name(), 0, error.what());
  }
}

}  // namespace wavesim::assembly
