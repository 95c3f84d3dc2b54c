// Each kernel is correct as it stands. With -DFAULT, those whose names end in `_twin` have a fault.
#include "../kernels/common.h"

#ifdef FAULT
#define EITHER(right, wrong) wrong
#else
#define EITHER(right, wrong) right
#endif

#define LOAD(address, order) __hip_atomic_load(address, order, 3)
#define STORE(address, value, order) __hip_atomic_store(address, value, order, 3)

KERNEL reduction_twin(global float* data) {
  local float part[GROUP];
  const uint id = local_id();
  part[id] = data[global_id()];
  for (uint step = GROUP / 2; step > 0; step /= 2) {
    if (EITHER(true, step != 64)) sync_group();
    if (id < step) part[id] += part[id + step];
  }
  if (id == 0) data[group_id()] = part[0];
}

KERNEL triple_buffer_twin(global float* data, uint count) {
  local float tiles[3][GROUP];
  const uint id = local_id();
  float sum = 0;
  tiles[0][id] = data[id];
  uint slot = 0;
  _Pragma("nounroll") for (uint trip = 0; trip < count; ++trip) {
    const uint next = slot == 2 ? EITHER(0, 2) : slot + 1;
    sync_group();
    tiles[next][id] = data[(trip + 1) * GROUP + id];
    sum += ((volatile local float*)tiles[slot])[id ^ 64];
    slot = next;
  }
  data[id] = sum;
}

KERNEL private_part_twin(global float* data) {
  volatile local float part[GROUP];
  part[local_id()] = data[local_id()];
  data[local_id()] = part[local_id() ^ EITHER(31, 64)];
}

KERNEL atomics_twin(global uint* data) {
  local uint bins[16];
  if (local_id() < 16) bins[local_id()] = 0;
  EITHER(sync_group(), );
  ADD_RELAXED(&bins[local_id() % 16], data[local_id()]);
  sync_group();
  data[local_id()] = bins[local_id() % 16];
}

KERNEL rare_branch_twin(global float* data, uint mode) {
  volatile local float part[GROUP];
  part[local_id()] = data[local_id()];
  if (EITHER(true, mode != 7)) sync_group();
  data[local_id()] = part[GROUP - 1 - local_id()];
}

KERNEL exclusive_branches_twin(global float* data, int n) {
  volatile local float part[GROUP];
  part[local_id()] = 0;
  sync_group();
  if (n < 3) part[local_id()] = data[local_id()];
  data[GROUP] = 1;
  __asm__ volatile("" ::: "memory");
  if (n > EITHER(5, 1)) data[local_id()] = part[local_id() ^ 64];
}

KERNEL flag_twin(global float* data) {
  local float part[64];
  local uint ready;
  const uint id = local_id();
  if (id == 0) ready = 0;
  sync_group();
  if (id >= GROUP - 32) {
    EITHER(part[id % 32] = data[id], );
    STORE(&ready, 1, __ATOMIC_RELEASE);
    EITHER(, part[id % 32] = data[id]);
  } else if (id < 64) {
    while (LOAD(&ready, __ATOMIC_ACQUIRE) == 0) __builtin_amdgcn_s_sleep(1);
    data[id] = part[id % 32];
  }
}

KERNEL one_value_twin(global uint* data, uint value) {
  volatile local uint slot;
  slot = EITHER(value, local_id());
  sync_group();
  data[local_id()] = slot;
}

KERNEL flat_twin(global float* data, uint zero) {
  local float part[GROUP];
  float* pointer = part;
  __asm__ volatile("" : "+v"(pointer));
  pointer[local_id()] = data[local_id()];
  EITHER(sync_group(), );
  data[local_id()] = pointer[local_id() ^ 128];
}

KERNEL skipped_barrier_twin(global float* data) {
  data[local_id()] = 1;
  if (EITHER(true, __builtin_amdgcn_readfirstlane(local_id()) < 128)) sync_group();
  data[GROUP + local_id()] = 2;
}

KERNEL unwritten_slot_twin(global float* data) {
  volatile local float part[GROUP];
  if (local_id() < EITHER(GROUP, 200)) part[local_id()] = data[local_id()];
  sync_group();
  data[local_id()] = part[GROUP - 1 - local_id()];
}

KERNEL leaves_early(global float* data) {
  volatile local float part[GROUP];
  part[local_id()] = data[local_id()];
  if (local_id() >= 64) return;
  sync_group();
  data[local_id()] = part[local_id() + 128];
}

KERNEL staggered(global float* data, uint count) {
  volatile local float part[GROUP];
  const uint id = local_id();
  float sum = 0;
  part[id] = 0;
  sync_group();
  if (__builtin_amdgcn_readfirstlane(id) >= 128) sync_group();
  _Pragma("nounroll") for (uint trip = 0; trip < count; ++trip) {
    part[id] = data[trip * GROUP + id];
    sync_group();
    sum += part[id ^ 64];
    sync_group();
  }
  data[id] = sum;
}

KERNEL unknown_leader(global float* data, uint leader) {
  volatile local float slot;
  if (__builtin_amdgcn_readfirstlane(local_id()) == leader) slot = local_id();
  sync_group();
  data[local_id()] = slot;
}

KERNEL compare_and_swap(global uint* data) {
  local uint product;
  if (local_id() == 0) product = 1;
  sync_group();
  uint old = LOAD(&product, __ATOMIC_RELAXED);
  while (!__hip_atomic_compare_exchange_strong(&product, &old, old * data[local_id()],
                                               __ATOMIC_RELAXED, __ATOMIC_RELAXED, 3)) {
  }
  sync_group();
  data[local_id()] = product;
}
