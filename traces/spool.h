// Keeps the waves' paths in a temporary file, so that memory does not grow with a trace's length.
#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <span>
#include <vector>

#include "isa/instruction.h"

namespace wavesim::traces {

// One executed instruction.
struct Step {
  isa::Index at = 0;
  int32_t cycles = 0;  // As recorded, from the end of the step before.
};

class Spool {
 public:
  struct Chunk {
    int64_t offset = 0;
    uint32_t steps = 0;
  };

  // All three throw InputError.
  Spool();
  Chunk write(std::span<const Step> steps);
  void read(Chunk chunk, std::vector<Step>& steps) const;

 private:
  std::shared_ptr<std::FILE> file_;  // A copy reads the same file.
  int64_t size_ = 0;
};

}  // namespace wavesim::traces
