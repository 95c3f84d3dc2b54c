// Operands are gathered into dense tiles, one row of lanes at a time, and multiplied there.
#include "exec/matrix_instruction.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <optional>
#include <type_traits>
#include <vector>

#include "exec/constants.h"
#include "exec/formats.h"
#include "exec/matrix_layout.h"
#include "exec/memory_instruction.h"

#ifdef __x86_64__
#define WAVESIM_WITH_FMA __attribute__((target_clones("fma", "default")))
#else
#define WAVESIM_WITH_FMA
#endif

namespace wavesim::exec {
namespace {

using isa::Family;
using isa::Role;
using Modifier = isa::ModifierKind;
using Position = MatrixLayout::Position;

constexpr int kMaxTile = 2048;  // 16 by 128, 32 by 64, or two blocks of 32 by 32.
constexpr int kScaleBlock = 32;

// d[i][j] += a[k][i] * b[k][j]. Narrow inputs have exact products, so they need no fused form.
template <typename Real, int Size, bool IsFused>
[[gnu::always_inline]] inline void multiply_tiles(const Real* a, const Real* b, int depth,
                                                  Real* d) {
  constexpr int kRows = 64 / Size > 4 ? 4 : 64 / Size;  // Enough sums to hide the adder's latency.
  using Row[[gnu::vector_size(Size * sizeof(Real) < 32 ? Size * sizeof(Real) : 32)]] = Real;
  constexpr int kParts = Size * sizeof(Real) / sizeof(Row);
  if constexpr (IsFused) {
    for (int i = 0; i < Size; ++i) {
      for (int k = 0; k < depth; ++k) {
        for (int j = 0; j < Size; ++j) {
          d[i * Size + j] = std::fma(a[k * Size + i], b[k * Size + j], d[i * Size + j]);
        }
      }
    }
  } else {
    for (int i = 0; i < Size; i += kRows) {
      Row sums[kRows * kParts];
      std::memcpy(sums, d + i * Size, sizeof sums);
      for (int k = 0; k < depth; ++k) {
        for (int part = 0; part < kParts; ++part) {
          Row right;
          std::memcpy(&right, b + k * Size + part * (Size / kParts), sizeof right);
          for (int row = 0; row < kRows; ++row)
            sums[row * kParts + part] += right * a[k * Size + i + row];
        }
      }
      std::memcpy(d + i * Size, sums, sizeof sums);
    }
  }
}

template <typename Real, bool IsFused>
[[gnu::always_inline]] inline void multiply_tiles(const Real* a, const Real* b, int size, int depth,
                                                  Real* d) {
  if (size == 4) return multiply_tiles<Real, 4, IsFused>(a, b, depth, d);
  if (size == 16) return multiply_tiles<Real, 16, IsFused>(a, b, depth, d);
  multiply_tiles<Real, 32, IsFused>(a, b, depth, d);
}

WAVESIM_WITH_FMA void multiply_floats(const float* a, const float* b, int size, int depth,
                                      bool is_fused, float* d) {
  if (is_fused) return multiply_tiles<float, true>(a, b, size, depth, d);
  multiply_tiles<float, false>(a, b, size, depth, d);
}

WAVESIM_WITH_FMA void multiply_doubles(const double* a, const double* b, int size, int depth,
                                       double* d) {
  multiply_tiles<double, true>(a, b, size, depth, d);
}

// The values of a type of 8 bits or fewer, by their bits.
using ValueTable = std::array<float, 256>;

const ValueTable& table_of(Element element, bool is_signed, Family family) {
  static const auto tables = [] {
    constexpr FloatFormat kFormats[] = {kFp8, kBf8, kFp6, kBf6, kFp4, kFp8Fnuz, kBf8Fnuz};
    std::array<ValueTable, 10> all{};
    for (int bits = 0; bits < 256; ++bits) {
      for (int format = 0; format < 7; ++format) all[format][bits] = decode(kFormats[format], bits);
      all[7][bits] = bits;
      all[8][bits] = static_cast<int8_t>(bits);
      all[9][bits] = static_cast<int8_t>(bits << 4) / 16;
    }
    return all;
  }();
  if (element >= Element::i4) return tables[!is_signed ? 7 : element == Element::i8 ? 8 : 9];
  return tables[static_cast<int>(element) + (family == Family::gfx942 ? 5 : 0)];
}

// The registers of one matrix, and how their bits become numbers.
struct Source {
  uint16_t first = 0;
  Element element{};
  const ValueTable* table = nullptr;

  // A bit for each of `count` lanes whose element is known.
  LaneMask known(const Wave& wave, Position at, int count) const {
    LaneMask lanes = kAllLanes;
    for (int byte = at.bit / 8; byte < (at.bit + width_of(element) + 7) / 8; ++byte) {
      lanes &= wave.vector(first + byte / 4).known_bytes[byte % 4];
    }
    return (lanes >> at.lane) & low_bits(count);
  }

  void read(const Wave& wave, Position at, int count, double* out) const {
    const uint32_t* low = &wave.vector(first + at.bit / 32).lanes[at.lane];
    const uint32_t* high = &wave.vector(first + at.bit / 32 + 1).lanes[at.lane];
    for (int i = 0; i < count; ++i)
      out[i] = std::bit_cast<double>(uint64_t{high[i]} << 32U | low[i]);
  }

  void read(const Wave& wave, Position at, int count, float* __restrict out) const {
    const uint32_t* words = &wave.vector(first + at.bit / 32).lanes[at.lane];
    const int shift = at.bit % 32;
    const auto each = [&](auto convert) {
      for (int i = 0; i < count; ++i) out[i] = convert(words[i] >> shift);
    };
    switch (element) {
      case Element::f16: return each([](uint32_t bits) { return from_f16(bits); });
      case Element::bf16: return each([](uint32_t bits) { return from_bf16(bits); });
      case Element::xf32:
        return each([](uint32_t bits) { return std::bit_cast<float>(bits & ~0x1fffU); });
      case Element::f32:
      case Element::i32: return each([](uint32_t bits) { return std::bit_cast<float>(bits); });
      default: break;
    }
    const int width = width_of(element);
    const uint32_t* next = &wave.vector(first + (at.bit + width - 1) / 32).lanes[at.lane];
    for (int i = 0; i < count; ++i) {
      out[i] = (*table)[((uint64_t{next[i]} << 32U | words[i]) >> shift) & low_bits(width)];
    }
  }
};

Type type_of(Element element) {
  switch (element) {
    case Element::f16: return Type::f16;
    case Element::bf16: return Type::bf16;
    case Element::f64: return Type::f64;
    default: return Type::f32;
  }
}

}  // namespace

class MatrixInstruction::Product {
 public:
  Product(const MatrixLayout& layout, const isa::Fields& fields)
      : layout_(layout),
        result_(fields.operand(Role::dst)->range),
        clamps_(fields.has(Modifier::clamp)) {
    const bool is_integer = layout.d == Element::i32;
    const bool is_rdna = layout.family >= Family::gfx10_1;
    const unsigned low = fields.value_of(Modifier::neg_lo);
    const unsigned high = fields.value_of(Modifier::neg_hi);
    const auto source = [&](Role role, Element element, bool is_signed) {
      const bool is_narrow = width_of(element) <= 8;
      return Source{fields.operand(role)->range.first, element,
                    is_narrow ? &table_of(element, is_signed, layout.family) : nullptr};
    };
    a_ = source(Role::src0, layout.a, !is_rdna || has_bit(low, 0));
    b_ = source(Role::src1, layout.b, !is_rdna || has_bit(low, 1));
    c_ = {result_.first, layout.d};
    if (const isa::OperandField* c = fields.operand(Role::src2);
        c != nullptr && !layout.is_sparse) {
      c_.first = c->range.first;
      if (!c->range.is_vector()) uniform_c_ = *c;
    }
    if (layout.d == Element::f64 && layout.family >= Family::gfx942) {
      negates_even_ = negates_odd_ =
          fields.value_of(Modifier::neg) | fields.value_of(Modifier::blgp);
    } else if (!is_integer) {
      negates_even_ = low;
      negates_odd_ = high;
      takes_abs_of_c_ = has_bit(high, 2);
    }
    if (layout.is_sparse) {
      indices_ = {fields.operand(Role::src3)->range.first, Element::i4};
    } else if (fields.operand(Role::src3, 1) != nullptr) {
      for (int side = 0; side < 2; ++side) {
        const int byte = (has_bit(fields.value_of(Modifier::op_sel), side) ? 1 : 0) +
                         (has_bit(fields.value_of(Modifier::op_sel_hi), side) ? 2 : 0);
        scales_.push_back({*fields.operand(Role::src3, side), byte});
      }
    }
    tabulate();
  }

  void execute(Wave& wave) const {
    if (layout_.d == Element::f64) return execute<double>(wave);
    execute<float>(wave);
  }

 private:
  struct Scale {
    isa::Argument operand;
    int byte;
  };

  void tabulate() {
    for (int block = 0; block < layout_.blocks; ++block) {
      for (int i = 0; i < stored_depth(); ++i) a_columns_.push_back(layout_.a_column(block, i));
      for (int i = 0; i < layout_.k; ++i) b_rows_.push_back(layout_.b_row(block, i));
      for (int i = 0; i < layout_.m; ++i) d_rows_.push_back(layout_.d_row(block, i));
    }
  }

  int stored_depth() const { return layout_.is_sparse ? layout_.k / 2 : layout_.k; }

  template <typename Real>
  void execute(Wave& wave) const {
    const int m = layout_.m;
    alignas(32) Real a[kMaxTile];
    alignas(32) Real b[kMaxTile];
    alignas(32) Real d[kMaxTile];
    LaneMask known[kMaxLanes];  // For each row of D.
    for (int block = 0; block < layout_.blocks; ++block) {
      const LaneMask rows = gather_a(wave, block, a);
      const LaneMask columns = rows != 0 ? gather_b(wave, block, b) : 0;
      for (int i = 0; i < m; ++i) {
        const Position at = d_rows_[block * m + i];
        const bool has_product = has_bit(rows, i) && columns != 0;
        known[block * m + i] =
            has_product ? columns & gather_c(wave, at, d + (block * m + i) * m) : 0;
        if (!has_product) std::fill_n(d + (block * m + i) * m, m, 0);
      }
      if (columns != 0) accumulate(a, b, d + block * m * m);
    }
    scatter(wave, d, known);
  }

  template <typename Real>
  void negate(int operand, int index, Real* row) const {
    if (!has_bit(index % 2 == 0 ? negates_even_ : negates_odd_, operand)) return;
    for (int i = 0; i < layout_.m; ++i) row[i] = -row[i];
  }

  // These return the rows of A, or the columns of B or C, that are known.
  template <typename Real>
  LaneMask gather_a(const Wave& wave, int block, Real* tile) const {
    const int m = layout_.m;
    LaneMask known = low_bits(m);
    if (layout_.is_sparse) std::fill_n(tile, m * layout_.k, 0);
    for (int column = 0; column < stored_depth() && known != 0; ++column) {
      const Position at = a_columns_[block * stored_depth() + column];
      Real stored[32];
      Real* values = layout_.is_sparse ? stored : tile + column * m;
      known &= a_.known(wave, at, m);
      a_.read(wave, at, m, values);
      negate(0, column, values);
      if (!layout_.is_sparse) continue;
      const Position index = layout_.sparse_index(column);
      known &= indices_.known(wave, {index.lane, index.bit & ~3}, m);
      for (int i = 0; i < m; ++i) {
        const int place = (wave.vector(indices_.first).lanes[index.lane + i] >> index.bit) & 3;
        tile[(column / 2 * 4 + place) * m + i] += values[i];
      }
    }
    return known != 0 ? known & finish_input(wave, 0, tile) : 0;
  }

  template <typename Real>
  LaneMask gather_b(const Wave& wave, int block, Real* tile) const {
    const int m = layout_.m;
    const int count = layout_.lane_pattern == 0 ? m : std::min(m, 16);
    LaneMask unknown = 0;
    for (int row = 0; row < layout_.k; ++row) {
      for (int first = 0; first < m; first += count) {
        Position at = b_rows_[block * layout_.k + row];
        if (layout_.lane_pattern != 0) at.lane = layout_.b_lane(at.lane + first);
        unknown |= (b_.known(wave, at, count) ^ low_bits(count)) << first;
        b_.read(wave, at, count, tile + row * m + first);
      }
      negate(1, row, tile + row * m);
    }
    return ~unknown & finish_input(wave, 1, tile);
  }

  // Flushes denormals and applies scales. Returns the rows or columns whose scales are known.
  template <typename Real>
  LaneMask finish_input(const Wave& wave, int side, Real* tile) const {
    const int m = layout_.m;
    if (layout_.family == Family::gfx90a && width_of(layout_.a) == 16) {
      const Real smallest = layout_.a == Element::f16 ? 0x1p-14F : 0x1p-126F;
      for (int i = 0; i < m * layout_.k; ++i) tile[i] = std::abs(tile[i]) < smallest ? 0 : tile[i];
    }
    LaneMask known = low_bits(m);
    for (int lane = 0; lane < kMaxLanes && !scales_.empty(); ++lane) {
      const auto& [operand, byte] = scales_[side];
      const Scalar word = operand.range.is_vector() ? wave.vector(operand.range.first).lane(lane)
                                                    : wave.read(operand, 1);
      const int shift = operand.kind == isa::Argument::Kind::real ? 23 : 8 * byte;
      if (((word.known >> shift) & 0xff) != 0xff) known &= ~lane_bit(lane % m);
      const float scale = from_e8m0((word.bits >> shift) & 0xff);
      for (int i = 0; i < kScaleBlock; ++i)
        tile[(lane / m * kScaleBlock + i) * m + lane % m] *= scale;
    }
    return known;
  }

  template <typename Real>
  LaneMask gather_c(const Wave& wave, Position at, Real* row) const {
    const int m = layout_.m;
    LaneMask known = low_bits(m);
    if (uniform_c_) {
      const Scalar value = uniform_c_->kind == isa::Argument::Kind::real
                               ? Scalar::of(constant_bits(*uniform_c_, type_of(layout_.d)))
                               : wave.read(*uniform_c_, sizeof(Real) / 4);
      using Bits = std::conditional_t<sizeof(Real) == 4, uint32_t, uint64_t>;
      std::fill_n(row, m,
                  layout_.d == Element::f16 ? from_f16(value.bits)
                  : layout_.d == Element::bf16
                      ? from_bf16(value.bits)
                      : std::bit_cast<Real>(static_cast<Bits>(value.bits)));
      if (!value.is_known()) known = 0;
    } else {
      known = c_.known(wave, at, m);
      c_.read(wave, at, m, row);
    }
    if (takes_abs_of_c_) std::transform(row, row + m, row, [](Real x) { return std::abs(x); });
    negate(2, 0, row);
    return known;
  }

  void accumulate(const double* a, const double* b, double* d) const {
    multiply_doubles(a, b, layout_.m, layout_.k, d);
  }

  // Integer sums of products stay below 2^24, so floats hold them exactly. Then `d` holds bits.
  void accumulate(const float* a, const float* b, float* d) const {
    const int m = layout_.m;
    if (layout_.d != Element::i32) {
      return multiply_floats(a, b, m, layout_.k, layout_.a == Element::f32, d);
    }
    alignas(32) float sums[kMaxTile / 2];
    std::fill_n(sums, m * m, 0);
    multiply_floats(a, b, m, layout_.k, false, sums);
    using Limits = std::numeric_limits<int32_t>;
    for (int i = 0; i < m * m; ++i) {
      int64_t sum = int64_t{std::bit_cast<int32_t>(d[i])} + static_cast<int32_t>(sums[i]);
      if (clamps_) sum = std::clamp<int64_t>(sum, Limits::min(), Limits::max());
      d[i] = std::bit_cast<float>(static_cast<int32_t>(sum));
    }
  }

  template <typename Real>
  void scatter(Wave& wave, const Real* d, const LaneMask* known) const {
    const int m = layout_.m;
    const int bytes = width_of(layout_.d) / 8;
    for (size_t row = 0; row < d_rows_.size(); ++row) {
      const Position at = d_rows_[row];
      Vector* target = &wave.vector(result_.first + at.bit / 32);
      write_row(d + row * m, at, target);
      const LaneMask lanes = low_bits(m) << at.lane;
      for (int byte = at.bit % 32 / 8, end = byte + bytes; byte < end; ++byte) {
        Vector& part = target[byte / 4];
        part.known_bytes[byte % 4] = (part.known_bytes[byte % 4] & ~lanes) | known[row] << at.lane;
        part.unset_bytes[byte % 4] &= ~lanes;
      }
    }
    for (uint16_t number = result_.first; number < result_.end(); ++number) {
      Vector& result = wave.vector(number);
      result.uniform_lanes = 0;
      if (result.known() != kAllLanes) result.id = wave.fresh_id();
    }
  }

  void write_row(const double* values, Position at, Vector* target) const {
    for (int j = 0; j < layout_.m; ++j) {
      target[0].lanes[at.lane + j] = std::bit_cast<uint64_t>(values[j]);
      target[1].lanes[at.lane + j] = std::bit_cast<uint64_t>(values[j]) >> 32U;
    }
  }

  void write_row(const float* values, Position at, Vector* target) const {
    uint32_t* words = &target->lanes[at.lane];
    if (width_of(layout_.d) == 32) {
      std::memcpy(words, values, layout_.m * sizeof(float));
      return;
    }
    const int shift = at.bit % 32;
    for (int j = 0; j < layout_.m; ++j) {
      const uint32_t bits = encode(layout_.d == Element::f16 ? kF16 : kBf16, values[j]);
      words[j] = (words[j] & ~(0xffffU << shift)) | bits << shift;
    }
  }

  MatrixLayout layout_;
  isa::RegisterRange result_;
  Source a_;
  Source b_;
  Source c_;
  Source indices_;
  std::optional<isa::Argument> uniform_c_;
  std::vector<Scale> scales_;
  std::vector<Position> a_columns_;
  std::vector<Position> b_rows_;
  std::vector<Position> d_rows_;

  // Bits 0, 1 and 2 stand for A, B and C.
  unsigned negates_even_ = 0;
  unsigned negates_odd_ = 0;
  bool takes_abs_of_c_ = false;
  bool clamps_;
};

bool MatrixInstruction::handles(const isa::Instruction& instruction) {
  return instruction.is_any({isa::Class::mfma, isa::Class::wmma});
}

MatrixInstruction::MatrixInstruction(const isa::Instruction& instruction, const isa::Target& target,
                                     int wave_size)
    : result_(instruction.operand(Role::dst)) {
  const isa::Fields fields = isa::fields_of(instruction);
  if (const auto layout = MatrixLayout::of(fields, target.family(), wave_size)) {
    product_ = std::make_shared<const Product>(*layout, fields);
  }
}

void MatrixInstruction::execute(Wave& wave) const {
  if (product_ == nullptr) return forget_registers(wave, result_);
  product_->execute(wave);
}

}  // namespace wavesim::exec
