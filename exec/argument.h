// The value that a launch gives to a kernel argument.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "exec/memory.h"
#include "exec/npy.h"

namespace wavesim::exec {

// Bytes that are passed by value, or a buffer that is passed by address, or neither: unknown.
struct Argument {
  std::string bytes;
  std::shared_ptr<Buffer> buffer;
  bool is_writable = true;
  std::optional<ArrayLayout> layout;  // Of a buffer that came from a .npy file.

  template <typename Number>
  static Argument of(Number value) {
    return {std::string(reinterpret_cast<const char*>(&value), sizeof value)};
  }

  // The caller's own memory, with no copy. It must outlive the launch.
  template <typename Element>
  static Argument borrowing(std::span<Element> elements) {
    auto* data = const_cast<uint8_t*>(reinterpret_cast<const uint8_t*>(elements.data()));
    return {.buffer = std::make_shared<Buffer>(std::span(data, elements.size_bytes())),
            .is_writable = !std::is_const_v<Element>};
  }

  bool is_unknown() const { return bytes.empty() && buffer == nullptr; }
  size_t size() const { return buffer != nullptr ? sizeof(uint64_t) : bytes.size(); }
};

// Reads "i32:N" and the other integer types from i8 to u64, "f16:X", "bf16:X", "f32:X", "f64:X",
// "hex:BYTES", "zeros:SIZE", "zeros:ROWSxCOLUMNS:TYPE", "file:PATH" or "?". Throws InputError.
Argument parse_argument(std::string_view text);

// From a raw or a .npy file. Throws InputError, which names no file.
Argument read_buffer(const std::string& path);

// Writes a buffer: as .npy if the name ends so, else raw. If a byte is unknown, this writes nothing
// and returns the offset of the first. Throws InputError, as it does for a file that was read.
[[nodiscard]] std::optional<uint64_t> save_buffer(const Argument& argument,
                                                  const std::string& path);

}  // namespace wavesim::exec
