#include "exec/whole_workgroup.h"

#include "exec/dispatch.h"

namespace wavesim::exec {
namespace {

Scalar apply(std::string_view name, const Scalar& a, const Scalar& b) {
  return evaluate(Calculation(*find_operation(name), {}), {}, {a, b}).value;
}

// Each way to spell the difference gives it another value number.
bool is_rest_of_grid(const Scalar& value, const Scalar& size, int axis) {
  const Scalar id = unknown_workgroup_id(axis);
  const Scalar grid_size = Scalar::unknown(combine(kPacketAddress + grid_size_offset(axis), 0), 32);
  for (const Scalar& first : {apply("mul_i32", id, size), apply("mul_i32", size, id)}) {
    for (const std::string_view subtraction : {"s_sub_i32", "sub_u32", "sub_co_u32"}) {
      if (apply(subtraction, grid_size, first).identity() == value.identity()) return true;
    }
  }
  return false;
}

}  // namespace

const Scalar* whole_workgroup_size(const Operation& operation, const ScalarSources& sources) {
  static const Operation* const kScalarMin = find_operation("s_min_u32");
  static const Operation* const kVectorMin = find_operation("min_u32");
  if (&operation != kScalarMin && &operation != kVectorMin) return nullptr;
  const int known = sources[0].is_known() ? 0 : 1;
  const Scalar& size = sources[known];
  if (!size.is_known() || size.bits > kMaxWorkgroupSize) return nullptr;
  for (int axis = 0; axis < 3; ++axis) {
    if (is_rest_of_grid(sources[1 - known], size, axis)) return &size;
  }
  return nullptr;
}

}  // namespace wavesim::exec
