// Loads a kernel and launches it.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "asm/link/link.h"
#include "asm/load.h"
#include "sim/launch/grid.h"
#include "support/text.h"

namespace wavesim::test {

class Loaded {
 public:
  explicit Loaded(std::string bytes)
      : input(assembly::load_text(std::move(bytes), "test.s")),
        executable(assembly::link(input)),
        code(input.program, executable) {}

  exec::Dispatch dispatch(exec::LaunchOptions options, size_t kernel = 0) const {
    return {executable, executable.kernels.at(kernel), input.program.target, std::move(options)};
  }

  sim::RunSummary run(exec::LaunchOptions options, const sim::GridOptions& grid = {},
                      size_t kernel = 0) const {
    exec::Dispatch launch = dispatch(std::move(options), kernel);
    return sim::run_grid(code, launch, grid);
  }

  assembly::Input input;
  Executable executable;
  sim::Code code;
};

template <typename Element>
exec::Argument borrowed(std::vector<Element>& elements) {
  return exec::Argument::borrowing(std::span(elements));
}

// A kernel with its first argument in s[4:5], its workgroup's id in s2, and 4 * v0 in v1.
inline std::string kernel_text(std::string_view target, std::string_view body,
                               std::string_view fields = "") {
  const bool has_agprs = target == "gfx90a" || target == "gfx942" || target == "gfx950";
  return cat(".amdgcn_target \"amdgcn-amd-amdhsa--", target, "\"\n.text\nk:\n",
             "s_load_dwordx2 s[4:5], s[0:1], 0\nv_lshlrev_b32 v1, 2, v0\ns_waitcnt 0\n", body,
             "\ns_endpgm\n.rodata\n.amdhsa_kernel k\n.amdhsa_user_sgpr_kernarg_segment_ptr 1\n",
             ".amdhsa_next_free_vgpr 64\n.amdhsa_next_free_sgpr 32\n",
             has_agprs ? ".amdhsa_accum_offset 64\n" : "",
             target.size() == 7 ? ".amdhsa_wavefront_size32 1\n" : "", fields,
             "\n.end_amdhsa_kernel\n");
}

// What `work` throws; empty if nothing.
template <typename Work>
std::string error_of(Work work) {
  try {
    work();
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "";
}

#define EXPECT_MENTIONS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)

}  // namespace wavesim::test
