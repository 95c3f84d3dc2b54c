#include <gtest/gtest.h>

#include <bit>
#include <functional>

#include "exec/formats.h"
#include "isa/decoder.h"
#include "tests/launch/harness.h"

namespace wavesim::test {
namespace {

using isa::reg::kVgpr0;

class Bench {
 public:
  explicit Bench(std::string_view chip)
      : target_(isa::parse_target(chip)), wave(target_, target_.wave_size) {}

  void set(int first, int count, const std::function<uint32_t(uint32_t lane)>& value) {
    for (int number = first; number < first + count; ++number) {
      exec::Vector& vector = wave.vector(kVgpr0 + number);
      vector.set_known(exec::kAllLanes);
      for (int lane = 0; lane < exec::kMaxLanes; ++lane) vector.lanes[lane] = value(lane);
    }
  }
  void set(int first, int count, uint32_t value) {
    set(first, count, [value](uint32_t) { return value; });
  }
  void execute(std::string_view text) {
    exec::MatrixInstruction(isa::Decoder(target_).decode(text), target_, wave.wave_size())
        .execute(wave);
  }
  float real(int number, int lane) const {
    return std::bit_cast<float>(wave.vector(kVgpr0 + number).lanes[lane]);
  }

 private:
  isa::Target target_;

 public:
  exec::Wave wave;
};

uint32_t lane_as_float(uint32_t lane) { return std::bit_cast<uint32_t>(static_cast<float>(lane)); }

TEST(Matrix, BlocksAndBroadcasts) {
  Bench bench("gfx942");
  bench.set(0, 2, lane_as_float);
  bench.execute("v_mfma_f32_4x4x1_16b_f32 v[4:7], v0, v1, 1.0");
  EXPECT_EQ(bench.real(6, 21), 22 * 21 + 1);
  bench.execute("v_mfma_f32_4x4x1_16b_f32 v[4:7], v0, v1, 0 cbsz:2 abid:3 blgp:3");
  EXPECT_EQ(bench.real(6, 21), 30 * 37);
}

TEST(Matrix, WidensEveryKindOfHalf) {
  Bench bench("gfx942");
  bench.set(0, 4, 0);
  bench.set(0, 1, 0x3c000000);
  for (const uint32_t half : {0x0001, 0x83ff, 0x0400, 0xfbff, 0x7c00}) {
    bench.set(2, 1, half << 16U);
    bench.execute("v_mfma_f32_4x4x4_16b_f16 v[4:7], v[0:1], v[2:3], 0");
    EXPECT_EQ(bench.real(4, 0), exec::decode(exec::kF16, half));
  }
}

TEST(Matrix, AnUnknownElementSpoilsOnlyItsRow) {
  Bench bench("gfx942");
  bench.set(0, 4, 0);
  bench.wave.vector(kVgpr0).known_bytes[2] &= ~(uint64_t{1} << 37U);  // Row 5.
  bench.execute("v_mfma_f32_16x16x16_f16 v[4:7], v[0:1], v[2:3], 0");
  EXPECT_EQ(bench.wave.vector(kVgpr0 + 4).known(), exec::kAllLanes);
  EXPECT_EQ(bench.wave.vector(kVgpr0 + 5).known(), ~uint64_t{0xffff0000});
}

TEST(Matrix, ScalesApplyToBlocksOf32) {
  Bench bench("gfx950");
  bench.set(0, 4, 0x33333333);  // fp4 1.5
  bench.set(4, 8, 0x40404040);  // fp8 2
  bench.set(12, 1, [](uint32_t lane) { return (127 + lane / 16) << 8U; });
  bench.set(13, 1, 126);
  bench.execute(
      "v_mfma_scale_f32_16x16x128_f8f6f4 v[16:19], v[0:3], v[4:11], 0, v12, v13 op_sel:[1,0,0] "
      "op_sel_hi:[0,0,0] cbsz:4");
  EXPECT_EQ(bench.real(17, 40), 32 * 1.5 * 2 * (1 + 2 + 4 + 8) / 2);
}

TEST(Matrix, IndicesChooseTheRowsOfB) {
  Bench bench("gfx942");
  bench.set(0, 2, 0x01010101);
  bench.set(4, 4, 0x08040201);
  bench.set(8, 1, 0xdddd4444);
  bench.set(12, 4, 0);
  bench.execute("v_smfmac_i32_16x16x64_i8 v[12:15], v[0:1], v[4:7], v8 abid:1");
  EXPECT_EQ(bench.wave.vector(kVgpr0 + 13).lanes[9], 16 * (2 + 8));
}

TEST(Matrix, WmmaTakesSignsFromNegLo) {
  Bench bench("gfx1200");
  bench.set(0, 4, 0xffffffff);
  bench.execute("v_wmma_i32_16x16x16_iu8 v[8:15], v[0:1], v[2:3], 1 neg_lo:[1,0,0]");
  EXPECT_EQ(static_cast<int32_t>(bench.wave.vector(kVgpr0 + 9).lanes[20]), 1 - 16 * 255);
}

}  // namespace
}  // namespace wavesim::test
