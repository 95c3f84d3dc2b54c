// NumPy's .npy format.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

namespace wavesim::exec {

struct ArrayLayout {
  std::string type = "|u1";  // As NumPy spells it: "<f4".
  std::vector<uint64_t> shape;
  bool is_fortran_order = false;

  uint64_t element_bytes() const;
  uint64_t bytes() const;
};

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

// Reads from just after the magic up to the data. Throws InputError, which names no file.
ArrayLayout read_npy_header(std::istream& in);

// All that comes before the data.
std::string npy_header(const ArrayLayout& layout);

}  // namespace wavesim::exec
