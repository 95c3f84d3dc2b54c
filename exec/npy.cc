#include "exec/npy.h"

#include <algorithm>
#include <charconv>
#include <istream>

#include "exec/memory.h"
#include "support/error.h"

namespace wavesim::exec {
namespace {

constexpr uint32_t kMaxHeaderBytes = 1 << 16;

[[noreturn]] void fail() { throw InputError("the .npy header is cut off or malformed"); }

// What follows "'key':" in the header, which is a Python dictionary.
std::string_view after_key(std::string_view header, std::string_view key) {
  const size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) fail();
  return trim(header.substr(colon + 1));
}

uint64_t whole_number(std::string_view digits) {
  uint64_t value = 0;
  if (std::from_chars(digits.begin(), digits.end(), value).ec != std::errc()) fail();
  return value;
}

}  // namespace

uint64_t ArrayLayout::element_bytes() const {
  return whole_number(std::string_view(type).substr(2));
}

uint64_t ArrayLayout::bytes() const {
  uint64_t total = element_bytes();
  for (const uint64_t extent : shape) {
    if (__builtin_mul_overflow(total, extent, &total)) return kMaxBufferBytes + 1;
  }
  return total;
}

ArrayLayout read_npy_header(std::istream& in) {
  const int major = in.get();
  in.get();
  uint32_t length = 0;
  in.read(reinterpret_cast<char*>(&length), major == 1 ? 2 : 4);
  if (!in || length > kMaxHeaderBytes) fail();
  std::string header(length, ' ');
  if (!in.read(header.data(), length)) fail();

  const std::string_view type = after_key(header, "descr");
  ArrayLayout layout{.is_fortran_order = after_key(header, "fortran_order").starts_with("True")};
  if (type.size() < 5) fail();
  layout.type = type.substr(1, type.find(type[0], 1) - 1);
  if (layout.type.size() < 3 || std::string_view("<|=").find(layout.type[0]) == type.npos ||
      std::string_view("biufcV").find(layout.type[1]) == type.npos) {
    throw InputError("the array does not hold plain little-endian numbers");
  }
  const std::string_view shape = after_key(header, "shape");
  if (!shape.starts_with('(')) fail();
  for (const std::string_view extent : split(shape.substr(1, shape.find(')') - 1), ',')) {
    layout.shape.push_back(whole_number(extent));
  }
  return layout;
}

std::string npy_header(const ArrayLayout& layout) {
  std::string shape;
  for (const uint64_t extent : layout.shape) shape += cat(shape.empty() ? "" : ", ", extent);
  std::string text = cat("{'descr': '", layout.type,
                         "', 'fortran_order': ", layout.is_fortran_order ? "True" : "False",
                         ", 'shape': (", shape, layout.shape.size() == 1 ? "," : "", "), }");
  constexpr size_t kAlignment = 64;
  constexpr size_t kPrefix = kNpyMagic.size() + 4;
  text.append(kAlignment - 1 - (kPrefix + text.size()) % kAlignment, ' ').push_back('\n');
  return cat(kNpyMagic, '\1', '\0', static_cast<char>(text.size() % 256),
             static_cast<char>(text.size() / 256), text);
}

}  // namespace wavesim::exec
