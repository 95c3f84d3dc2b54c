// The exchanges between lanes that memory instructions make.
#pragma once

#include "exec/memory_operation.h"
#include "exec/memory_port.h"
#include "exec/wave.h"

namespace wavesim::exec {

// ds_permute_b32, ds_bpermute_b32 and ds_swizzle_b32.
void exchange_lanes(const MemoryOperation& operation, Wave& wave);

// What a transposing load does to the data that its lanes have read.
Payload transposed(const MemoryOperation& operation, const Payload& loaded);

}  // namespace wavesim::exec
