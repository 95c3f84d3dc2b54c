#include "opt/catalog.h"

#include <algorithm>
#include <array>

#include "support/text.h"

namespace wavesim::opt {
namespace {

using enum Operation;
using Short = Signature::Short;

constexpr std::string_view kSelf = "=";

struct Row {
  std::string names;
  std::string_view shape;  // The types of the results, a colon, and those of the sources.
  Operation operation = other;
  std::string mirror;
  std::string_view chips = "all";
};

struct ShortRow {
  std::string names;
  std::string stands_for;
  Short kind;
};

void add_vector_rows(std::vector<Row>& rows) {
  const std::string self(kSelf);
  rows.insert(
      rows.end(),
      {
          {"v_mov_b32", "b:b", move},
          {"v_not_b32", "b:b"},
          {"v_bfrev_b32", "b:b"},
          {"v_cndmask_b32", "b:bbm"},
          {"v_and_b32", "b:bb", bit_and, self},
          {"v_or_b32", "b:bb", bit_or, self},
          {"v_xor_b32", "b:bb", bit_xor, self},
          {"v_lshlrev_b32", "b:bb", shift_left_reversed},
          {"v_lshrrev_b32", "b:bb", shift_right_reversed},
          {"v_ashrrev_i32", "b:bb"},
          {"v_bfe_u32", "b:bbb"},
          {"v_bfi_b32", "b:bbb"},
          {"v_add_nc_u32 v_add_u32", "b:bb", add, self, "gfx900.."},
          {"v_sub_nc_u32 v_sub_u32", "b:bb", subtract, "v_subrev_nc_u32 v_subrev_u32", "gfx900.."},
          {"v_subrev_nc_u32 v_subrev_u32", "b:bb", subtract_reversed, "v_sub_nc_u32 v_sub_u32",
           "gfx900.."},
          {"v_add_u32 v_add_i32", "bm:bb", add, self, "gfx6..gfx8"},
          {"v_sub_u32 v_sub_i32", "bm:bb", subtract, "v_subrev_u32 v_subrev_i32", "gfx6..gfx8"},
          {"v_subrev_u32 v_subrev_i32", "bm:bb", subtract_reversed, "v_sub_u32 v_sub_i32",
           "gfx6..gfx8"},
          {"v_add_co_u32", "bm:bb", add, self, "gfx900.."},
          {"v_sub_co_u32", "bm:bb", subtract, "v_subrev_co_u32", "gfx900.."},
          {"v_subrev_co_u32", "bm:bb", subtract_reversed, "v_sub_co_u32", "gfx900.."},
          {"v_add_co_ci_u32 v_addc_co_u32 v_addc_u32", "bm:bbm", add_with_carry, self},
          {"v_mul_lo_u32", "b:bb", multiply, self},
          {"v_mul_hi_u32", "b:bb", other, self},
          {"v_mul_u32_u24", "b:bb", multiply_u24, self},
          {"v_mad_u32_u24", "b:bbb"},
          {"v_min_i32", "b:bb", min_signed, self},
          {"v_max_i32", "b:bb", max_signed, self},
          {"v_min_u32", "b:bb", min_unsigned, self},
          {"v_max_u32", "b:bb", max_unsigned, self},
          {"v_lshl_add_u32", "b:bbb", shift_left_add},
          {"v_lshl_add_u64", "q:qbq", shift_left_add},
          {"v_add_f32", "f:ff", float_add, self},
          {"v_sub_f32", "f:ff", float_subtract, "v_subrev_f32"},
          {"v_subrev_f32", "f:ff", float_subtract_reversed, "v_sub_f32"},
          {"v_mul_f32", "f:ff", float_multiply, self},
          {"v_fma_f32", "f:fff", float_multiply_add, self},
          {"v_mad_f32", "f:fff", float_multiply_add, self},
          {"v_min_f32", "f:ff", float_min, self},
          {"v_max_f32", "f:ff", float_max, self},
          {"v_min3_f32", "f:fff"},
          {"v_max3_f32", "f:fff"},
          {"v_med3_f32", "f:fff", float_median},
          {"v_floor_f32", "f:f"},
          {"v_trunc_f32", "f:f"},
          {"v_rcp_f32", "f:f"},
          {"v_sqrt_f32", "f:f"},
          {"v_exp_f32", "f:f"},
          {"v_log_f32", "f:f"},
          {"v_cvt_f32_i32", "f:b", integer_to_float},
          {"v_cvt_f32_u32", "f:b", integer_to_float},
          {"v_cvt_i32_f32", "b:f"},
          {"v_cvt_u32_f32", "b:f"},
          {"v_add_f64", "d:dd", float_add},
          {"v_mul_f64", "d:dd", float_multiply},
          {"v_fma_f64", "d:ddd", float_multiply_add},
      });
  for (const char* name : {"v_add3_u32", "v_add_lshl_u32", "v_lshl_or_b32", "v_and_or_b32",
                           "v_or3_b32", "v_xor3_b32", "v_xad_u32", "v_min3_i32", "v_max3_i32",
                           "v_med3_i32", "v_min3_u32", "v_max3_u32", "v_med3_u32"}) {
    rows.push_back({name, "b:bbb"});
  }
}

void add_scalar_rows(std::vector<Row>& rows) {
  const std::string self(kSelf);
  rows.insert(rows.end(), {
                              {"s_mov_b32", "b:b", move},
                              {"s_mov_b64", "q:q", move},
                              {"s_not_b32", "b:b"},
                              {"s_brev_b32", "b:b"},
                              {"s_cselect_b32", "b:bb"},
                              {"s_add_u32", "b:bb", add, self},
                              {"s_add_i32", "b:bb", add, self},
                              {"s_addc_u32", "b:bb", add_with_carry, self},
                              {"s_sub_u32", "b:bb", subtract},
                              {"s_sub_i32", "b:bb", subtract},
                              {"s_mul_i32", "b:bb", multiply, self},
                              {"s_mul_hi_u32", "b:bb", other, self},
                              {"s_and_b32", "b:bb", bit_and, self},
                              {"s_or_b32", "b:bb", bit_or, self},
                              {"s_xor_b32", "b:bb", bit_xor, self},
                              {"s_andn2_b32", "b:bb"},
                              {"s_and_b64", "q:qq"},
                              {"s_or_b64", "q:qq"},
                              {"s_xor_b64", "q:qq"},
                              {"s_andn2_b64", "q:qq"},
                              {"s_lshl_b32", "b:bb", shift_left},
                              {"s_lshr_b32", "b:bb", shift_right},
                              {"s_ashr_i32", "b:bb"},
                              {"s_min_i32", "b:bb", min_signed},
                              {"s_max_i32", "b:bb", max_signed},
                              {"s_min_u32", "b:bb", min_unsigned},
                              {"s_max_u32", "b:bb", max_unsigned},
                          });
}

void add_compare_rows(std::vector<Row>& rows, std::vector<ShortRow>& short_rows) {
  using Pair = std::pair<std::string_view, std::string_view>;
  constexpr auto kMirrors = std::to_array<Pair>(
      {{"eq", "eq"}, {"lt", "gt"}, {"gt", "lt"}, {"le", "ge"}, {"ge", "le"}, {"lg", "lg"}});
  for (const auto& [test, mirror] : kMirrors) {
    rows.push_back({cat("v_cmp_", test, "_f32"), "m:ff", other, cat("v_cmp_", mirror, "_f32")});
    for (const std::string_view type : {"_i32", "_u32"}) {
      const auto vector_name = [type](std::string_view condition) {
        return cat("v_cmp_", condition == "lg" ? "ne" : condition, type);
      };
      const std::string scalar_name = cat("s_cmp_", test, type);
      rows.push_back({vector_name(test), "m:bb", other, vector_name(mirror)});
      rows.push_back({scalar_name, ":bb", other, cat("s_cmp_", mirror, type)});
      short_rows.push_back({cat("s_cmpk_", test, type), scalar_name,
                            type == "_i32" ? Short::signed16 : Short::unsigned16});
    }
  }
}

bool has_form(isa::Opcode opcode, const isa::Target& target,
              std::optional<isa::Encoding> encoding = std::nullopt) {
  return std::ranges::any_of(isa::forms_of(opcode), [&](const isa::Form& form) {
    return target.is_in(form.chips) && form.encoding == encoding.value_or(form.encoding);
  });
}

Signature signature_of(const Row& row, isa::Opcode opcode, const isa::Target& target) {
  Signature signature{.opcode = opcode, .operation = row.operation};
  std::vector<Type>* types = &signature.results;
  for (const char letter : row.shape) {
    if (letter == ':') {
      types = &signature.sources;
    } else {
      types->push_back(static_cast<Type>(letter));
    }
  }
  signature.has_e32 = has_form(opcode, target, isa::Encoding::e32);
  signature.is_vector = signature.has_e32 || has_form(opcode, target, isa::Encoding::e64);
  return signature;
}

}  // namespace

Catalog::Catalog(const isa::Target& target) : target_(target), by_opcode_(isa::opcode_count()) {
  std::vector<Row> rows;
  std::vector<ShortRow> short_rows = {
      {"v_fmac_f32", "v_fma_f32", Short::accumulates},
      {"v_fmac_f64", "v_fma_f64", Short::accumulates},
      {"v_mac_f32", "v_mad_f32", Short::accumulates},
      {"s_movk_i32", "s_mov_b32", Short::signed16},
      {"s_addk_i32", "s_add_i32", Short::signed16},
      {"s_mulk_i32", "s_mul_i32", Short::signed16},
  };
  add_vector_rows(rows);
  add_scalar_rows(rows);
  add_compare_rows(rows, short_rows);
  std::erase_if(rows, [&](const Row& row) {
    return !target.is_in(isa::parse_chip_set(row.chips)) || !find_on_target(row.names, target);
  });

  for (const Row& row : rows) {
    signatures_.push_back(signature_of(row, *find_on_target(row.names, target), target));
  }
  for (const Signature& signature : signatures_) by_opcode_[signature.opcode] = &signature;
  for (size_t i = 0; i < rows.size(); ++i) {
    signatures_[i].mirror = rows[i].mirror == kSelf ? &signatures_[i] : find(rows[i].mirror);
  }
  for (const ShortRow& row : short_rows) {
    const std::optional<isa::Opcode> opcode = find_on_target(row.names, target);
    const Signature* whole = find(row.stands_for);
    if (!opcode || whole == nullptr) continue;
    Signature& signature = signatures_[whole - signatures_.data()];
    signature.short_kind = row.kind;
    signature.short_opcode = *opcode;
    by_opcode_[*opcode] = whole;
  }
}

const Signature* Catalog::find(isa::Opcode opcode) const {
  return opcode < by_opcode_.size() ? by_opcode_[opcode] : nullptr;
}

const Signature* Catalog::find(std::string_view name) const {
  return find(find_on_target(name, target_).value_or(isa::kNoOpcode));
}

std::optional<isa::Opcode> find_on_target(std::string_view names, const isa::Target& target) {
  for (const std::string_view name : split(names, ' ')) {
    const std::optional<isa::Opcode> opcode = isa::find_opcode(name, target);
    if (opcode && has_form(*opcode, target)) return opcode;
  }
  return std::nullopt;
}

}  // namespace wavesim::opt
