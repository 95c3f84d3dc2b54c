#include "exec/operations/table.h"

#include "support/text.h"

namespace wavesim::exec {
namespace {

// In the order of Type.
constexpr std::string_view kTypeNames[] = {"",    "",    "u16", "i16",  "f16", "bf16", "u32",
                                           "i32", "f32", "f16", "bf16", "u64", "i64",  "f64"};

}  // namespace

Operation& OperationTable::insert(std::string_view names, const Operation& operation) {
  Operation& stored = operations_.emplace_back(operation);
  for (const std::string_view pattern : split(names, ' ')) {
    std::string name(pattern);
    if (const size_t star = name.find('*'); star != std::string::npos) {
      name.replace(star, 1, kTypeNames[static_cast<size_t>(operation.sources[0])]);
    }
    by_name_[name] = &stored;
  }
  stored.id = combine(0, operations_.size());
  return stored;
}

Operation* OperationTable::find(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : found->second;
}

const Operation* find_operation(std::string_view name) {
  static const OperationTable table = [] {
    OperationTable all;
    for (const auto add : {add_bit_operations, add_integer_operations, add_float_operations,
                           add_division_operations, add_min_max_operations, add_compare_operations,
                           add_conversion_operations, add_dot_operations}) {
      add(all);
    }
    return all;
  }();
  return table.find(name);
}

}  // namespace wavesim::exec
