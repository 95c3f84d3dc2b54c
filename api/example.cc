// A kernel generator that leaves padding to wavesim, and keeps the faster of two schedules.

#include <exception>
#include <iostream>
#include <string>

#include "api/wavesim.h"

namespace {

constexpr int kTiles = 4;

// Multiplies and stores each tile in turn, or multiplies all before it stores any.
std::string generate(bool store_at_once) {
  std::string code;
  std::string stores;
  for (int tile = 0; tile < kTiles; ++tile) {
    const std::string result =
        "v[" + std::to_string(8 + 4 * tile) + ":" + std::to_string(11 + 4 * tile) + "]";
    code += "  v_mfma_f32_16x16x16_f16 " + result + ", v[2:3], v[4:5], 0\n";
    (store_at_once ? code : stores) += "  global_store_dwordx4 v0, " + result +
                                       ", s[0:1] offset:" + std::to_string(16 * tile) + "\n";
  }
  return code + stores + "  s_endpgm\n";
}

}  // namespace

int main() try {
  using wavesim::api::Program;
  const wavesim::api::Options options{.target = "gfx942:xnack-"};

  const Program raw = Program::from_text(generate(true), options);
  for (const wavesim::api::Hazard& hazard : raw.check().hazards) {
    std::cout << "; line " << hazard.consumer.line << ": " << hazard.message << '\n';
  }

  const Program eager = raw.fix();
  const Program late = Program::from_text(generate(false), options).fix();
  const int64_t eager_cycles = eager.run().cycles;
  const int64_t late_cycles = late.run().cycles;
  std::cout << "; " << eager_cycles << " cycles against " << late_cycles << '\n'
            << (eager_cycles < late_cycles ? eager : late).text();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
