#include "asm/container/bitcode.h"

#include <algorithm>
#include <cstdint>

#include "asm/object/elf.h"
#include "asm/text/lines.h"

namespace wavesim::assembly {

std::string_view leading_bitcode(std::string_view bytes) {
  // The magic, and the start of the identification block.
  if (!bytes.starts_with("BC\xc0\xde\x35\x14")) return {};
  // A file is a row of blocks, each of which starts on a word and states its length in words.
  struct BlockHeader {
    uint32_t start;
    uint32_t words;
  };
  constexpr uint32_t kAbbreviationMask = 3;
  constexpr uint32_t kEnterBlock = 1;
  size_t size = sizeof(uint32_t);
  while (bytes.size() - size >= sizeof(BlockHeader)) {
    const auto block = read_record<BlockHeader>(bytes, size, "a block");
    const uint64_t end = size + sizeof block + sizeof(uint32_t) * block.words;
    if ((block.start & kAbbreviationMask) != kEnterBlock || end > bytes.size()) break;
    size = end;
  }
  return bytes.substr(0, size);
}

// The module's own record of its triple is packed in bits, but its symbol table has it as text.
bool may_hold_gpu_code(std::string_view bitcode) {
  const auto mentions = [bitcode](std::string_view word) { return contains(bitcode, word); };
  constexpr std::string_view kGpuSigns[] = {"amdgcn", "amdhsa", "hip_fatbin", "llvm.offloading"};
  constexpr std::string_view kOtherTriples[] = {"x86_64-",  "i386-",  "i686-",
                                                "aarch64-", "arm64-", "powerpc64",
                                                "riscv64-", "nvptx",  "wasm32-"};
  return std::ranges::any_of(kGpuSigns, mentions) || std::ranges::none_of(kOtherTriples, mentions);
}

}  // namespace wavesim::assembly
