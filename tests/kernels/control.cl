// Divergent and uniform control flow: switches, nested loops, early exits and calls.
#include "common.h"

INLINE float execute(uint word, float a, float b, global float* memory) {
  switch (word & 15) {
    case 0: return a + b;
    case 1: return a * b;
    case 2: return a / b;
    case 3: return __builtin_sqrtf(a);
    case 4: return memory[(uint)a];
    case 5: return memory[(uint)a] = b;
    case 6: return a < b ? a : memory[word >> 8];
    case 7: return (int)a / ((int)b | 1);
    case 8: return __builtin_amdgcn_exp2f(a) - __builtin_amdgcn_logf(b);
    case 9: return as_float(__builtin_amdgcn_readfirstlane(as_int(a * b)));
    case 10: return (double)a / ((double)b + 1e-9);
    default: return word >> 4;
  }
}

KERNEL interpret_together(constant uint* program, global float* memory, uint length) {
  float8 slots = local_id();
  for (uint at = 0; at < length; ++at) {
    const uint word = program[at];
    slots[word >> 4 & 7] = execute(word, slots[word >> 7 & 7], slots[word >> 10 & 7], memory);
  }
  memory[global_id()] = slots.s0 + slots.s7;
}

KERNEL interpret_apart(global const uint* program, global float* memory) {
  float8 slots = local_id();
  for (uint at = program[global_id()]; program[at] != 0;) {
    const uint word = program[at];
    const float result = execute(word, slots[word >> 7 & 7], slots.s1, memory);
    slots[word >> 4 & 7] = result;
    at += result < 0 ? word >> 24 : 1;
  }
  memory[global_id()] = slots.s0 + slots.s7;
}

KERNEL walk_tree(global const float4* boxes, global const int2* children, global int* hits) {
  const float4 ray = boxes[global_id()];
  int stack[32], depth = 0, found = 0;
  for (int node = 0;;) {
    const float4 reach = (boxes[node] - ray.xyxy) * ray.zwzw;
    if (__builtin_fmaxf(reach.x, reach.y) <= __builtin_fminf(reach.z, reach.w)) {
      const int2 next = children[node];
      if (next.x >= 0) {
        stack[depth++] = next.y;
        node = next.x;
        continue;
      }
      for (int leaf = ~next.x; leaf < next.y; ++leaf) {
        if (boxes[leaf].w > ray.w && ++found == 100) return;
      }
    }
    if (depth == 0) break;
    node = stack[--depth];
  }
  hits[global_id()] = found;
}

KERNEL search(global const long* sorted, global long* queries, uint size) {
  UNROLL for (int i = 0; i < 4; ++i) {
    const long query = queries[global_id() * 4 + i];
    uint low = 0, high = size;
    while (low < high) {
      const uint middle = (low + high) / 2;
      if (sorted[middle] == query) break;
      if (sorted[middle] < query) low = middle + 1;
      if (sorted[middle] > query) high = middle;
    }
    queries[global_id() * 4 + i] = low;
  }
}

__attribute__((noinline)) float sample(global const float* table, float at) {
  const int cell = at;
  return cell < 0 ? 0 : table[cell] + (at - cell) / table[cell + 1];
}

__attribute__((noinline)) float integrate(global const float* table, float from, float to) {
  float sum = 0;
  for (float at = from; at < to; at += 0.25f) sum += sample(table, at);
  return sum;
}

KERNEL call_out(global const float* table, global float2* spans) {
  const float2 span = spans[global_id()];
  spans[global_id()].x = span.x < span.y ? integrate(table, span.x, span.y) : sample(table, span.y);
}
