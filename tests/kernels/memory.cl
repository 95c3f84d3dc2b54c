// Many loads in flight, wide stores, scratch, flat pointers and atomics.
#include "common.h"

// Each round uses what the round before it loaded.
KERNEL pipelined(global const float4* restrict in, global float4* restrict out, uint rounds) {
  float4 ahead[6], sum = 0;
  in += local_id();
  UNROLL for (int i = 0; i < 6; ++i) ahead[i] = in[i * GROUP];
  for (uint round = 1; round < rounds; ++round) {
    UNROLL for (int i = 0; i < 6; ++i) {
      sum = sum * ahead[i] + ahead[i].wzyx;
      ahead[i] = in[(round * 6 + i) * GROUP];
      __builtin_amdgcn_sched_barrier(0);
    }
    if (round % 4 == 0) out[round * GROUP + local_id()] = sum;
  }
  UNROLL for (int i = 0; i < 6; ++i) out[i * GROUP + local_id()] = sum + ahead[i];
}

// More loads at once than any counter can count.
KERNEL gather(global const float* restrict in, constant uint* offsets, global float* restrict out) {
  float value[72], sum = 0;
  UNROLL for (int i = 0; i < 72; ++i) value[i] = in[offsets[i] + local_id()];
  __builtin_amdgcn_sched_barrier(0);
  UNROLL for (int i = 0; i < 72; ++i) sum = sum * 0.5f + value[i];
  out[global_id()] = sum;
}

KERNEL sparse_product(global const uint* starts, global const uint* columns,
                      global const float* values, global const float* x, global float* y) {
  float sum = 0;
  const uint end = starts[global_id() + 1];
  _Pragma("unroll 4") for (uint at = starts[global_id()]; at < end; ++at) {
    sum += values[at] * x[columns[at]];
  }
  y[global_id()] = sum;
}

KERNEL fill_random(global uint4* out, uint4 seed, uint count) {
  uint4 state = seed + global_id();
  _Pragma("unroll 4") for (uint i = 0; i < count; ++i) {
    out[i * GROUP + local_id()] = state;
    state = (state.yzwx ^ state << 7) + i;
  }
}

KERNEL insertion_sort(global short* rows, uint width) {
  short row[200];
  rows += global_id() * width;
  for (uint i = 0; i < width; ++i) {
    const short value = rows[i];
    uint at = i;
    for (; at > 0 && row[at - 1] > value; --at) row[at] = row[at - 1];
    row[at] = value;
  }
  _Pragma("unroll 4") for (uint i = 0; i < width; ++i) rows[i] = row[i];
}

KERNEL hash_insert(global const ulong* keys, global ulong* slots, global uint* counts, uint mask) {
  const ulong key = keys[global_id()];
  for (uint at = key * 2654435761u;; ++at) {
    ulong found = 0;
    __atomic_compare_exchange_n(&slots[at & mask], &found, key, false, __ATOMIC_ACQ_REL,
                                __ATOMIC_ACQUIRE);
    if (found != 0 && found != key) continue;
    if (ADD_RELAXED(&counts[at & mask], 1) > 100) {
      __atomic_fetch_max(&counts[mask + 1], at, __ATOMIC_SEQ_CST);
    }
    return;
  }
}

KERNEL chain_groups(global uint* ready, global float* sums, global const float* in) {
  if (local_id() == 0) {
    while (__atomic_load_n(&ready[group_id()], __ATOMIC_ACQUIRE) == 0) __builtin_amdgcn_s_sleep(1);
  }
  sync_group();
  ADD_RELAXED(&sums[group_id() + 1], sums[group_id()] + in[global_id()]);
  sync_group();
  if (local_id() == 0) __atomic_store_n(&ready[group_id() + 1], 1, __ATOMIC_RELEASE);
}

#ifdef __opencl_c_generic_address_space
KERNEL follow_anywhere(global uint* far, uint hops) {
  local uint near[GROUP];
  uint at = near[local_id()] = far[global_id()];
  sync_group();
  _Pragma("unroll 2") for (uint hop = 0; hop < hops; ++hop) {
    uint* link = at < GROUP ? (uint*)&near[at] : (uint*)&far[at];
    at = link[0] + link[2] + near[hop % GROUP];
    if (at & 1) link[1] = hop;
  }
  far[global_id()] = at;
}
#endif

#if defined(__GFX9__) && __has_builtin(__builtin_amdgcn_global_load_lds)
KERNEL stage_through_lds(global float* in, global float* out, uint tiles) {
  local float even[GROUP], odd[GROUP];
  float sum = 0;
  __builtin_amdgcn_global_load_lds(in + local_id(), even, 4, 0, 0);
  for (uint tile = 1; tile < tiles; tile += 2) {
    __builtin_amdgcn_global_load_lds(in + tile * GROUP + local_id(), odd, 4, 0, 0);
    sum += even[local_id() ^ 1];
    __builtin_amdgcn_global_load_lds(in + (tile + 1) * GROUP + local_id(), even, 4, 0, 0);
    sum *= odd[local_id() ^ 1];
  }
  out[global_id()] = sum;
}
#endif
