// Matrix instructions of RDNA 3 and 4, with branches between them and the users of their results.
#include "common.h"

#if defined(__GFX11__) || defined(__GFX12__)

#if defined(__GFX11__) && !defined(WAVE64)
#define WMMA __builtin_amdgcn_wmma_f32_16x16x16_f16_w32
typedef half16 Tile;
typedef float8 Sum;
#elif defined(__GFX11__)
#define WMMA __builtin_amdgcn_wmma_f32_16x16x16_f16_w64
typedef half16 Tile;
typedef float4 Sum;
#elif !defined(WAVE64)
#define WMMA __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12
typedef half8 Tile;
typedef float8 Sum;
#else
#define WMMA __builtin_amdgcn_wmma_f32_16x16x16_f16_w64_gfx12
typedef half4 Tile;
typedef float4 Sum;
#endif

KERNEL masked_product(global const Tile* a, global const Tile* b, global Sum* c,
                      constant uint* masks, uint tiles, uint flags) {
  Sum sum = flags & 1 ? c[global_id()] : 0, other = 0;
  for (uint tile = 0; tile < tiles; ++tile) {
    const Tile x = a[tile * GROUP + local_id()], y = b[tile * GROUP + local_id()];
    if (masks[tile] & 1) sum = WMMA(x, y, sum);
    if (masks[tile] & 2) other = WMMA(y, x, other);
    if (masks[tile] & 4) sum *= other[0];
  }
  if (flags & 2) sum = WMMA(a[0], b[local_id()], sum + other);
  if (flags & 4) sum = __builtin_elementwise_max(sum, (Sum)0);
  c[global_id()] = sum;
}

KERNEL gemm(global const Tile* a, global const Tile* b, global Sum* c, uint depth) {
  local Tile left[2][GROUP], right[2][GROUP];
  const uint id = local_id();
  Sum sum[3][3] = {0};
  for (uint tile = 0; tile < depth; ++tile) {
    const uint now = tile & 1;
    const Tile next_left = a[tile * GROUP + id], next_right = b[tile * GROUP + id];
    UNROLL for (int k = 0; k < 9; ++k) {
      const int i = k / 3, j = k % 3;
      sum[i][j] = WMMA(left[now][i * 64 + id % 64], right[now][j * 64 + id % 64], sum[i][j]);
    }
    left[!now][id] = next_left, right[!now][id] = next_right;
    sync_group();
  }
  UNROLL for (int i = 0; i < 9; ++i) c[global_id() * 9 + i] = sum[i / 3][i % 3];
}

// A result's registers are the next product's matrix input as they are.
KERNEL power(global Tile* tiles, uint exponent) {
  union {
    Tile tile;
    Sum sum;
  } value = {tiles[global_id()]};
  const Tile base = tiles[local_id()];
  for (; exponent != 0; exponent /= 2) {
    value.sum = WMMA(value.tile, base, (Sum)0);
    value.sum = WMMA(base, value.tile, (Sum)0);
    if (exponent & 1) value.sum = WMMA(value.tile, value.tile, value.sum);
  }
  tiles[global_id()] = value.tile;
}

#endif
