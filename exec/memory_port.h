// Carries out accesses on the memories that one wave reaches.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "exec/access.h"
#include "exec/atomic_operation.h"
#include "exec/memory.h"

namespace wavesim::exec {

// What each lane sends or receives.
struct Payload {
  static constexpr ByteMask kAllUnknown = 0xffff;

  alignas(16) std::array<std::array<uint8_t, 16>, kMaxLanes> bytes;
  std::array<uint16_t, kMaxLanes> unknown;

  template <typename T>
  T get(int lane, unsigned offset = 0) const {
    T value;
    std::memcpy(&value, &bytes[lane][offset], sizeof value);
    return value;
  }
  template <typename T>
  void set(int lane, unsigned offset, T value) {
    std::memcpy(&bytes[lane][offset], &value, sizeof value);
  }
};

// LDS past its end reads as zero and drops writes, as on the hardware. Any other access outside a
// buffer throws MemoryFault.
class MemoryPort {
 public:
  MemoryPort(GlobalMemory& global, Buffer& lds, Buffer& scratch)
      : global_(global), lds_(lds), scratch_(scratch) {}

  // These leave alone what an access does not cover, in the payload too.
  void load(const Access& access, Payload& payload);
  void store(const Access& access, const Payload& payload);

  // The operands are at offsets 0 and 8 of `operands`. Returns whether memory changed.
  bool update(const Access& access, const AtomicOperation& operation, const Payload& operands,
              Payload& old_values);

  // Up to 16 dwords. Compilers widen these, so all but the first may lie past a buffer's end.
  // Returns a bit for each byte that is unknown.
  uint64_t load_scalars(uint64_t address, unsigned bytes, uint8_t* out);

  // Accounts for a store to any address of a space.
  void clobber(Space space);

 private:
  struct Location {
    Buffer* buffer;  // Null past the end of LDS.
    uint64_t offset;
    bool can_trust = true;
  };

  Location locate(const Access& access, int lane, uint64_t address, unsigned count);
  std::optional<Location> common_origin(const Access& access);

  template <typename Visit>
  void for_each_piece(const Access& access, Visit visit);

  GlobalMemory& global_;
  Buffer& lds_;
  Buffer& scratch_;
  const GlobalMemory::Region* recent_ = nullptr;
};

}  // namespace wavesim::exec
