#include "asm/text/dialect.h"

#include "asm/text/annotations.h"
#include "asm/text/directives.h"
#include "asm/text/lines.h"
#include "asm/text/listing_lines.h"
#include "asm/text/stated_target.h"
#include "support/text.h"

namespace wavesim::assembly {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

bool looks_like_instruction(std::string_view statement) {
  const std::string word = lowercase(take_word(statement));
  const size_t underscore = word.find('_');
  if (statement.starts_with('=') || statement.starts_with('(')) return false;
  if (underscore == kNowhere) return false;
  return is_one_of(word.substr(0, underscore),
                   "s v ds buffer tbuffer flat global scratch image lds");
}

}  // namespace

Dialect dialect_of(std::string_view text) {
  constexpr uint32_t kOpeningLines = 40;
  LineReader lines(text);
  uint32_t seen = 0;
  bool has_instruction = false;
  for (Line line; seen < kOpeningLines && lines.next(line); seen += line.code.empty() ? 0 : 1) {
    std::string_view code = line.code;
    if (contains(code, "file format elf64-amdgpu") || parse_symbol_heading(code) ||
        (seen == 0 && line.comment.starts_with("// llvm-mc -triple"))) {
      return Dialect::objdump;
    }
    if (seen == 0 && code == "BB0:") return Dialect::radv;
    if (code == "disasm:") break;
    has_instruction |= looks_like_instruction(code);
    if (is_one_of(take_word(code), ".amd .amdcl2 .rocm .gallium .rawcode .gpu") ||
        leading_address(line.whole)) {
      return Dialect::clrx;
    }
  }
  if (has_instruction) return Dialect::source;
  bool is_dump = false;
  for_lines_with(text, "disasm:", [&](std::string_view line) { is_dump |= line == "disasm:"; });
  // A label of that name would not come after a heading such as "Compute Shader".
  return is_dump && (contains(text, "Shader") || contains(text, "BB0")) ? Dialect::radv
                                                                        : Dialect::source;
}

void require_code(std::string_view text, Dialect dialect, const std::string& name,
                  const LoadOptions& options) {
  if (dialect != Dialect::source) return;
  LineReader lines(text);
  bool has_directives = false;
  uint32_t first_line = 0;
  for (Line line; lines.next(line);) {
    std::string_view statement = without_labels(line.code);
    if (looks_like_instruction(statement)) return;
    const std::string_view word = take_word(statement);
    if (word == ".include" || (!word.empty() && isa::find_opcode(word))) return;
    const Directive directive = classify_directive(word);
    if (Declarations unused; directive == Directive::block) read_block(lines, word, {}, unused);
    has_directives |= directive == Directive::data || directive == Directive::expands ||
                      directive == Directive::fill;
    if (first_line == 0 && !word.empty() && word[0] != '.') first_line = line.number;
  }
  // Raw words could be any processor's.
  if (has_directives && (options.target || names_target(text))) return;
  if (trim(text).starts_with('{') && contains(text, "\"code\"")) {
    throw NoCode(name, 0,
                 "this looks like a profiler's code.json; give its folder to `wavesim run`");
  }
  if (contains(text, "wavesim-trace "))
    throw NoCode(name, 0, "this is a trace; give it to `wavesim run`");
  if (trim(text).empty()) throw NoCode(name, 0, "the file is empty");
  throw NoCode(name, first_line,
               has_directives ? "no AMD GPU instruction found; raw words need a --target"
                              : "no AMD GPU instruction found in this file");
}

}  // namespace wavesim::assembly
