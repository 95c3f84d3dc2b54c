// What the kernels need from a device library, so that they build with -nogpulib.
#pragma once

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define GROUP 256
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")
#define ADD_RELAXED(address, value) __atomic_fetch_add(address, value, __ATOMIC_RELAXED)

INLINE uint local_id() { return __builtin_amdgcn_workitem_id_x(); }
INLINE uint group_id() { return __builtin_amdgcn_workgroup_id_x(); }
INLINE uint global_id() { return group_id() * GROUP + local_id(); }

INLINE void sync_group() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
