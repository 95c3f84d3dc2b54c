#include "opt/access.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "opt/catalog.h"
#include "support/text.h"

namespace wavesim::opt {
namespace {

using isa::Family;
using Size = std::pair<std::string_view, int>;
using Row = std::pair<std::string, Shape>;

constexpr auto kAddressingFlags = std::to_array<std::string_view>(
    {"idxen", "offen", "addr64", "unorm", "da", "dim", "a16", "r128"});
constexpr auto kPolicyFlags =
    std::to_array<std::string_view>({"glc", "slc", "dlc", "sc0", "sc1", "nt", "th", "scope"});

void add_lds_rows(std::vector<Row>& rows) {
  for (const bool stores : {false, true}) {
    const std::string_view verb = stores ? "ds_write" : "ds_read";
    for (const int bytes : {1, 2, 4, 8, 12, 16}) {
      const char* kind = bytes < 4 && !stores ? "_u" : "_b";
      rows.push_back({cat(verb, kind, bytes * 8), {Path::lds, stores, bytes}});
    }
    for (const int bytes : {4, 8}) {
      rows.push_back({cat(verb, "2_b", bytes * 8), {Path::lds, stores, bytes, bytes}});
      rows.push_back({cat(verb, "2st64_b", bytes * 8), {Path::lds, stores, bytes, bytes * 64}});
    }
  }
}

void add_untyped_rows(std::vector<Row>& rows, std::string_view verb, Path path, bool stores) {
  rows.push_back({cat(verb, stores ? "_byte" : "_ubyte"), {path, stores, 1}});
  rows.push_back({cat(verb, stores ? "_short" : "_ushort"), {path, stores, 2}});
  for (const int dwords : {1, 2, 3, 4, 8, 16}) {
    const std::string count = dwords == 1 ? "" : cat('x', dwords);
    rows.push_back(
        {cat(verb, "_dword", count, ' ', verb, "_b", dwords * 32), {path, stores, dwords * 4}});
  }
}

std::vector<Row> all_rows() {
  std::vector<Row> rows = {{"image_load", {Path::image}}, {"image_load_mip", {Path::image}}};
  add_lds_rows(rows);
  add_untyped_rows(rows, "s_load", Path::scalar, false);
  add_untyped_rows(rows, "s_buffer_load", Path::scalar_buffer, false);
  for (const bool stores : {false, true}) {
    const std::string_view verb = stores ? "_store" : "_load";
    add_untyped_rows(rows, cat("global", verb), Path::global, stores);
    add_untyped_rows(rows, cat("buffer", verb), Path::buffer, stores);
    for (const auto& [name, bytes] : {Size{"x", 4}, {"xy", 8}, {"xyz", 12}, {"xyzw", 16}}) {
      rows.push_back({cat("tbuffer", verb, "_format_", name), {Path::typed_buffer, stores, bytes}});
    }
  }
  return rows;
}

bool is_scalar(Path path) { return path == Path::scalar || path == Path::scalar_buffer; }

// The bytes in one step of the offset as it is written.
int offset_unit(const Shape& shape, const isa::Target& target) {
  if (shape.stride != 0) return shape.stride;
  return is_scalar(shape.path) && target.family() < Family::gfx8 ? 4 : 1;
}

// The lowest and the highest offset as it is written. Negative ones are left out where some chips
// mishandle them.
std::pair<int64_t, int64_t> offset_range(const Shape& shape, const isa::Target& target) {
  const auto signed_bits = [](unsigned bits) {
    return std::pair{-(int64_t{1} << (bits - 1)), (int64_t{1} << (bits - 1)) - 1};
  };
  const auto unsigned_bits = [](unsigned bits) {
    return std::pair{int64_t{0}, (int64_t{1} << bits) - 1};
  };
  const Family family = target.family();
  if (shape.path == Path::lds) return unsigned_bits(shape.stride != 0 ? 8 : 16);
  if (family == Family::gfx12)
    return shape.path == Path::global ? signed_bits(24) : unsigned_bits(23);
  if (is_scalar(shape.path)) return unsigned_bits(family < Family::gfx8 ? 8 : 20);
  if (shape.path != Path::global) return unsigned_bits(12);
  return signed_bits(family == Family::gfx10_1 || family == Family::gfx10_3 ? 12 : 13);
}

// The operands in the order of the text. `Self` is Access, const or not.
template <typename Self>
auto operands_of(Self& access) -> std::vector<decltype(&access.data)> {
  const Shape& shape = access.shape;
  switch (shape.path) {
    case Path::lds:
      if (!shape.stores) return {&access.data, &access.address};
      if (shape.stride == 0) return {&access.address, &access.data};
      return {&access.address, &access.data, &access.second_data};
    case Path::scalar:
    case Path::scalar_buffer: return {&access.data, &access.base, &access.scalar_offset};
    case Path::global:
      if (shape.stores) return {&access.address, &access.data, &access.base};
      return {&access.data, &access.address, &access.base};
    case Path::image: return {&access.data, &access.address, &access.base};
    default: return {&access.data, &access.address, &access.base, &access.scalar_offset};
  }
}

std::string spell_list(std::span<const isa::RegisterRange> members) {
  std::vector<std::string> names;
  for (const isa::RegisterRange member : members) names.push_back(isa::name_of(member));
  return cat('[', wavesim::join(names, ", "), ']');
}

bool read_operands(const isa::Fields& fields, Access& access) {
  const std::vector<Value*> operands = operands_of(access);
  const std::vector<isa::OperandField>& arguments = fields.operands;
  const bool omits_offset = is_scalar(access.shape.path) && arguments.size() == 2;
  if (arguments.size() != operands.size() && !omits_offset) return false;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (access.shape.path == Path::image && operands[i] == &access.address) {
      access.coordinates = arguments[i].kind == isa::Argument::Kind::list
                               ? spell_list(fields.list)
                               : isa::name_of(arguments[i].range);
      continue;
    }
    const std::optional<Value> value = read_value(arguments[i]);
    if (!value || value->has_modifiers()) return false;
    *operands[i] = *value;
  }
  return !access.data.range.empty();
}

bool read_modifier(const isa::ModifierField& modifier, int unit, Access& access) {
  std::string text = cat(' ', modifier.name);
  if (modifier.form == isa::ModifierForm::words) text += cat(':', modifier.words);
  if (modifier.form == isa::ModifierForm::integer) text += cat(':', *modifier.value);
  if (std::ranges::count(kAddressingFlags, modifier.name) > 0) {
    access.addressing += text;
  } else if (std::ranges::count(kPolicyFlags, modifier.name) > 0) {
    access.policy += text;
  } else if (modifier.name == "format") {
    access.format = text;
  } else if (modifier.form != isa::ModifierForm::integer ||
             !std::in_range<int32_t>(*modifier.value)) {
    return false;
  } else if (modifier.name == "offset" || modifier.name == "offset0") {
    access.offset = *modifier.value * unit;
  } else if (modifier.name == "offset1") {
    access.second_offset = *modifier.value * unit;
  } else {
    access.channels = static_cast<uint32_t>(*modifier.value);
    return modifier.name == "dmask";
  }
  return true;
}

std::string spell_operand(const Access& access, const Value& operand, int64_t offset) {
  const Path path = access.shape.path;
  if (&operand == &access.address && path == Path::image) return access.coordinates;
  if (!operand.is_nothing()) return spell(operand);
  if (&operand != &access.scalar_offset) return "off";
  return is_scalar(path) ? hexadecimal(static_cast<uint32_t>(offset)) : "null";
}

}  // namespace

AccessCatalog::AccessCatalog(const isa::Target& target) {
  for (const auto& [names, shape] : all_rows()) {
    if (const auto opcode = find_on_target(names, target)) entries_.emplace_back(*opcode, shape);
  }
}

std::optional<Shape> AccessCatalog::shape_of(isa::Opcode opcode) const {
  for (const auto& [known, shape] : entries_) {
    if (known == opcode) return shape;
  }
  return std::nullopt;
}

std::optional<isa::Opcode> AccessCatalog::opcode_of(const Shape& shape) const {
  for (const auto& [opcode, known] : entries_) {
    if (known == shape) return opcode;
  }
  return std::nullopt;
}

std::vector<Value*> Access::sources() {
  std::vector<Value*> values = operands_of(*this);
  if (!shape.stores) std::erase(values, &data);
  return values;
}

std::optional<Access> read_access(const isa::Instruction& instruction, const AccessCatalog& catalog,
                                  const isa::Target& target) {
  const std::optional<Shape> shape = catalog.shape_of(instruction.opcode);
  if (!shape) return std::nullopt;
  Access access{.opcode = instruction.opcode, .shape = *shape};
  const isa::Fields fields = isa::fields_of(instruction);
  if (!read_operands(fields, access)) return std::nullopt;
  const int unit = offset_unit(*shape, target);
  for (const isa::ModifierField& modifier : fields.modifiers) {
    if (!read_modifier(modifier, unit, access)) return std::nullopt;
  }
  if (is_scalar(shape->path) && access.scalar_offset.constant) {
    access.offset += int64_t{static_cast<int32_t>(*access.scalar_offset.constant)} * unit;
    access.scalar_offset = {};
  }
  return offsets_fit(access, target) ? std::optional(access) : std::nullopt;
}

bool offsets_fit(const Access& access, const isa::Target& target) {
  const bool has_one_offset_field = is_scalar(access.shape.path) && target.family() <= Family::gfx8;
  if (has_one_offset_field && !access.scalar_offset.is_nothing()) return access.offset == 0;
  const int unit = offset_unit(access.shape, target);
  const std::pair<int64_t, int64_t> range = offset_range(access.shape, target);
  const auto fits = [&](int64_t bytes) {
    return bytes % unit == 0 && bytes / unit >= range.first && bytes / unit <= range.second;
  };
  return fits(access.offset) && fits(access.second_offset);
}

std::string spell(const Access& access, const isa::Target& target) {
  const int unit = offset_unit(access.shape, target);
  const int64_t offset = access.offset / unit;
  std::vector<std::string> operands;
  for (const Value* operand : operands_of(access)) {
    operands.push_back(spell_operand(access, *operand, offset));
  }
  std::string text =
      cat(isa::name_of(access.opcode), ' ', wavesim::join(operands, ", "), access.format);
  if (access.shape.path == Path::image) {
    text += cat(" dmask:", hexadecimal(access.channels));
  }
  text += access.addressing;
  const bool offset_is_operand = is_scalar(access.shape.path) && access.scalar_offset.is_nothing();
  if (offset != 0 && !offset_is_operand) {
    text += cat(access.shape.stride != 0 ? " offset0:" : " offset:", offset);
  }
  if (access.second_offset != 0) text += cat(" offset1:", access.second_offset / unit);
  return text + access.policy;
}

}  // namespace wavesim::opt
