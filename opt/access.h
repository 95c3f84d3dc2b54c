// A plain load or store, taken apart.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "isa/instruction.h"
#include "isa/target.h"
#include "opt/value.h"

namespace wavesim::opt {

enum class Path : uint8_t {
  lds,
  scalar,
  scalar_buffer,
  global,
  buffer,
  typed_buffer,
  image,
};

// What a mnemonic says about an access.
struct Shape {
  Path path = Path::lds;
  bool stores = false;
  int bytes = 0;   // Of one element; 0 for an image.
  int stride = 0;  // Of read2 and write2: the bytes in one step of their offsets.

  bool operator==(const Shape&) const = default;
};

// The closed list of memory opcodes whose meaning the optimizer knows.
class AccessCatalog {
 public:
  explicit AccessCatalog(const isa::Target& target);

  std::optional<Shape> shape_of(isa::Opcode opcode) const;
  std::optional<isa::Opcode> opcode_of(const Shape& shape) const;

 private:
  std::vector<std::pair<isa::Opcode, Shape>> entries_;
};

struct Access {
  isa::Opcode opcode = isa::kNoOpcode;
  Shape shape;
  Value data;
  Value second_data;    // Of write2.
  Value address;        // VGPRs.
  Value base;           // A scalar address or a descriptor.
  Value scalar_offset;  // `soffset`
  int64_t offset = 0;   // In bytes.
  int64_t second_offset = 0;
  uint32_t channels = 0;    // `dmask`
  std::string coordinates;  // Of an image. They may be a list.
  std::string format;
  std::string addressing;  // " idxen offen"
  std::string policy;      // " glc slc"

  // Those of the values above that it reads.
  std::vector<Value*> sources();
};

// None unless the opcode is in the catalog and every operand and modifier is understood.
std::optional<Access> read_access(const isa::Instruction& instruction, const AccessCatalog& catalog,
                                  const isa::Target& target);

bool offsets_fit(const Access& access, const isa::Target& target);
std::string spell(const Access& access, const isa::Target& target);

}  // namespace wavesim::opt
