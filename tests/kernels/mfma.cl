// Matrix instructions of CDNA, with branches between them and the users of their results.
#include "common.h"

#if __has_builtin(__builtin_amdgcn_mfma_f32_4x4x1f32)

typedef float float32 __attribute__((ext_vector_type(32)));

// A loop that skips masked tiles and now and then rescales, then an optional epilogue.
#define MASKED_PRODUCT(shape, In, Out)                                                            \
  KERNEL masked_##shape(global const In* a, global const In* b, global Out* c,                    \
                        constant uint* masks, uint tiles, uint flags) {                           \
    Out sum = flags & 1 ? c[global_id()] : 0, other = 0;                                          \
    for (uint tile = 0; tile < tiles; ++tile) {                                                   \
      const In x = a[tile * GROUP + local_id()], y = b[tile * GROUP + local_id()];                \
      if (masks[tile] & 1) sum = __builtin_amdgcn_mfma_##shape(x, y, sum, 0, 0, 0);               \
      if (masks[tile] & 2) other = __builtin_amdgcn_mfma_##shape(y, x, other, 0, 0, 0);           \
      if (masks[tile] & 4) sum *= other[0];                                                       \
    }                                                                                             \
    if (flags & 2) sum = __builtin_amdgcn_mfma_##shape(a[0], b[local_id()], sum + other, 0, 0, 0); \
    if (flags & 4) sum = __builtin_elementwise_max(sum, (Out)0);                                  \
    c[global_id()] = sum;                                                                         \
  }

MASKED_PRODUCT(f32_4x4x1f32, float, float4)
MASKED_PRODUCT(f32_16x16x4f32, float, float4)
MASKED_PRODUCT(f32_32x32x1f32, float, float32)
MASKED_PRODUCT(f32_4x4x4f16, half4, float4)
MASKED_PRODUCT(f32_16x16x16f16, half4, float4)
MASKED_PRODUCT(f32_32x32x8f16, half4, float16)
MASKED_PRODUCT(i32_16x16x4i8, int, int16)
#ifndef __gfx908__
MASKED_PRODUCT(f64_16x16x4f64, double, double4)
MASKED_PRODUCT(f32_32x32x8bf16_1k, short4, float16)
#endif
#if !defined(__gfx908__) && !defined(__gfx90a__)
MASKED_PRODUCT(i32_16x16x32_i8, long, int4)
#endif
#ifdef __gfx950__
MASKED_PRODUCT(f32_32x32x16_f16, half8, float16)
#endif

// Double-buffered through LDS, with the next tile's loads in flight.
KERNEL gemm(global const half4* a, global const half4* b, global float16* c, uint depth) {
  local half4 left[2][2 * GROUP], right[2][2 * GROUP];
  const uint id = local_id();
  float16 sum[2][2] = {0};
  for (uint tile = 0; tile < depth; ++tile) {
    const uint now = tile & 1, at = tile * 2 * GROUP + id;
    const half4 next[4] = {a[at], a[at + GROUP], b[at], b[at + GROUP]};
    UNROLL for (int k = 0; k < 16; ++k) {
      const int i = k & 1, j = k >> 1 & 1, lane = id % 64 + k / 4 * 64;
      sum[i][j] = __builtin_amdgcn_mfma_f32_32x32x8f16(
          left[now][i * GROUP + lane], right[now][j * GROUP + lane], sum[i][j], 0, 0, 0);
    }
    left[!now][id] = next[0], left[!now][id + GROUP] = next[1];
    right[!now][id] = next[2], right[!now][id + GROUP] = next[3];
    sync_group();
  }
  UNROLL for (int i = 0; i < 4; ++i) c[global_id() * 4 + i] = sum[i / 2][i % 2];
}

// One product's result, through the VALU, is the next one's input.
KERNEL attention(global const half4* keys, global const half4* values, global float4* out,
                 uint length, uint causal) {
  const half4 query = keys[global_id()];
  float4 sum = 0;
  float top = 0;
  for (uint at = 0; at < length; ++at) {
    float4 score = __builtin_amdgcn_mfma_f32_16x16x16f16(query, keys[at * GROUP + local_id()],
                                                         (float4)0, 0, 0, 0);
    if (causal && at == group_id()) score = local_id() & 1 ? score : -1e30f;
    if (__builtin_amdgcn_ballot_w64(score.x > top) != 0) {
      sum *= __builtin_amdgcn_exp2f(top - score.x);
      top = as_float(__builtin_amdgcn_mov_dpp(as_int(score.x), 0xb1, 15, 15, true));
    }
    half4 weight;
    UNROLL for (int i = 0; i < 4; ++i) weight[i] = __builtin_amdgcn_exp2f(score[i] - top);
    sum = __builtin_amdgcn_mfma_f32_16x16x16f16(weight, values[at * GROUP + local_id()], sum, 0, 0,
                                                0);
  }
  out[global_id()] = sum;
}

// The arms differ in length, so the distance to the result's reader depends on the path.
KERNEL uneven_arms(global float* in, global float16* out, uint first, uint second) {
  float x = in[local_id()];
  float16 sum = __builtin_amdgcn_mfma_f32_32x32x2f32(x, x, out[global_id()], 0, 0, 0);
  if (first) {
    x = x * x + 1;
    if (second) __builtin_amdgcn_s_sleep(1);
  } else {
    __builtin_amdgcn_s_setprio(1);
  }
  out[global_id()] = sum * x;
}

#if !defined(__gfx908__) && !defined(__gfx90a__)
KERNEL sparse_tiles(global const half4* a, global const half8* b, global const int* index,
                    global float4* c, uint tiles) {
  float4 sum = 0;
  for (uint tile = 0; tile < tiles; ++tile) {
    const uint at = tile * GROUP + local_id();
    sum = __builtin_amdgcn_smfmac_f32_16x16x32_f16(a[at], b[at], sum, index[at], 0, 0);
    if (tile % 8 == 7) c[at] = sum;
  }
}
#endif

#endif
