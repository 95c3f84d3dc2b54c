// The frame of a random kernel, as OpenCL for the GPU and as C for the host. A kernel is two
// phases with barriers between them, so the host can run each phase for all work-items in turn.
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long u64;
enum { GROUP = 96, GROUPS = 3, WORDS = 20, TOTALS = 16 };

typedef struct {
  u32 id, u[4];
  u64 l[2];
  float f;
  double d;
} State;

#ifdef __AMDGCN__
#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable
#define CONSTANT constant
#else
#define CONSTANT const
#endif
#define INLINE static inline __attribute__((always_inline))
#define CALLED static __attribute__((noinline))
#define RELAXED(operation, at, value) __atomic_fetch_##operation(at, value, __ATOMIC_RELAXED)

static CONSTANT u32 table[8] = {3, 0x9e3779b9, 77, 0xffffffff, 1 << 20, 5, 0x80000000, 12345};
static CONSTANT u8 letters[] = "wave\n\"front\\\377\001abc";

CALLED u32 mix(u32 a, u64 b) { return (a ^ (u32)(b >> (a & 63))) * table[a & 7]; }
CALLED u32 fetch(const u32* from, u32 index) { return from[index] + letters[index & 15]; }
CALLED u32 twice(u32 a, u64 b) { return mix(mix(a + 7, b), a); }
typedef u32 (*Function)(u32, u64);
static CONSTANT Function functions[2] = {mix, twice};

INLINE void add_by_swapping(u32* at, u32 value) {
  u32 old = 0;
  while (!__atomic_compare_exchange_n(at, &old, old + value, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    continue;
}

INLINE void begin(State* s, u32* p, u8* q, const u32* in, u32 id) {
  s->id = id % GROUP;
  for (int i = 0; i < 4; ++i) s->u[i] = in[(id * 4 + i) % 256];
  for (int i = 0; i < 2; ++i) s->l[i] = (u64)s->u[i] * s->u[i + 2];
  for (int i = 0; i < 16; ++i) p[i] = q[i] = id + i;
  s->f = (float)(s->u[0] >> 12);
  s->d = (double)s->l[0];
}

INLINE void finish(const State* s, const u32* p, const u8* q, u32* out) {
  for (int i = 0; i < 4; ++i) out[i] = s->u[i];
  __builtin_memcpy(out + 4, s->l, 16);
  __builtin_memcpy(out + 8, &s->d, 8);
  __builtin_memcpy(out + 10, &s->f, 4);
  for (int i = 0; i < 8; ++i) out[11 + i] = p[i] * 31 + p[i + 8] + q[i] + 256 * q[i + 8];
}

// A phase reads `from` and writes its own element of `to`. `sums` and `totals` take atomics.
#define PHASE(name)                                                                          \
  INLINE void name(State* s, u32* p, u8* q, const u32* in, u32 n, const u32* from, u32* to, \
                   u32* sums, u32* totals)
#define CALL(name, i, s, p, q) name##_##i(s, p, q, in, n, lds[i % 2], lds[1 - i % 2], sums, out)

#ifdef __AMDGCN__
INLINE void sync() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
#define KERNEL(name)                                                              \
  kernel void name(global u32* out, u8 small, global const u32* in, u32 n) {      \
    local u32 lds[2][GROUP], sums[GROUP];                                         \
    const u32 t = __builtin_amdgcn_workitem_id_x() +                              \
                  __builtin_amdgcn_workitem_id_y() * __builtin_amdgcn_workgroup_size_x(); \
    const u32 id = __builtin_amdgcn_workgroup_id_z() * GROUP + t;                 \
    State s;                                                                      \
    u32 p[16];                                                                    \
    u8 q[16];                                                                     \
    begin(&s, p, q, in, id);                                                      \
    lds[0][t] = sums[t] = id + small;                                             \
    sync();                                                                       \
    CALL(name, 0, &s, p, q);                                                      \
    sync();                                                                       \
    CALL(name, 1, &s, p, q);                                                      \
    sync();                                                                       \
    finish(&s, p, q, out + TOTALS + id * WORDS);                                  \
    out[TOTALS + id * WORDS + 19] = sums[t] + lds[0][GROUP - 1 - t];              \
  }
#else
#include <stdio.h>
#define EACH for (u32 t = 0, id = group * GROUP; t < GROUP; ++t, ++id)
#define KERNEL(name)                                                              \
  static void name(void) {                                                        \
    u32 in[256], out[TOTALS + GROUPS * GROUP * WORDS] = {0};                      \
    u32 lds[2][GROUP], sums[GROUP], p[GROUP][16], n = 5, small = 200;             \
    u8 q[GROUP][16];                                                              \
    State s[GROUP];                                                               \
    for (u32 i = 0; i < 256; ++i) in[i] = (i * 0x9e3779b9) >> (i % 3 * 11);       \
    for (u32 group = 0; group < GROUPS; ++group) {                                \
      EACH begin(&s[t], p[t], q[t], in, id);                                      \
      EACH lds[0][t] = sums[t] = id + small;                                      \
      EACH CALL(name, 0, &s[t], p[t], q[t]);                                      \
      EACH CALL(name, 1, &s[t], p[t], q[t]);                                      \
      EACH finish(&s[t], p[t], q[t], out + TOTALS + id * WORDS);                  \
      EACH out[TOTALS + id * WORDS + 19] = sums[t] + lds[0][GROUP - 1 - t];       \
    }                                                                             \
    fwrite(out, sizeof out, 1, stdout);                                           \
  }
#endif
