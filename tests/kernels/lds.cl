// Work-groups that cooperate through LDS and barriers.
#include "common.h"

KERNEL tiled_product(global const float4* a, global const float4* b, global float4* c, uint depth) {
  local float4 left[GROUP], right[GROUP];
  const uint id = local_id(), row = id / 16, column = id % 16;
  float4 sum[4] = {0};
  for (uint tile = 0; tile < depth; ++tile) {
    left[id] = a[(group_id() * depth + tile) * GROUP + id];
    right[id] = b[tile * GROUP + id];
    sync_group();
    UNROLL for (int k = 0; k < 16; ++k) {
      const float4 x = left[k * 16 + row], y = right[k * 16 + column];
      UNROLL for (int i = 0; i < 4; ++i) sum[i] += x[i] * y;
    }
    sync_group();
  }
  UNROLL for (int i = 0; i < 4; ++i) c[global_id() * 4 + i] = sum[i];
}

KERNEL bitonic_sort(global uint* keys, global ushort* ranks) {
  local uint key[GROUP];
  local ushort rank[GROUP];
  const uint id = local_id();
  key[id] = keys[global_id()];
  rank[id] = id;
  UNROLL for (uint run = 2; run <= 64; run *= 2) {
    UNROLL for (uint stride = run / 2; stride > 0; stride /= 2) {
      sync_group();
      const uint other = id ^ stride;
      if (other < id) continue;
      const uint mine = key[id], theirs = key[other];
      if ((mine > theirs) == ((id & run) == 0)) {
        const ushort moved = rank[id];
        key[id] = theirs, rank[id] = rank[other];
        key[other] = mine, rank[other] = moved;
      }
    }
  }
  sync_group();
  keys[global_id()] = key[id];
  ranks[global_id()] = rank[id];
}

KERNEL histogram(global const uchar4* pixels, global uint* totals, uint count) {
  local uint bins[4][GROUP];
  UNROLL for (int i = 0; i < 4; ++i) bins[i][local_id()] = 0;
  sync_group();
  for (uint at = global_id(); at < count; at += 64 * GROUP) {
    const uchar4 pixel = pixels[at];
    if (pixel.w == 0) continue;
    UNROLL for (int i = 0; i < 3; ++i) {
      if (ADD_RELAXED(&bins[i][pixel[i]], 1) == 0) ADD_RELAXED(&bins[3][i], 1);
    }
  }
  sync_group();
  UNROLL for (int i = 0; i < 4; ++i) {
    const uint total = bins[i][local_id()];
    if (total != 0) ADD_RELAXED(&totals[i * GROUP + local_id()], total);
  }
}

KERNEL diffuse(global double* field, constant double* weights, uint steps, uint size) {
  local double line[2][GROUP + 8];
  const uint id = local_id(), at = global_id();
  line[0][id + 4] = at < size ? field[at] : 0;
  if (id < 4) {
    line[0][id] = at >= 4 ? field[at - 4] : 0;
    line[0][id + GROUP + 4] = at + GROUP < size ? field[at + GROUP] : 0;
  }
  for (uint step = 0; step < steps; ++step) {
    sync_group();
    double sum = 0;
    UNROLL for (int i = 0; i < 9; ++i) sum += weights[step * 9 + i] * line[step & 1][id + i];
    line[~step & 1][id + 4] = sum;
  }
  if (at < size) field[at] = line[steps & 1][id + 4];
}
