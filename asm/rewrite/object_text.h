// The parts of a code object other than its instructions, as assembly.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "asm/input.h"
#include "asm/object/code_object.h"

namespace wavesim::assembly {

// The label of the data at an address.
std::string data_label(uint64_t address);

class ObjectText {
 public:
  // `input` is a code object, and must outlive this. `labelled` are the addresses of the data that
  // its code names. Throws InputError if assembly could not stand for the object.
  ObjectText(const Input& input, std::set<uint64_t> labelled);

  // The target id and the version.
  std::string heading() const;

  // What the code section holds from one address up to another, or up to its own end.
  std::string bytes_among_code(uint64_t first, uint64_t end) const;

  // The other sections, with the kernel descriptors, and the metadata.
  std::string data() const;

 private:
  [[noreturn]] void refuse(std::string_view reason) const;
  std::string bytes_of(const Elf::Section& section, uint64_t first, uint64_t end) const;
  std::string section_text(const Elf::Section& section,
                           const std::map<std::string, std::string>& descriptors) const;

  const Input& input_;
  CodeObject object_;
  std::set<uint64_t> labelled_;
};

}  // namespace wavesim::assembly
