// libFuzzer's entry point. tools/fuzz builds and starts it.

#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "tests/fuzz/targets.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const char* const kTarget = std::getenv("WAVESIM_FUZZ_TARGET");
  wavesim::fuzz::feed(kTarget != nullptr ? kTarget : "text",
                      {reinterpret_cast<const char*>(data), size});
  return 0;
}
