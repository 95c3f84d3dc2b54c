#include "tests/launch/random_kernel.h"

#include <random>
#include <span>
#include <string_view>

#include "support/text.h"
#include "tests/support/shared.h"

namespace wavesim::test {
namespace {

// A grammar. Capitals after `$` stand for a u32, a u64, a float, a double, a condition and a block
// of statements; `$#` is a digit below 4, and `$N` any u32. Reals stay finite and normal.
// The first rules of each kind end the recursion.
constexpr size_t kLeaves = 4;
// clang-format off
constexpr std::string_view kWords[] = {
    "s->u[$#]", "s->u[$#]", "(s->id + n)", "$N",
    "($U + $U)", "($U - $U)", "($U * $U)", "($U ^ $U)", "($U & $U)", "($U | ~$U)",
    "($U << ($U & 31))", "($U >> ($U & 31))", "(u32)((int)$U >> ($U & 31))",
    "($U / ($U | 1))", "($U % ($U | 1))", "($U / 7)", "(u32)((int)$U / (int)($U >> 1 | 1))",
    "(u32)((int)$U % 1000)", "($C ? $U : $U)", "(u32)$L", "(u32)($L >> 32)",
    "(u32)(u16)($U * $U)", "(u32)(short)($U + $U)", "(u32)(signed char)$U",
    "(u32)((u8)$U / (u8)($U | 1))", "(u32)__builtin_popcount($U)", "(u32)__builtin_clz($U | 1)",
    "(u32)__builtin_ctzl($L | 1ul << 63)", "__builtin_bswap32($U)", "__builtin_bitreverse32($U)",
    "__builtin_rotateleft32($U, $U)", "__builtin_elementwise_max($U, $U)",
    "__builtin_elementwise_add_sat($U, $U)", "(u32)__builtin_elementwise_min((int)$U, (int)$U)",
    "p[$U & 15]", "(u32)q[$U & 15]", "in[$U & 255]", "(u32)((const u8*)in)[$U & 1023]",
    "from[$U % GROUP]", "table[$U & 7]", "mix($U, $L)", "functions[$U & 1]($U, $L)",
    "fetch($C ? from : $C ? in : p, $U & 15)",
    "(u32)(int)__builtin_fminf(__builtin_fabsf($F), 1e9f)",
};
constexpr std::string_view kLongs[] = {
    "s->l[0]", "s->l[1]", "(u64)s->u[$#]", "((u64)$N << 29)",
    "($L + $L)", "($L - $L)", "($L * $L)", "($L ^ $L)", "($L << ($U & 63))", "($L >> ($U & 63))",
    "(u64)((long)$L >> ($U & 63))", "($L / ($L | 1))", "($L % ((u64)$U | 1))",
    "(u64)((long)$L / (long)($L >> 1 | 1))", "((u64)$U * $U)", "(u64)(long)(int)$U",
    "($C ? $L : $L)", "(u64)__builtin_fmin(__builtin_fabs($D), 1e18)",
};
constexpr std::string_view kFloats[] = {
    "s->f", "(float)s->u[$#]", "0.5f", "(-3.25f)",
    "($F + $F)", "($F - (float)(int)$U)", "($F * 1.7f)", "($F / (float)($U % 99 + 1))", "(float)$L",
    "__builtin_fmaf($F, 0.3f, $F)", "__builtin_floorf($F)", "__builtin_sqrtf(__builtin_fabsf($F))",
    "($C ? $F : -$F)", "(float)__builtin_fmin(__builtin_fabs($D) + 1, 1e9)",
};
constexpr std::string_view kDoubles[] = {
    "s->d", "(double)s->f", "(double)s->l[0]", "0.1",
    "($D + $D)", "($D - (double)(int)$U)", "($D * (double)$U)", "($D / (__builtin_fabs($D) + 1))",
    "__builtin_fma($D, 0.7, $D)", "__builtin_sqrt(__builtin_fabs($D))", "__builtin_trunc($D)",
    "__builtin_rint($D)", "(double)(long)$L", "($C ? $D : $D)",
};
constexpr std::string_view kConditions[] = {
    "(s->u[$#] & 4)", "(s->id > 40)", "(n > $#)", "(s->id % 3 == 1)",
    "($U < $U)", "((int)$U >= (int)$U)", "($L > $L)", "((long)$L < 0)", "($F < $F)", "($D >= $D)",
    "($C && $C)", "($C || !$C)",
};
constexpr std::string_view kStatements[] = {
    "s->u[$#] += $U;", "s->u[$#] ^= $U;", "s->l[$# & 1] += $L;", "s->u[$#] = $U;",
    "s->f = __builtin_fminf(__builtin_fabsf($F), 1e12f) + 1;",
    "s->d = __builtin_fmin(__builtin_fabs($D), 1e30) + 1;",
    "p[$U & 15] = $U;", "q[$U & 15] = $U;", "to[s->id] += $U;",
    "RELAXED(add, &sums[$U % 8], $U);", "RELAXED(max, &sums[8 + $U % 8], $U);",
    "RELAXED(xor, &totals[$U & 3], $U);", "RELAXED(add, (u64*)&totals[4], $L);",
    "RELAXED(min, (int*)&totals[6], (int)$U);",
    "add_by_swapping(&totals[7], $U);",
    "if ($C) { $B }", "if ($C) { $B } else { $B }", "for (u32 i = 0; i < n; ++i) { $B }",
    "for (u32 i = $U & 3; i > 0; --i) { $B if ($C) break; $B }",
    "switch ($U & 7) { case 0: $B break; case 1: $B case 5: $B break; default: $B }",
};
// clang-format on

class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed) {}

  std::string expand(std::string_view rule, int depth) {
    std::string text;
    for (size_t at = 0; at < rule.size(); ++at) {
      text += rule[at] == '$' ? produce(rule[++at], depth) : std::string(1, rule[at]);
    }
    return text;
  }

 private:
  std::string produce(char symbol, int depth) {
    const auto one_of = [&](std::span<const std::string_view> rules) {
      return expand(rules[random_() % (depth > 0 ? rules.size() : kLeaves)], depth - 1);
    };
    switch (symbol) {
      case '#': return cat(random_() % 4);
      case 'N': return cat(random_() >> (depth & 1) * 26, 'u');
      case 'U': return one_of(kWords);
      case 'L': return one_of(kLongs);
      case 'F': return one_of(kFloats);
      case 'D': return one_of(kDoubles);
      case 'C': return one_of(kConditions);
      default: return one_of(kStatements) + '\n';
    }
  }

  std::mt19937 random_;
};

}  // namespace

std::string random_kernels(unsigned first_seed, unsigned count) {
  std::string source = read_file("tests/launch/random_kernel.inc");
  std::string calls;
  for (unsigned seed = first_seed; seed < first_seed + count; ++seed) {
    Generator generator(seed);
    for (const int phase : {0, 1}) {
      source += cat("PHASE(seed", seed, '_', phase, ") {\nto[s->id] = s->u[0];\n",
                    generator.expand("$B$B$B$B$B$B$B$B}\n", 4));
    }
    source += cat("KERNEL(seed", seed, ")\n");
    calls += cat("seed", seed, "(); ");
  }
  return cat(source, "#ifndef __AMDGCN__\nint main(void) { ", calls, "}\n#endif\n");
}

}  // namespace wavesim::test
