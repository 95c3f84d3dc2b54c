// A kernel for each atomic operation and fence, in each ordering, scope and address space.
//
// No register needs the first load or the first store done before the operation, and each has a
// neighbour after it that it could merge with. So only the memory model asks for the waits between.
// `at` keeps the tile's address unknown, since nothing writes it.
#define KERNEL(name, space, operation)                                  \
  kernel void name(global int* restrict data, local int* restrict tile, \
                   space int* flags, int at) {                          \
    int t = __builtin_amdgcn_workitem_id_x(), seen = 0;                 \
    atomic_int* flag = (atomic_int*)(flags + t);                        \
    tile += at;                                                         \
    int sum = data[4 * t] + tile[4 * t];                                \
    data[4 * t + 2] = t;                                                \
    operation;                                                          \
    sum += data[4 * t + 1] + tile[4 * t + 1];                           \
    data[4 * t + 3] = sum + seen;                                       \
  }

// With only a load in flight.
#define AFTER_LOAD(name, operation)                                    \
  kernel void name##_after_load(global int* data, global int* flags) { \
    int t = __builtin_amdgcn_workitem_id_x();                          \
    atomic_int* flag = (atomic_int*)(flags + t);                       \
    int first = data[t];                                               \
    operation;                                                         \
    data[t] = first + data[t + 64];                                    \
  }

// With nothing after the operation.
#define LAST(name, operation)                                    \
  kernel void name##_last(global int* data, global int* flags) { \
    int t = __builtin_amdgcn_workitem_id_x();                    \
    atomic_int* flag = (atomic_int*)(flags + t);                 \
    data[t] = t;                                                 \
    operation;                                                   \
  }

#define IN_EACH_SPACE(name, operation) \
  KERNEL(name##_global, global, operation) KERNEL(name##_local, local, operation)

#define AS(order, scope) __ATOMIC_##order, __OPENCL_MEMORY_SCOPE_##scope

#define LOAD(order, scope) \
  IN_EACH_SPACE(load_##order##_##scope, seen = __opencl_atomic_load(flag, AS(order, scope)))
#define STORE(order, scope)                                                                \
  IN_EACH_SPACE(store_##order##_##scope, __opencl_atomic_store(flag, 1, AS(order, scope))) \
  AFTER_LOAD(store_##order##_##scope, __opencl_atomic_store(flag, 1, AS(order, scope)))
#define SWAP(order, scope) \
  IN_EACH_SPACE(swap_##order##_##scope, seen = __opencl_atomic_exchange(flag, t, AS(order, scope)))
#define FENCE(order, scope, text)                                                         \
  KERNEL(fence_##order##_##scope, global, __builtin_amdgcn_fence(__ATOMIC_##order, text)) \
  AFTER_LOAD(fence_##order##_##scope, __builtin_amdgcn_fence(__ATOMIC_##order, text))     \
  LAST(fence_##order##_##scope, __builtin_amdgcn_fence(__ATOMIC_##order, text))

#define IN_EACH_ORDER(scope, text)                                  \
  LOAD(RELAXED, scope) LOAD(ACQUIRE, scope) LOAD(SEQ_CST, scope)    \
  STORE(RELAXED, scope) STORE(RELEASE, scope) STORE(SEQ_CST, scope) \
  SWAP(RELAXED, scope) SWAP(ACQUIRE, scope) SWAP(RELEASE, scope)    \
  SWAP(ACQ_REL, scope) SWAP(SEQ_CST, scope)                         \
  FENCE(ACQUIRE, scope, text) FENCE(RELEASE, scope, text)           \
  FENCE(ACQ_REL, scope, text) FENCE(SEQ_CST, scope, text)

IN_EACH_ORDER(SUB_GROUP, "wavefront")
IN_EACH_ORDER(WORK_GROUP, "workgroup")
IN_EACH_ORDER(DEVICE, "agent")
IN_EACH_ORDER(ALL_SVM_DEVICES, "")

IN_EACH_SPACE(volatile_load, seen = *(volatile int*)flag)
IN_EACH_SPACE(volatile_store, *(volatile int*)flag = 1)
LAST(volatile_load, *(volatile int*)flag)
LAST(volatile_store, *(volatile int*)flag = 1)
IN_EACH_SPACE(compare_swap, __opencl_atomic_compare_exchange_strong(
                                flag, &seen, 1, __ATOMIC_ACQ_REL, AS(ACQUIRE, DEVICE)))
IN_EACH_SPACE(spin, while (!__opencl_atomic_load(flag, AS(ACQUIRE, WORK_GROUP))))

// A function, whose pointers are generic.
void hand_over(int* data, atomic_int* flag) {
  int first = data[0];
  __opencl_atomic_store(flag, 1, AS(RELEASE, DEVICE));
  data[2] = first + __opencl_atomic_load(flag + 1, AS(ACQUIRE, WORK_GROUP));
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "agent");
}
