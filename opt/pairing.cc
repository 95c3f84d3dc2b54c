#include "opt/pairing.h"

#include <bit>
#include <cstdlib>
#include <utility>

#include "support/text.h"

namespace wavesim::opt {
namespace {

std::string_view apart(const Access& access) {
  return access.shape.stores ? "the data registers are not adjacent"
                             : "the destinations are not adjacent";
}

std::optional<Value> joined(const Value& low, const Value& high) {
  if (low.range.end() != high.range.first || low.range.file() != high.range.file()) {
    return std::nullopt;
  }
  return Value::of({low.range.first, static_cast<uint16_t>(low.range.count + high.range.count)});
}

// Whether what `high` moves starts where that of `low` ends.
bool precedes(const Access& low, const Access& high) {
  if (low.shape.path != Path::image) return low.offset + low.shape.bytes == high.offset;
  return low.channels != 0 && high.channels != 0 &&
         static_cast<int>(std::bit_width(low.channels)) <= std::countr_zero(high.channels);
}

// A format of 32-bit components, such as [BUF_FMT_32_FLOAT], with another number of them.
std::optional<std::string> resized_format(const Access& access, int bytes) {
  const auto components = [](int size) {
    std::string text;
    for (int i = 0; i < size; i += 4) text += "_32";
    return text;
  };
  for (const std::string_view prefix : {"BUF_DATA_FORMAT", "BUF_FMT"}) {
    const std::string old = cat(prefix, components(access.shape.bytes));
    const size_t start = access.format.find(old);
    if (start == std::string::npos) continue;
    const std::string rest = access.format.substr(start + old.size());
    if (rest.starts_with("_32")) return std::nullopt;
    return cat(access.format.substr(0, start), prefix, components(bytes), rest);
  }
  return std::nullopt;
}

Pairing pair_in_lds(const Access& first, const Access& second, const AccessCatalog& catalog,
                    const isa::Target& target) {
  Access merged = first;
  merged.second_offset = second.offset;
  if (first.shape.stores) {
    merged.second_data = second.data;
    if (first.data.range.file() != second.data.range.file()) return {{}, apart(first)};
  } else if (const std::optional<Value> ascending = joined(first.data, second.data)) {
    merged.data = *ascending;
  } else if (const std::optional<Value> descending = joined(second.data, first.data)) {
    merged.data = *descending;
    std::swap(merged.offset, merged.second_offset);
  } else {
    return {{}, apart(first)};
  }
  for (const int elements : {1, 64}) {
    merged.shape.stride = merged.shape.bytes * elements;
    const std::optional<isa::Opcode> opcode = catalog.opcode_of(merged.shape);
    if (!opcode || !offsets_fit(merged, target)) continue;
    merged.opcode = *opcode;
    return {merged};
  }
  return {{}, "the offsets fit neither the 8-bit fields nor their 64-element steps"};
}

Pairing widen(const Access& low, const Access& high, const AccessCatalog& catalog) {
  Access merged = low;
  const std::optional<Value> data = joined(low.data, high.data);
  if (!data) return {{}, apart(low)};
  merged.data = *data;
  if (low.shape.path == Path::image) {
    merged.channels |= high.channels;
    const bool is_packed = std::popcount(low.channels) == low.data.range.count &&
                           std::popcount(high.channels) == high.data.range.count;
    return is_packed ? Pairing{merged} : Pairing{{}, apart(low)};
  }
  merged.shape.bytes += high.shape.bytes;
  const std::optional<isa::Opcode> opcode = catalog.opcode_of(merged.shape);
  if (!opcode) return {{}, "the target has no access of that width"};
  merged.opcode = *opcode;
  if (low.shape.path == Path::typed_buffer) {
    const std::optional<std::string> format = resized_format(low, merged.shape.bytes);
    if (!format || format != resized_format(high, merged.shape.bytes)) {
      return {{}, "the formats are not the same named 32-bit one"};
    }
    merged.format = *format;
  }
  return {merged};
}

}  // namespace

bool are_neighbours(const Access& first, const Access& second) {
  const Shape& shape = first.shape;
  if (shape.path != second.shape.path || shape.stores != second.shape.stores ||
      first.address != second.address || first.base != second.base ||
      first.scalar_offset != second.scalar_offset || first.coordinates != second.coordinates ||
      first.addressing != second.addressing) {
    return false;
  }
  if (shape.path == Path::lds) {
    return shape == second.shape && shape.stride == 0 && (shape.bytes == 4 || shape.bytes == 8) &&
           std::abs(first.offset - second.offset) >= shape.bytes;
  }
  const bool is_whole =
      shape.path == Path::image
          ? first.opcode == second.opcode
          : shape.bytes % 4 == 0 && second.shape.bytes % 4 == 0 && first.offset % 4 == 0;
  return is_whole && (precedes(first, second) || precedes(second, first));
}

Pairing pair(const Access& first, const Access& second, const AccessCatalog& catalog,
             const isa::Target& target) {
  if (first.policy != second.policy) return {{}, "their cache bits differ"};
  if (first.shape.path == Path::lds) return pair_in_lds(first, second, catalog, target);
  return precedes(first, second) ? widen(first, second, catalog) : widen(second, first, catalog);
}

}  // namespace wavesim::opt
