// The addresses that the lanes of a vector memory instruction form.
#pragma once

#include <cstdint>

#include "exec/access.h"
#include "exec/memory_operation.h"
#include "exec/wave.h"

namespace wavesim::exec {

struct Request {
  Access::Kind kind;
  unsigned bytes;
  int32_t offset;
};

// Adds an access for each space that an active lane reaches.
void form_addresses(const MemoryOperation& operation, const Wave& wave, const Request& request,
                    AccessList& accesses);

// Adds the access of an instruction whose lanes go to M0 + offset + stride * lane in LDS.
const Access& form_lds_addresses_from_m0(const Wave& wave, const Request& request, unsigned stride,
                                         AccessList& accesses);

}  // namespace wavesim::exec
