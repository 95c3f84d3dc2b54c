// The buffers that a launch leaves: whether they are known, and whether they are as expected.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "api/launch.h"
#include "exec/element_type.h"

namespace wavesim::api {

// An element passes if |actual - expected| <= absolute + relative * |expected|, or both are NaN.
struct Tolerance {
  double absolute = 0;
  double relative = 0;
};

struct Expectation {
  size_t argument = 0;
  Argument values;

  // By default that of the expected array, else that of the argument, else bytes.
  const exec::ElementType* type = nullptr;
};

// "N=PATH", as --save takes it.
struct BufferFile {
  size_t argument = 0;
  std::string path;
};

BufferFile parse_buffer_file(std::string_view option, std::string_view text);

// Reads "N=PATH" or "N=PATH:TYPE", and the file.
Expectation parse_expectation(std::string_view text);

// Throws InputError, which names the option, unless the launch has a buffer as this argument.
const Argument& buffer_argument(const LaunchOptions& launch, std::string_view option,
                                size_t number);

struct Comparison {
  static constexpr size_t kMaxListed = 8;

  struct Difference {
    std::vector<uint64_t> index;
    std::string actual;
    std::string expected;
  };

  size_t argument = 0;
  const exec::ElementType* type = nullptr;
  uint64_t elements = 0;
  uint64_t differing = 0;
  double max_error = 0;  // Absolute. Infinite if one side has a NaN or an infinity.
  std::vector<Difference> first;
};

// Throws InputError if the two buffers cannot be compared.
void check_comparable(const LaunchOptions& launch, const Expectation& expectation);

// The argument's buffer must be known.
Comparison compare(const LaunchOptions& launch, const Expectation& expectation,
                   const Tolerance& tolerance);

// Writes a buffer that is known: as .npy if the name ends so, else raw. Throws InputError.
void save(const LaunchOptions& launch, const BufferFile& file);

}  // namespace wavesim::api
