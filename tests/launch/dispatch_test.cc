#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "tests/launch/harness.h"
#include "tests/support/shared.h"

namespace wavesim::test {
namespace {

using exec::parse_argument;

constexpr std::string_view kMetadata = R"(.amdgpu_metadata
---
amdhsa.kernels:
  - .name: k
    .symbol: k.kd
    .max_flat_workgroup_size: 128
    .args:
      - {.name: out, .offset: 0, .size: 8, .value_kind: global_buffer}
      - {.name: n, .offset: 8, .size: 4, .value_kind: by_value}
      - {.offset: 16, .size: 4, .value_kind: hidden_block_count_y}
...
.end_amdgpu_metadata
)";

TEST(Argument, Values) {
  EXPECT_EQ(parse_argument("i32:-2").bytes, "\xfe\xff\xff\xff");
  EXPECT_EQ(parse_argument("u16:0x4142").bytes, "BA");
  EXPECT_EQ(parse_argument("f32:1.5").bytes, exec::Argument::of(1.5F).bytes);
  EXPECT_EQ(parse_argument("hex:4142").bytes, "AB");
  EXPECT_EQ(parse_argument("zeros:2K").buffer->size(), 2048);
  EXPECT_TRUE(parse_argument("?").is_unknown());
  for (const char* text : {"5", "i32:", "i32:2147483648", "u32:-1", "f32:1e99", "hex:abc",
                           "hex:", "zeros:17G", "zeros:-1", "file:/", "file:missing", "int:1"}) {
    EXPECT_MENTIONS(error_of([&] { parse_argument(text); }), cat("argument '", text, "': "));
  }
}

TEST(Argument, NpyKeepsTypeAndShape) {
  const std::string path = testing::TempDir() + "/array.npy";
  const std::string header = exec::npy_header({"<f2", {2, 3}});
  EXPECT_EQ(header.size() % 64, 0);
  EXPECT_MENTIONS(header.substr(10), "{'descr': '<f2', 'fortran_order': False, 'shape': (2, 3), }");
  std::ofstream(path) << header << "abcdefghijkl";
  const exec::Argument array = parse_argument("file:" + path);
  std::filesystem::remove(path);
  EXPECT_EQ(exec::save_buffer(array, path), std::nullopt);
  EXPECT_EQ(read_file(path), header + "abcdefghijkl");

  array.buffer->forget(5, 1);
  EXPECT_EQ(exec::save_buffer(array, path + ".raw"), 5);
  EXPECT_FALSE(std::filesystem::exists(path + ".raw"));

  std::ofstream(path) << header << "abc";
  EXPECT_MENTIONS(error_of([&] { parse_argument("file:" + path); }),
                  "takes 12 bytes, and the file has 3");
}

TEST(Dispatch, RefusesWhatDoesNotFit) {
  const Loaded loaded(kernel_text("gfx942", "").append(kMetadata));
  const auto refusal = [&](const exec::LaunchOptions& options) {
    return error_of([&] { loaded.dispatch(options); });
  };
  EXPECT_EQ(refusal({.arguments = {{}, parse_argument("i64:1")}}),
            "argument 1 has 8 bytes, not 4; kernel k takes 2 arguments:\n"
            "  0: out, global_buffer, 8 bytes at offset 0\n"
            "  1: n, by_value, 4 bytes at offset 8");
  EXPECT_MENTIONS(refusal({.arguments = {{}, {}, {}}}), "too many arguments");
  EXPECT_MENTIONS(refusal({.block = {{129, 1, 1}}}), "limit of 128");
  EXPECT_MENTIONS(refusal({.grid = {{1U << 31U, 1U << 31U, 4}}}), "past the limit");
  EXPECT_MENTIONS(refusal({.grid = {{1, 0, 1}}}), "size of 0");
  EXPECT_MENTIONS(refusal({.dynamic_lds = 65537}), "65537 bytes of LDS");
}

TEST(Dispatch, FillsInHiddenArguments) {
  std::vector<uint32_t> out(128);
  Loaded(kernel_text("gfx942",
                     "s_load_dword s8, s[0:1], 16\nv_mov_b32 v2, s8\n"
                     "global_store_dword v1, v2, s[4:5]")
             .append(kMetadata))
      .run({.grid = {{1, 3, 1}}, .arguments = {borrowed(out)}}, {.threads = 1});
  EXPECT_EQ(out, std::vector<uint32_t>(128, 3));
}

TEST(Link, ReadsSymbolsThatAreSetLater) {
  const Loaded loaded(kernel_text("gfx942", "", ".amdhsa_private_segment_fixed_size k.stack") +
                      ".set k.stack, 16+max(f.stack, 4)\n.set f.stack, 32\n");
  const KernelDescriptor& descriptor = *loaded.executable.kernels.at(0).descriptor;
  EXPECT_EQ(descriptor.private_segment_size, 48);
  EXPECT_EQ(descriptor.user_sgpr_count, 2);
  EXPECT_EQ(descriptor.float_mode, 0xc0);
}

TEST(Link, ReadsTheOldHeaderAndMetadata) {
  const Loaded loaded(R"(.hsa_code_object_isa 9, 0, 6, "AMD", "AMDGPU"
.amdgpu_hsa_kernel k
k:
.amd_kernel_code_t
  enable_sgpr_kernarg_segment_ptr = 1
  compute_pgm_rsrc2_user_sgpr = 2 // s[0:1]
  workgroup_group_segment_byte_size = 512
.end_amd_kernel_code_t
  s_endpgm
.amd_amdgpu_hsa_metadata
Kernels:
  - Name: k
    Args:
      - {Size: 4, Align: 4, ValueKind: ByValue}
      - {Size: 8, Align: 8, ValueKind: GlobalBuffer}
.end_amd_amdgpu_hsa_metadata
)");
  const Kernel& kernel = loaded.executable.kernels.at(0);
  EXPECT_EQ(kernel.descriptor.value().group_segment_size, 512);
  EXPECT_EQ(kernel.descriptor.value().user_sgpr_count, 2);
  EXPECT_EQ(kernel.metadata.value().arguments.at(1).offset, 8);
  EXPECT_EQ(kernel.metadata.value().arguments.at(1).kind, "global_buffer");
}

TEST(Link, BrokenMetadataIsAnErrorWithItsLine) {
  EXPECT_MENTIONS(
      error_of([] {
        Loaded(kernel_text("gfx942", "") + ".amdgpu_metadata\na: [\n.end_amdgpu_metadata\n");
      }),
      "test.s:17: error: the kernel metadata cannot be read");
}

}  // namespace
}  // namespace wavesim::test
