// Values that cross lanes: DPP, lane reads, swizzles and permutes.
#include "common.h"

#if defined(__GFX6__) || defined(__GFX7__)
#define SHIFTED(value, lanes) __builtin_amdgcn_ds_swizzle(value, 0x1f | (lanes) << 10)
#define GATHERED(value, lane) __builtin_amdgcn_readlane(value, __builtin_amdgcn_readfirstlane(lane))
#else
#define SHIFTED(value, lanes) __builtin_amdgcn_update_dpp(0, value, 0x110 + (lanes), 15, 15, false)
#define GATHERED(value, lane) __builtin_amdgcn_ds_bpermute((lane) * 4, value)
#endif

INLINE int other_row(int value) {
#if defined(__gfx950__)
  const uint2 pair = __builtin_amdgcn_permlane16_swap(value, value + 1, false, false);
  return __builtin_amdgcn_permlane32_swap(pair.x, pair.y, false, false)[0];
#elif defined(__GFX10__) || defined(__GFX11__) || defined(__GFX12__)
  return __builtin_amdgcn_permlanex16(value, value, -1, -1, false, false);
#elif defined(__GFX8__) || defined(__GFX9__)
  return __builtin_amdgcn_update_dpp(0, value, 0x142, 10, 15, false);
#else
  return __builtin_amdgcn_readlane(value, 15);
#endif
}

INLINE int prefix_sum(int value) {
  value += SHIFTED(value, 1);
  value += SHIFTED(value, 2);
  value += SHIFTED(value, 4);
  value += SHIFTED(value, 8);
  return value + other_row(value);
}

INLINE float widest(float value) {
  value = __builtin_fmaxf(value, as_float(SHIFTED(as_int(value), 1)));
  value = __builtin_fmaxf(value, as_float(SHIFTED(as_int(value), 2)));
  value = __builtin_fmaxf(value, as_float(SHIFTED(as_int(value), 4)));
  value = __builtin_fmaxf(value, as_float(SHIFTED(as_int(value), 8)));
  return as_float(__builtin_amdgcn_readlane(other_row(as_int(value)), 31));
}

KERNEL compact(global const int4* in, global int* out, uint rows, int least) {
  int written = 0;
  for (uint row = 0; row < rows; ++row) {
    const int4 values = in[row * GROUP + local_id()];
    UNROLL for (int i = 0; i < 4; ++i) {
      const int place = prefix_sum(values[i] >= least);
      if (values[i] >= least) out[written + place] = values[i];
      written += __builtin_amdgcn_readlane(place, 31);
    }
  }
}

KERNEL softmax(global float* rows, uint width) {
  float value[8], top = -1e30f;
  UNROLL for (int i = 0; i < 8; ++i) {
    const uint column = i * GROUP + local_id();
    value[i] = column < width ? rows[group_id() * width + column] : -1e30f;
    if (i * GROUP < width) top = __builtin_fmaxf(top, widest(value[i]));
  }
  int total = 0;
  UNROLL for (int i = 0; i < 8; ++i) {
    value[i] = __builtin_amdgcn_exp2f(value[i] - top);
    total += prefix_sum(value[i] * 65536);
  }
  const float scale = 65536 * __builtin_amdgcn_rcpf(__builtin_amdgcn_readlane(total, 31));
  UNROLL for (int i = 0; i < 8; ++i) {
    const uint column = i * GROUP + local_id();
    if (column < width) rows[group_id() * width + column] = value[i] * scale;
  }
}

// Serves one distinct table at a time, so that its address is scalar.
KERNEL waterfall(global const uint* choice, global const float* tables, global float* out) {
  const uint mine = choice[global_id()];
  float sum = 0;
  for (bool served = false; !served;) {
    const uint table = __builtin_amdgcn_readfirstlane(mine);
    if (table != mine) continue;
    UNROLL for (int i = 0; i < 6; ++i) sum += tables[table * 4096 + i * GROUP + local_id()];
    served = true;
  }
  out[global_id()] = sum;
}

KERNEL chase_lanes(global int* links, uint hops) {
  int link = links[global_id()], sum = 0;
  for (uint hop = 0; hop < hops; ++hop) {
    UNROLL for (int i = 0; i < 4; ++i) {
      const int lane = __builtin_amdgcn_readfirstlane(link + i);
      sum += __builtin_amdgcn_readlane(sum ^ link, lane);
      if (__builtin_amdgcn_ballot_w64(sum < 0) != 0) link = GATHERED(link, sum & 31);
      if (sum & 1) link += __builtin_amdgcn_ds_swizzle(sum, 0x801b);
      link += links[__builtin_amdgcn_readlane(sum, i)];
    }
  }
  links[global_id()] = sum;
}
