#include "exec/alu/calculation.h"

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>

#include "exec/wave.h"

namespace wavesim::exec {
namespace {

using enum Type;

constexpr uint32_t kKeepsInputs = 1;
constexpr uint32_t kKeepsResults = 2;
constexpr uint32_t kRoundingAndDenormals = 0xff;

bool holds_floats(Type type) { return is_float(type) || type == f16_pair || type == bf16_pair; }

// MODE has one field for f32, and one that f16 and f64 share.
int field_of(Type type) { return type == f16 || type == f16_pair || type == f64 ? 2 : 0; }

// Of the top dword, or of each half of a pair.
uint32_t exponent_mask(Type type) {
  switch (type) {
    case f64: return 0x7ff00000;
    case f32: return 0x7f800000;
    case f16:
    case f16_pair: return 0x7c00;
    default: return 0x7f80;
  }
}

void flush_denormals(Type type, const std::array<const uint32_t*, 2>& from,
                     const std::array<uint32_t*, 2>& to, int count) {
  const uint32_t exponent = exponent_mask(type);
  if (type == f32 || type == f64) {
    const int top = type == f64 ? 1 : 0;
    for (int lane = 0; lane < count && type == f64; ++lane) {
      to[0][lane] = (from[1][lane] & exponent) != 0 ? from[0][lane] : 0;
    }
    for (int lane = 0; lane < count; ++lane) {
      to[top][lane] = from[top][lane] & ((from[top][lane] & exponent) != 0 ? ~0U : 0x80000000);
    }
    return;
  }
  for (int lane = 0; lane < count; ++lane) {
    const uint32_t bits = from[0][lane];
    to[0][lane] = bits & (((bits & exponent) != 0 ? 0xffff : 0x8000) |
                          ((bits & exponent << 16) != 0 ? 0xffff0000 : 0x80000000));
  }
}

struct OutputModifiers {
  double factor = 1;
  bool clamps = false;
  bool clamps_nan = false;

  double operator()(double value) const {
    if (factor != 1) value = value == 0 ? 0 : value * factor;
    if (!clamps || (std::isnan(value) && !clamps_nan)) return value;
    return value > 0 ? std::min(value, 1.0) : 0;
  }

  void apply(Type type, const Batch& batch) const {
    const auto [low, high] = batch.result;
    const FloatFormat& format = type == bf16 || type == bf16_pair ? kBf16 : kF16;
    const auto half = [&](uint32_t bits) {
      return encode(format, (*this)(decode(format, bits)), batch.control.rounding);
    };
    for (int lane = 0; lane < batch.count; ++lane) {
      if (type == f64) {
        const auto value = std::bit_cast<double>(low[lane] | uint64_t{high[lane]} << 32);
        const auto bits = std::bit_cast<uint64_t>((*this)(value));
        low[lane] = static_cast<uint32_t>(bits);
        high[lane] = static_cast<uint32_t>(bits >> 32);
      } else if (type == f32) {
        const double value = (*this)(std::bit_cast<float>(low[lane]));
        low[lane] = std::bit_cast<uint32_t>(static_cast<float>(value));
      } else {
        low[lane] = half(low[lane]) | (width_of(type) == 32 ? half(low[lane] >> 16) << 16 : 0);
      }
    }
  }
};

// Kernels are called through pointers, so the compiler cannot move their arithmetic out of this.
class HostRounding {
 public:
  explicit HostRounding(Rounding rounding) : is_changed_(rounding != Rounding::nearest_even) {
    constexpr int kModes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    if (is_changed_) std::fesetround(kModes[static_cast<int>(rounding)]);
  }
  HostRounding(const HostRounding&) = delete;
  HostRounding& operator=(const HostRounding&) = delete;
  ~HostRounding() {
    if (is_changed_) std::fesetround(FE_TONEAREST);
  }

 private:
  bool is_changed_;
};

}  // namespace

Calculation::Calculation(const Operation& operation, const Modifiers& modifiers)
    : operation_(&operation), kernel_(operation.kernel), modifiers_(modifiers) {
  if (modifiers.clamp && operation.saturating_kernel != nullptr) {
    kernel_ = operation.saturating_kernel;
  }
  const uint64_t variant =
      modifiers.immediate | (modifiers.scale & 3U) << 8 | (modifiers.clamp ? 1U << 10 : 0);
  id_ = combine(operation.id >> 1, variant) << 1 | (operation.id & 1);

  const auto depend_on = [this](Type type) {
    if (!holds_floats(type)) return;
    mode_bits_ |= 0x33U << field_of(type) | mode::kIeee | mode::kDx10Clamp | mode::kFp16Overflow;
    rounding_shift_ = std::max(rounding_shift_, static_cast<uint8_t>(field_of(type)));
  };
  depend_on(operation.result);
  for (const Type type : operation.sources) depend_on(type);
  is_plain_ = operation.denormals != Denormals::flushed && !modifiers.clamp && modifiers.scale == 0;
}

void Calculation::run(uint32_t mode_register, Batch& batch) const {
  batch.control = {.ieee = modifiers_.has_ieee_mode && (mode_register & mode::kIeee) != 0,
                   .saturates_f16 = (mode_register & mode::kFp16Overflow) != 0,
                   .clamp = modifiers_.clamp,
                   .immediate = modifiers_.immediate};
  const bool is_default =
      ((mode_register ^ mode::kDefault) & mode_bits_ & kRoundingAndDenormals) == 0;
  if (mode_bits_ == 0 || (is_plain_ && is_default)) return kernel_(batch);
  run_with_mode(mode_register, batch);
}

void Calculation::run_with_mode(uint32_t mode_register, Batch batch) const {
  const auto flushes = [&](Type type, uint32_t keeping) {
    if (!holds_floats(type) || operation_->denormals == Denormals::kept) return false;
    return operation_->denormals == Denormals::flushed ||
           ((mode_register >> (mode::kDenormShift + field_of(type))) & keeping) == 0;
  };
  std::array<std::array<Lanes, 2>, kMaxSources> flushed;  // NOLINT(*-member-init)
  for (int i = 0; i < operation_->source_count; ++i) {
    if (!flushes(operation_->sources[i], kKeepsInputs)) continue;
    auto& [low, high] = flushed[i];
    flush_denormals(operation_->sources[i], batch.sources[i], {low.data(), high.data()},
                    batch.count);
    batch.sources[i] = {low.data(), high.data()};
  }

  batch.control.rounding = static_cast<Rounding>((mode_register >> rounding_shift_) & 3);
  const HostRounding rounding(batch.control.rounding);
  kernel_(batch);

  const Type type = operation_->result;
  if (!holds_floats(type)) return;
  const bool flushes_result = flushes(type, kKeepsResults);
  // The hardware ignores omod in IEEE mode, and where results keep their denormals.
  const bool scales = modifiers_.scale != 0 && flushes_result && !batch.control.ieee;
  if (scales || modifiers_.clamp) {
    const bool clamps_nan = !modifiers_.has_ieee_mode || (mode_register & mode::kDx10Clamp) != 0;
    OutputModifiers{scales ? std::ldexp(1.0, modifiers_.scale) : 1, modifiers_.clamp, clamps_nan}
        .apply(type, batch);
  }
  if (flushes_result) {
    flush_denormals(type, {batch.result[0], batch.result[1]}, batch.result, batch.count);
  }
}

}  // namespace wavesim::exec
