// With no grid, a workgroup's id and the grid's size are unknown, but the workgroup is whole.
#pragma once

#include <cstdint>

#include "exec/alu/evaluate.h"
#include "exec/value.h"

namespace wavesim::exec {

// hsa_kernel_dispatch_packet_t, whose grid size is in work-items.
inline constexpr uint64_t kPacketAddress = uint64_t{0x7c} << 32U;
constexpr uint64_t grid_size_offset(int axis) { return 12 + 4 * axis; }

constexpr Scalar unknown_workgroup_id(int axis) {
  return Scalar::unknown(combine(kPacketAddress, axis + 2), 32);
}

// Before version 5 of the code object format, a kernel finds its workgroup's size as
// min(grid_size - id * size, size). If this is that minimum, the result is the source that is
// `size`, and else null. LLVM's AMDGPULowerKernelAttributes folds the same expression.
const Scalar* whole_workgroup_size(const Operation& operation, const ScalarSources& sources);

}  // namespace wavesim::exec
