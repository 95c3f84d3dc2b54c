#include "exec/argument.h"

#include <cerrno>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <utility>

#include "exec/element_type.h"
#include "exec/formats.h"
#include "exec/value.h"
#include "support/error.h"
#include "support/read_log.h"
#include "support/write_file.h"

namespace wavesim::exec {
namespace {

constexpr std::string_view kForms =
    "write i32:N, u32:N, i64:N, f32:X, f64:X, hex:BYTES, zeros:SIZE, file:PATH or ?";

std::optional<uint64_t> whole_number(std::string_view digits, int base = 10) {
  if (base == 10 && (digits.starts_with("0x") || digits.starts_with("0X"))) {
    return whole_number(digits.substr(2), 16);
  }
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
  return error == std::errc() && end == digits.end() ? std::optional(value) : std::nullopt;
}

Argument integer(std::string_view text, unsigned width, bool is_signed) {
  const bool is_negative = text.starts_with('-');
  const std::optional<uint64_t> size =
      whole_number(text.substr(is_negative || text.starts_with('+') ? 1 : 0));
  if (!size) throw InputError("this is not a whole number of at most 64 bits");
  // A hexadecimal number may spell the bits of a negative one.
  const bool has_sign_bit = is_signed && text.find_first_of("xX") == std::string_view::npos;
  const uint64_t limit = is_negative ? (is_signed ? low_bits(width - 1) + 1 : 0)
                                     : low_bits(width - (has_sign_bit ? 1 : 0));
  if (*size > limit) throw InputError("the number does not fit its type");
  Argument argument = Argument::of(is_negative ? -*size : *size);
  argument.bytes.resize(width / 8);
  return argument;
}

template <typename Real>
Real real(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  Real value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end()) {
    throw InputError("this is not a number that its type can hold");
  }
  return value;
}

Argument hex_bytes(std::string_view text) {
  Argument argument;
  for (; !text.empty() || argument.bytes.empty(); text.remove_prefix(2)) {
    const std::optional<uint64_t> byte = whole_number(text.substr(0, 2), 16);
    if (!byte || text.size() < 2) throw InputError("write two hexadecimal digits for each byte");
    argument.bytes += static_cast<char>(*byte);
  }
  return argument;
}

// The shape and the type are for --save and --expect.
Argument zero_array(std::string_view shape, const ElementType& type) {
  ArrayLayout layout{cat(type.size == 1 ? '|' : '<', type.npy)};
  for (const std::string_view extent : split(shape, 'x')) {
    const std::optional<uint64_t> count = whole_number(extent);
    if (!count) throw InputError("write the shape and the type as in zeros:128x64:f32");
    layout.shape.push_back(*count);
  }
  return {.buffer = std::make_shared<Buffer>(layout.bytes()), .layout = layout};
}

Argument zeros(std::string_view text) {
  if (const size_t colon = text.find(':'); colon != std::string_view::npos) {
    return zero_array(text.substr(0, colon), element_type(text.substr(colon + 1)));
  }
  const size_t unit = text.empty() ? text.npos : std::string_view("KMG").find(text.back());
  const std::optional<uint64_t> count =
      whole_number(text.substr(0, text.size() - (unit == text.npos ? 0 : 1)));
  if (!count) throw InputError("the size is a number of bytes, and may end in K, M or G");
  const bool is_scaled = unit != text.npos && *count <= kMaxBufferBytes;
  return {.buffer = std::make_shared<Buffer>(is_scaled ? *count << (10 * (unit + 1)) : *count)};
}

Argument typed(std::string_view type, std::string_view value) {
  if (type == "file") return read_buffer(std::string(value));
  if (type == "zeros") return zeros(value);
  if (type == "hex") return hex_bytes(value);
  if (type == "f64") return Argument::of(real<double>(value));
  if (type == "f32") return Argument::of(real<float>(value));
  if (type == "f16" || type == "bf16") {
    return Argument::of<uint16_t>(encode(type == "f16" ? kF16 : kBf16, real<double>(value)));
  }
  for (const unsigned width : {8, 16, 32, 64}) {
    if (type == cat('i', width) || type == cat('u', width)) {
      return integer(value, width, type[0] == 'i');
    }
  }
  throw InputError(std::string(kForms));
}

}  // namespace

Argument read_buffer(const std::string& path) {
  std::error_code error;
  uint64_t size = std::filesystem::file_size(path, error);
  if (error) throw InputError(cat("the file cannot be read: ", error.message()));
  std::ifstream in(path, std::ios::binary);
  if (!in) throw InputError(cat("the file cannot be read: ", std::strerror(errno)));
  ReadLog::note(path);
  std::string magic(kNpyMagic.size(), 0);
  in.read(magic.data(), magic.size());
  Argument argument;
  if (magic == kNpyMagic) {
    argument.layout = read_npy_header(in);
    size -= in.tellg();
    if (size != argument.layout->bytes()) {
      throw InputError(cat("the array's shape takes ", argument.layout->bytes(),
                           " bytes, and the file has ", size));
    }
  } else if (lowercase(path).ends_with(".npy")) {
    throw InputError("the file is not in the .npy format");
  } else if (lowercase(path).ends_with(".npz")) {
    throw InputError("this is an archive of arrays; save one array with numpy.save");
  } else {
    in.clear();
    in.seekg(0);
  }
  argument.buffer = std::make_shared<Buffer>(size);
  if (!in.read(reinterpret_cast<char*>(argument.buffer->data()), size)) {
    throw InputError("the file cannot be read to its end");
  }
  return argument;
}

Argument parse_argument(std::string_view text) {
  if (text == "?") return {};
  try {
    const size_t colon = text.find(':');
    if (colon == std::string_view::npos) throw InputError(std::string(kForms));
    return typed(text.substr(0, colon), text.substr(colon + 1));
  } catch (const InputError& error) {
    throw InputError(cat("argument '", text, "': ", error.what()));
  }
}

std::optional<uint64_t> save_buffer(const Argument& argument, const std::string& path) {
  if (argument.buffer == nullptr) throw InputError(path, 0, "the argument is not a buffer");
  const Buffer& buffer = *argument.buffer;
  if (const std::optional<uint64_t> offset = buffer.first_unknown()) return offset;
  const std::string_view bytes(reinterpret_cast<const char*>(buffer.data()), buffer.size());
  if (lowercase(path).ends_with(".npy")) {
    write_file(
        path,
        cat(npy_header(argument.layout.value_or(ArrayLayout{.shape = {buffer.size()}})), bytes));
  } else {
    write_file(path, bytes);
  }
  return std::nullopt;
}

}  // namespace wavesim::exec
