#include "traces/trace_builder.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <set>
#include <utility>

#include "asm/program_builder.h"
#include "traces/scanner.h"
#include "traces/workgroups.h"

namespace wavesim::traces {
namespace {

using isa::Class;

constexpr size_t kChunkSteps = 1024;
constexpr int64_t kProgressSteps = 1 << 18;
constexpr uint64_t kBranchBytes = 4;

// Reads "file:line" or "file:line:column".
uint32_t add_source(Program& program, std::string_view text) {
  SourceLine source;
  for (int field = 0; field < 2; ++field) {
    const size_t colon = text.rfind(':');
    Scanner digits(colon != std::string_view::npos ? text.substr(colon + 1) : "");
    const std::optional<uint64_t> number = digits.number();
    if (!number || !digits.rest().empty()) break;
    source.column = std::exchange(source.line, *number);
    text = text.substr(0, colon);
  }
  if (source.line == 0) return isa::kNoIndex;
  source.file = text;
  program.sources.push_back(std::move(source));
  return program.sources.size() - 1;
}

}  // namespace

TraceBuilder::TraceBuilder(std::string file, const TraceOptions& options, Code code)
    : file_(std::move(file)), options_(options), code_(code) {
  if (!options.target) {
    throw InputError(file_, 0,
                     "this trace does not say which GPU it is from; name it with --target");
  }
  target_ = *options.target;
  if (options.wave_size == 32 && !target_.is_rdna())
    throw InputError(file_, 0, cat(target_.name(), " has no wave32 mode"));
  if (options.wave_size != 0) target_.wave_size = options.wave_size;
}

RowId TraceBuilder::add_row(Row row) {
  rows_.push_back({std::move(row)});
  return rows_.size() - 1;
}

size_t TraceBuilder::add_wave() {
  trace_.waves.emplace_back();
  open_.try_emplace(trace_.waves.size() - 1);
  return trace_.waves.size() - 1;
}

void TraceBuilder::add_step(size_t wave, RowId row, int64_t cycles) {
  if (++steps_ > kMaxSteps) {
    throw InputError(file_, 0,
                     cat("the trace is longer than the limit of ", kMaxSteps, " instructions"));
  }
  if (steps_ % kProgressSteps == 0 && options_.progress) options_.progress(steps_);
  OpenWave& open = open_.at(wave);
  if (open.last != isa::kNoIndex &&
      rows_[row].row.address != rows_[open.last].row.address + kBranchBytes) {
    rows_[open.last].jumps_to = row;
  }
  open.last = row;
  rows_[row].executed = true;
  trace_.timed |= cycles > 0;
  ++trace_.waves[wave].steps;
  open.buffer.push_back({row, static_cast<int32_t>(std::clamp<int64_t>(
                                  cycles, 0, std::numeric_limits<int32_t>::max()))});
  if (open.buffer.size() == kChunkSteps) flush(wave, open);
}

void TraceBuilder::flush(size_t wave, OpenWave& open) {
  if (!open.buffer.empty()) trace_.waves[wave].chunks.push_back(trace_.spool.write(open.buffer));
  open.buffer.clear();
}

void TraceBuilder::add_gap(size_t wave, std::string reason) {
  OpenWave& open = open_.at(wave);
  open.has_gap = true;
  gaps_.emplace_back(open.last != isa::kNoIndex ? open.last : 0, std::move(reason));
}

void TraceBuilder::end_wave(size_t wave) {
  OpenWave& open = open_.at(wave);
  flush(wave, open);
  if (open.last != isa::kNoIndex && !open.has_gap) last_rows_.emplace_back(wave, open.last);
  open_.erase(wave);
}

Trace TraceBuilder::finish() && {
  while (!open_.empty()) end_wave(open_.begin()->first);
  if (steps_ == 0)
    throw InputError(file_, 0, "the trace is empty: no wave executes an instruction");
  const std::vector<RowId> order = order_rows();
  trace_.program = build_program(order, Dialect::Reading::as_printed);
  for (isa::Index at = 0; at < order.size(); ++at) {
    if (code_ == Code::logged && row(order[at]).text == "s_nop") trace_.blind_nops.push_back(at);
  }
  find_gaps(order);
  std::erase_if(trace_.waves, [](const TracedWave& wave) { return wave.steps == 0; });
  order_and_group(trace_.waves, options_.workgroup_waves);
  if (code_ == Code::logged) add_other_reading(order);
  return std::move(trace_);
}

void TraceBuilder::add_other_reading(const std::vector<RowId>& order) {
  const auto is_ambiguous = [](const SeenRow& seen) {
    return Dialect::is_ambiguous(seen.row.text);
  };
  if (std::ranges::none_of(rows_, is_ambiguous)) return;
  Trace other = trace_;
  other.program = build_program(order, Dialect::Reading::other);
  trace_.other_reading = std::make_shared<const Trace>(std::move(other));
}

std::vector<RowId> TraceBuilder::order_rows() {
  std::vector<RowId> order(rows_.size());
  std::iota(order.begin(), order.end(), 0);
  if (code_ == Code::logged) {
    std::ranges::stable_sort(order, {}, [this](RowId id) { return rows_[id].row.address; });
  }
  trace_.index_of_row.resize(order.size());
  for (isa::Index at = 0; at < order.size(); ++at) trace_.index_of_row[order[at]] = at;
  return order;
}

// A log leaves out most branches' operands, but shows where they went.
std::string TraceBuilder::logged_text(const SeenRow& seen) const {
  const std::string_view mnemonic = Scanner(seen.row.text).word();
  if (mnemonic != "s_branch" && !mnemonic.starts_with("s_cbranch_")) return seen.row.text;
  const uint64_t next = seen.row.address + kBranchBytes;
  const uint64_t target = seen.jumps_to != isa::kNoIndex ? row(seen.jumps_to).address : next;
  return cat(mnemonic, ' ', static_cast<int16_t>(static_cast<int64_t>(target - next) / 4));
}

Program TraceBuilder::build_program(const std::vector<RowId>& order,
                                    Dialect::Reading reading) const {
  assembly::ProgramBuilder builder(target_, file_, assembly::ProgramBuilder::Malformed::gap);
  Program& program = builder.program();
  Dialect dialect(target_, reading);
  for (const SeenRow& seen : rows_) dialect.observe(seen.row.text);
  for (isa::Index at = 0; at < order.size(); ++at) {
    const SeenRow& seen = rows_[order[at]];
    const bool logged = code_ == Code::logged;
    if (!seen.row.kernel.empty()) program.routines.push_back({seen.row.kernel, at});
    isa::Instruction& instruction = builder.add_instruction(
        {.text = program.keep(logged ? dialect.translate(logged_text(seen)) : seen.row.text),
         .address = seen.row.address,
         .line = seen.row.line,
         .source = add_source(program, seen.row.source)});
    if (instruction.is(Class::branch)) {
      instruction.target =
          seen.jumps_to != isa::kNoIndex ? trace_.index_of_row[seen.jumps_to] : at + 1;
    }
  }
  return std::move(builder).finish();
}

// The path through a fragment, a function or an endless loop has no s_endpgm.
bool TraceBuilder::may_stop_at(isa::Index at) const {
  const isa::Instruction& last = trace_.program.code[at];
  if (code_ != Code::written) return last.is(Class::end);
  return last.is_any({Class::end, Class::jump, Class::branch, Class::rfe}) ||
         at + 1 == trace_.program.routine_of(at).end;
}

// The trace shows where every jump went, and code that no wave ran is of no concern.
void TraceBuilder::find_gaps(const std::vector<RowId>& order) {
  Program& program = trace_.program;
  std::erase_if(program.gaps, [&](const Gap& gap) {
    return !program.code[gap.at].is(Class::unknown) || !rows_[order[gap.at]].executed;
  });
  for (const Gap& gap : program.gaps) {
    if (code_ == Code::logged || !gap.reason.starts_with(cat(target_.chip->name, " has no ")))
      continue;
    throw InputError(file_, program.places[gap.at].line,
                     cat(gap.reason, "; is the trace from another GPU?"));
  }
  for (const auto& [id, reason] : gaps_) program.gaps.push_back({trace_.index_of_row[id], reason});
  std::set<isa::Index> reported;
  for (const auto& [wave, last_row] : last_rows_) {
    const isa::Index at = trace_.index_of_row[last_row];
    if (may_stop_at(at) || !reported.insert(at).second) continue;
    program.gaps.push_back({at, cat("the trace is cut off: wave ", trace_.waves[wave].name,
                                    " stops here, before s_endpgm")});
  }
}

}  // namespace wavesim::traces
