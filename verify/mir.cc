#include "verify/mir.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "support/error.h"
#include "support/text.h"

namespace wavesim::verify {
namespace {

using isa::Class;

constexpr size_t kNowhere = std::string_view::npos;

// The text after the first `open` and before the next `close`; empty if there is none.
std::string_view between(std::string_view text, std::string_view open, std::string_view close) {
  const size_t at = text.find(open);
  if (at == kNowhere) return {};
  text.remove_prefix(at + open.size());
  return text.substr(0, text.find_first_of(close));
}

// "V_ADD_F32_e32_gfx6_gfx7" is one chip's encoding of "V_ADD_F32_e32".
std::string without_chip(std::string_view name) {
  size_t end = name.size();
  for (const std::string_view suffix : {"_gfx", "_vi", "_ci", "_si"}) {
    end = std::min(end, name.find(suffix));
  }
  return std::string(name.substr(0, end));
}

std::vector<std::string> names_to_try(std::string_view opcode, const isa::Instruction& instruction,
                                      const isa::Target& target) {
  static constexpr std::array<std::array<std::string_view, 2>, 6> kMirNames = {{
      {"LOAD_B32", "LOAD_DWORD"},
      {"LOAD_B64", "LOAD_DWORDX2"},
      {"V_ADD_CO_CI", "V_ADDC"},
      {"V_ADDC_CO", "V_ADDC"},
      {"LANE_B32_e64", "LANE_B32"},
      {"V_LSHLREV_B64_e32", "V_LSHLREV_B64_pseudo_e32"},
  }};
  std::string name = without_chip(opcode);
  for (const auto& [in_assembler, in_mir] : kMirNames) {
    const size_t at = name.find(in_assembler);
    if (at != kNowhere) name.replace(at, in_assembler.size(), in_mir);
  }
  if (instruction.is(Class::image)) return {std::string(opcode)};
  if (const size_t tie = name.find("twoaddr"); tie != kNowhere) {
    return {name, std::string(name).replace(tie, 3, "three")};
  }
  if (instruction.is(Class::mfma) && opcode.ends_with("_vcd"))
    return {name + "_e64", name + "_vgprcd_e64"};
  if (instruction.is(Class::cmpx) && target.is_rdna()) {
    return {name.insert(name.rfind('_'), "_nosdst")};
  }
  if (instruction.is(Class::ds) && target.family() >= isa::Family::gfx900) {
    return {name, name + "_gfx9"};
  }
  if (instruction.size == 8 && instruction.encoding == isa::Encoding::e64 &&
      !name.ends_with("_e64")) {
    return {name, name + "_e64"};
  }
  return {name + "_e64", name};
}

// The short encodings spell out VCC, but have no field for it.
bool is_implied(const isa::Instruction& instruction, const isa::Operand& operand) {
  return operand.implicit ||
         (instruction.encoding == isa::Encoding::e32 && operand.file() == isa::RegisterFile::vcc &&
          (operand.is_write() || operand.role == isa::Role::mask));
}

std::string implied_operands(const isa::Instruction& instruction) {
  std::string text = instruction.is(Class::setreg) ? ", implicit-def $mode" : "";
  if (instruction.is_any({Class::valu, Class::setreg, Class::getreg})) text += ", implicit $mode";
  for (const isa::Operand& operand : instruction.operands()) {
    if (!is_implied(instruction, operand)) continue;
    const std::string name =
        operand.first == isa::reg::kFlatScratch ? "flat_scr" : isa::name_of(operand.range());
    text += cat(operand.is_write() ? ", implicit-def $" : ", implicit $", name);
  }
  return text;
}

std::string operand_of(std::string_view listed, const isa::Instruction& instruction) {
  if (listed.starts_with("Reg:")) return cat('$', lowercase(without_chip(listed.substr(4))));
  // llc wants the field that names the register of s_setreg as a signed number.
  if (instruction.is(Class::setreg) && !listed.ends_with(cat(':', instruction.constant)))
    return cat(static_cast<int16_t>(instruction.immediate));
  return std::string(listed.substr(listed.find(':') + 1));
}

// Where the assembler's operands are not those of the machine IR.
void adapt(std::vector<std::string>& operands, const isa::Instruction& instruction,
           const isa::Target& target) {
  const bool has_one_more = (instruction.is(Class::dpp) && target.is_rdna()) ||
                            instruction.classes.has_all({Class::buffer, Class::atomic});
  if (has_one_more) operands.pop_back();
  if (instruction.is(Class::vmem) && !instruction.operand(isa::Role::old).empty()) {
    operands.back() = operands.front();
  }
}

}  // namespace

MirTranslator::MirTranslator(const Lines& lines, const isa::Target& target,
                             const assembly::Tools& tools)
    : target_(target), tools_(tools) {
  parse(lines);
  std::vector<Opcode*> opcodes;
  opcodes.reserve(opcodes_.size());
  for (auto& [name, opcode] : opcodes_) opcodes.push_back(&opcode);
  settle(opcodes);
}

void MirTranslator::parse(const Lines& lines) {
  std::string text;
  for (const Line* line : lines) text += cat("line", text.size(), ":\n", line->text, '\n');
  std::vector<std::string> arguments = assembly::assembler_arguments(target_);
  arguments.emplace_back("-show-inst");
  // A line that this release refuses is left out, as if llc had refused it.
  const std::string listing = tools_.run("llvm-mc", arguments, text).output;

  size_t seen = 0;
  for (const std::string_view row : split(listing, '\n')) {
    if (row.starts_with("line")) ++seen;
    if (seen == 0 || seen > lines.size()) continue;
    const Line* line = lines[seen - 1];
    if (const std::string_view numbered = between(row, "<MCInst #", ">"); !numbered.empty()) {
      const std::string name(numbered.substr(numbered.find(' ') + 1));
      // A line that is two instructions, as a scaled MFMA is, has no one opcode.
      const bool is_second = parsed_.contains(line);
      parsed_[line] = {is_second ? "" : name};
      if (is_second) continue;
      opcodes_.try_emplace(name, line, names_to_try(name, line->instruction, target_),
                           implied_operands(line->instruction));
    } else if (const std::string_view operand = between(row, "<MCOperand ", ">");
               !operand.empty()) {
      parsed_[line].operands.push_back(operand_of(operand, line->instruction));
    }
  }
  for (auto& [line, parsed] : parsed_) {
    if (!parsed.operands.empty()) adapt(parsed.operands, line->instruction, target_);
  }
}

// llc stops at its first complaint, so each run corrects one opcode.
void MirTranslator::settle(std::span<Opcode*> opcodes) {
  for (;;) {
    std::string text;
    std::vector<Opcode*> by_row;
    for (Opcode* opcode : opcodes) {
      text += function(cat('f', text.size()), {opcode->example}).value_or("");
      by_row.resize(std::ranges::count(text, '\n'), opcode);
    }
    if (text.empty()) return;
    try {
      const assembly::ToolRun run = run_hazard_passes(text);
      if (run.succeeded) return;
      correct(run, by_row);
    } catch (const InputError&) {
      // Its verifier aborts, and leaves it open at which function.
      if (opcodes.size() == 1) {
        opcodes.front()->names.pop_back();
        continue;
      }
      settle(opcodes.first(opcodes.size() / 2));
      opcodes = opcodes.subspan(opcodes.size() / 2);
    }
  }
}

void MirTranslator::correct(const assembly::ToolRun& run, const std::vector<Opcode*>& by_row) {
  const std::string_view number = between(run.errors, "<stdin>:", ":");
  size_t row = 0;
  std::from_chars(number.data(), number.data() + number.size(), row);
  if (row == 0 || row > by_row.size()) throw InputError(run.first_error());

  Opcode& opcode = *by_row[row - 1];
  const std::string_view missing = between(run.errors, "missing implicit register operand '", "'");
  if (!missing.empty() && !opcode.implied.ends_with(missing)) {
    opcode.implied += cat(", ", missing);
  } else {
    opcode.names.pop_back();
  }
}

const std::string& MirTranslator::opcode_of(const Line& line) const {
  return opcodes_.at(parsed_.at(&line).opcode).names.back();
}

std::string MirTranslator::spell(const Line& line, int next_block) const {
  const Parsed& parsed = parsed_.at(&line);
  const Opcode& opcode = opcodes_.at(parsed.opcode);
  auto results =
      std::ranges::count_if(line.instruction.operands(), [&](const isa::Operand& operand) {
        return operand.is_write() && !is_implied(line.instruction, operand);
      });
  std::string operands;
  for (const std::string& operand : parsed.operands) {
    operands += cat(", ", results-- > 0 && operand.starts_with('$') ? "def " : "", operand);
  }
  if (line.instruction.is(Class::branch)) operands = cat(", %bb.", next_block);
  const std::string all = operands + opcode.implied;
  return cat(opcode.names.back(), all.empty() ? all : all.substr(1),
             line.instruction.is(Class::image) ? " :: (load (s32))" : "");
}

std::optional<std::string> MirTranslator::function(std::string_view name,
                                                   const Lines& lines) const {
  std::string text = cat("---\nname: ", name, "\nbody: |\n  bb.0:\n");
  int blocks = 1;
  for (const Line* line : lines) {
    const auto parsed = parsed_.find(line);
    const auto opcode =
        parsed == parsed_.end() ? opcodes_.end() : opcodes_.find(parsed->second.opcode);
    if (opcode == opcodes_.end() || opcode->second.names.empty()) return std::nullopt;
    text += cat("    ", spell(*line, blocks), '\n');
    if (line->instruction.is(Class::branch)) text += cat("  bb.", blocks++, ":\n");
  }
  return text + "...\n";
}

assembly::ToolRun MirTranslator::run_hazard_passes(std::string_view functions, bool expert) const {
  const std::string xnack = !target_.chip->has_xnack ? ""
                            : target_.may_replay()   ? ",+xnack"
                                                     : ",-xnack";
  std::vector<std::string> arguments = {"-mtriple=amdgcn-amd-amdpal",
                                        cat("-mcpu=", target_.chip->llvm_name()),
                                        cat("-mattr=+wavefrontsize", target_.wave_size, xnack),
                                        "-x=mir",
                                        cat("-run-pass=", expert ? "si-insert-waitcnts," : "",
                                            "post-RA-hazard-rec,amdgpu-wait-sgpr-hazards"),
                                        "--disable-symbolication",
                                        "-simplify-mir",
                                        "-o=-"};
  return tools_.run("llc", std::move(arguments), functions);
}

}  // namespace wavesim::verify
