// Division, transcendentals, carries, and values narrower than a register.
#include "common.h"

KERNEL divide_doubles(global double2* points, uint rounds, double tolerance) {
  double2 z = points[global_id()];
  for (uint round = 0; round < rounds; ++round) {
    const double norm = z.x * z.x + z.y * z.y;
    if (norm < tolerance) break;
    const double2 step = (double2)(z.x / norm, -z.y / norm);
    z = norm > 4 ? z / __builtin_sqrt(norm) : (z + step) / (2 + tolerance);
  }
  points[global_id()] = z;
}

KERNEL divide_floats(global float4* rows, uint count) {
  float4 ratio = 1;
  for (uint i = 0; i < count; ++i) {
    const float4 row = rows[i * GROUP + local_id()];
    ratio = row.x > 0 ? ratio / row : row.wzyx / (ratio + 1);
    if (ratio.y > 1e6f) ratio.y = __builtin_sqrtf(ratio.y);
  }
  rows[global_id()] = ratio;
}

KERNEL divide_integers(global ulong2* pairs, global int2* small, ulong modulus, int base) {
  ulong2 pair = pairs[global_id()];
  while (pair.y != 0) pair = (ulong2)(pair.y, pair.x % pair.y);
  int2 digits = small[global_id()];
  for (; digits.x != 0; digits.x /= base) digits.y += digits.x % (digits.y | 1);
  pairs[global_id()].x = pair.x * (group_id() * 0x9e3779b97f4a7c15ul / modulus);
  small[global_id()] = digits;
}

KERNEL multiply_wide(global const uint8* a, global const uint8* b, global uint8* out) {
  const uint8 x = a[global_id()], y = b[group_id()];
  uint8 product = 0;
  UNROLL for (int i = 0; i < 8; ++i) {
    if (y[i] == 0) continue;
    ulong carry = 0;
    UNROLL for (int j = 0; i + j < 8; ++j) {
      carry += (ulong)x[j] * y[i] + product[i + j];
      product[i + j] = carry;
      carry >>= 32;
    }
  }
  out[global_id()] = product;
}

KERNEL attract(global float4* bodies, uint count, float reach) {
  const float4 self = bodies[global_id()];
  float4 pull = 0;
  _Pragma("unroll 4") for (uint i = 0; i < count; ++i) {
    const float4 gap = bodies[i] - self;
    const float inverse = __builtin_amdgcn_rsqf(gap.x * gap.x + gap.y * gap.y + gap.z * gap.z);
    if (inverse < reach) {
      pull.w += __builtin_amdgcn_sinf(inverse) * __builtin_amdgcn_cosf(gap.w);
    } else {
      pull += gap * __builtin_amdgcn_exp2f(1.5f * __builtin_amdgcn_logf(inverse));
    }
  }
  bodies[count + global_id()] = pull;
}

INLINE int dot_bytes(char4 a, char4 b, int sum) {
#if __has_builtin(__builtin_amdgcn_sdot4)
  return __builtin_amdgcn_sdot4(as_int(a), as_int(b), sum, false);
#else
  return sum + a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
#endif
}

KERNEL dequantize(global const char4* weights, global half4* values, global uchar4* out, uint n) {
  half4 sum = 0;
  int energy = 0;
  _Pragma("unroll 2") for (uint i = 0; i < n; ++i) {
    const char4 weight = weights[i * GROUP + local_id()];
    const half4 value = values[i * GROUP + local_id()];
    energy = dot_bytes(weight, weight.wzyx, energy);
    sum += __builtin_convertvector(weight, half4) * value;
    if (energy > 1000) sum.yw = sum.xz / value.wy;
  }
  values[global_id()] = sum;
  out[global_id()] = __builtin_convertvector(sum, uchar4) + (uchar)(energy >> 8);
}

KERNEL round_both_ways(global float2* bounds, global uint* modes) {
  enum { kRoundingField = 1 | 1 << 11 };  // Two bits of MODE.
  float2 bound = bounds[global_id()];
  const uint saved = __builtin_amdgcn_s_getreg(kRoundingField);
  __builtin_amdgcn_s_setreg(kRoundingField, 1);
  modes[0] = __builtin_amdgcn_s_getreg(kRoundingField);
  bound.y *= bound.x;
  __builtin_amdgcn_s_setreg(kRoundingField, 2);
  __builtin_amdgcn_s_setreg(kRoundingField, saved);
  bounds[global_id()] = bound;
}
