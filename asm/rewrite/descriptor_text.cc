#include "asm/rewrite/descriptor_text.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "asm/text/directives.h"
#include "asm/text/lines.h"
#include "asm/tool.h"
#include "support/text.h"

namespace wavesim::assembly {
namespace {

// From LLVM's AMDGPU user guide.
constexpr size_t kEntryOffset = 16;
constexpr size_t kEntryBytes = 8;
constexpr size_t kResources2Offset = 52;

// The offset to the code is the linker's to set, so it is left out.
std::map<std::string, std::string> descriptors_in(const CodeObject& object) {
  std::map<std::string, std::string> descriptors;
  for (const Elf::Symbol& symbol : object.elf().symbols()) {
    if (!symbol.name.ends_with(".kd")) continue;
    std::string bytes(CodeObject::descriptor_of(symbol));
    descriptors.emplace(symbol.name, bytes.replace(kEntryOffset, kEntryBytes, kEntryBytes, '\0'));
  }
  return descriptors;
}

std::string as_words(std::string_view symbol, std::string_view bytes) {
  const std::string name = as_symbol(symbol);
  std::string text = cat("\t.globl ", name, "\n\t.protected ", name, "\n\t.type ", name,
                         ",@object\n\t.size ", name, ", ", bytes.size(), '\n', name, ":\n");
  for (size_t at = 0; at < bytes.size(); at += at == kEntryOffset ? kEntryBytes : 4) {
    text +=
        at == kEntryOffset
            ? cat("\t.quad ", as_symbol(symbol.substr(0, symbol.size() - 3)), "@rel64-", name, '\n')
            : cat("\t.long ", hexadecimal(read_record<uint32_t>(bytes, at, symbol)), '\n');
  }
  return text;
}

// The disassembler counts VCC, the XNACK mask and flat scratch as ordinary SGPRs, which can make
// more than an assembler allows. Left to its defaults, the assembler reserves all three itself.
std::string mended_line(std::string_view line) {
  constexpr int64_t kReservedSgprs = 6;
  constexpr int64_t kMaxSgprs = 102;
  std::string_view value = line;
  const std::string_view field = take_word(value);
  if (field.starts_with(".amdhsa_reserve_") || field == ".amdhsa_user_sgpr_count") return "";
  if (field != ".amdhsa_next_free_sgpr") return cat('\t', line, '\n');
  const int64_t own = integer_argument(value, 0).value_or(0) - kReservedSgprs;
  return cat('\t', field, ' ', std::clamp<int64_t>(own, 0, kMaxSgprs), '\n');
}

std::string disassemble(const std::map<std::string, std::string>& descriptors, const Input& input) {
  // Other data must not be taken for code, and a command line may be only so long.
  constexpr size_t kBytesPerRun = 1 << 19;
  std::string listing;
  for (auto next = descriptors.begin(); next != descriptors.end();) {
    std::vector<std::string> arguments = disassembler_arguments(input.program.target);
    for (size_t bytes = 0; next != descriptors.end() && bytes < kBytesPerRun; ++next) {
      bytes += arguments.emplace_back("--disassemble-symbols=" + next->first).size();
    }
    arguments.insert(arguments.end(), {"--disassemble-all", "--section=.rodata"});
    listing +=
        Tools(input.name(), input.options).run("llvm-objdump", arguments, *input.object).output;
  }
  return listing;
}

std::map<std::string, std::string> as_blocks(const std::map<std::string, std::string>& descriptors,
                                             const Input& input) {
  std::map<std::string, std::string> blocks;
  std::string symbol;
  std::string block;
  const std::string listing = disassemble(descriptors, input);
  for (const std::string_view line : split(listing, '\n')) {
    if (line.starts_with(".amdhsa_kernel ")) {
      symbol = cat(line.substr(line.find(' ') + 1), ".kd");
      block.clear();
    }
    if (line == ".end_amdhsa_kernel" && descriptors.contains(symbol)) {
      // The disassembler leaves this out, though it may be more than the enabled SGPRs add up to.
      const auto resources =
          read_record<uint32_t>(descriptors.at(symbol), kResources2Offset, symbol);
      blocks[symbol] =
          cat(block, "\t.amdhsa_user_sgpr_count ", (resources >> 1U) & 31U, "\n\t", line, '\n');
    }
    block += mended_line(line);
  }
  return blocks;
}

}  // namespace

std::map<std::string, std::string> descriptor_texts(const CodeObject& object, const Input& input,
                                                    const std::string& heading) {
  const std::map<std::string, std::string> wanted = descriptors_in(object);
  if (wanted.empty()) return {};
  std::map<std::string, std::string> texts = as_blocks(wanted, input);

  std::string trial = heading.substr(heading.find('\n')) + "\t.rodata\n";
  for (const auto& [symbol, block] : texts) trial += block;
  isa::Target target = object.target();
  target.wave_size = input.program.target.wave_size;
  std::vector<std::string> arguments = assembler_arguments(target);
  arguments.insert(arguments.end(), {"-filetype=obj", "-o", "-"});
  const ToolRun run = Tools(input.name(), input.options).run("llvm-mc", arguments, trial);
  std::map<std::string, std::string> assembled;
  if (run.succeeded) assembled = descriptors_in(CodeObject(run.output));
  for (const auto& [symbol, bytes] : wanted) {
    if (assembled[symbol] != bytes) texts[symbol] = as_words(symbol, bytes);
  }
  return texts;
}

}  // namespace wavesim::assembly
