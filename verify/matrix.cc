#include "verify/matrix.h"

#include <algorithm>
#include <array>
#include <set>
#include <tuple>

#include "isa/text.h"

namespace wavesim::verify {
namespace {

using isa::Class;

// Some hazards take three instructions or more. A setting puts the others around a pair, in the
// notation of specimens.inc; `lead` shares its scalar registers with the pair.
struct Setting {
  std::string_view name;
  std::string_view targets = "all";
  std::string_view lead;
  std::string_view between;
  isa::Entry entry = isa::Entry::kernel;
  bool basic_only = true;
};

constexpr auto kSettings = std::to_array<Setting>({
    {.basic_only = false},
    {.name = "after a mask read", .lead = "v_cndmask_b32_e64 v4, v5, v6, {mask}"},
    {.name = "after a VCC read", .lead = "v_cndmask_b32_e32 v4, v5, v6, {vcc}"},
    {.name = "after a change of EXEC", .lead = "v_mov_b32 v0, 0; s_mov_{b} {exec}, -1"},
    {.name = "across a branch", .between = "s_cbranch_scc1 0"},
    {.name = "across s_getpc", .between = "s_getpc_b64 s[4:5]"},
    {.name = "across an AGPR move",
     .targets = "gfx908..gfx950",
     .between = "v_accvgpr_read_b32 v4, a4"},
    {.name = "across an f64 MFMA",
     .targets = "gfx90a..gfx950",
     .between = "v_mfma_f64_4x4x4f64 v[4:5], v[6:7], v[6:7], v[4:5]"},
    {.name = "in a function", .entry = isa::Entry::function},
    {.name = "in expert mode", .targets = "gfx12", .lead = kExpertModeOn, .basic_only = false},
});

constexpr isa::Scope kSpacing = {.counters = false};
constexpr isa::Scope kCounters = {.spacing = false};

class Survey {
 public:
  Survey(Bench& bench, Gaps& gaps, const hazards::Rulebook& rulebook, const sim::Machine& machine,
         isa::Scope scope)
      : bench_(bench),
        gaps_(gaps),
        rulebook_(rulebook),
        machine_(machine),
        explorer_(machine),
        scope_(scope) {}

  std::vector<Cell> run(const std::vector<Specimen>& specimens) {
    std::vector<const Specimen*> sound;
    for (const Specimen& specimen : specimens) {
      if (is_sound_alone(specimen)) sound.push_back(&specimen);
    }
    for (const Setting& setting : kSettings) {
      if (bench_.target().is_in(isa::parse_chip_set(setting.targets))) survey(setting, sound);
    }
    return std::move(cells_);
  }

 private:
  // An instruction that is at fault by itself would show in every pair that holds it.
  bool is_sound_alone(const Specimen& specimen) {
    Cell cell{.consumer = &specimen};
    cell.probe = {.head = {bench_.line("s_nop 0")},
                  .consumer = line_of(specimen, packed(specimen, kConsumerOrigin)),
                  .gap = &gaps_.wait_states(),
                  .scope = scope_};
    examine(cell);
    cells_.push_back(cell);
    return cell.is_idle();
  }

  void survey(const Setting& setting, const std::vector<const Specimen*>& specimens) {
    lead_ = lines_of(setting.lead);
    between_ = lines_of(setting.between);
    for (const Specimen* producer : specimens) {
      if (setting.basic_only && !producer->is_basic) continue;
      if (producer->decoded.is_any({Class::end, Class::jump, Class::rfe})) continue;
      for (const Specimen* consumer : specimens) {
        if (setting.basic_only && !consumer->is_basic) continue;
        survey_pair({.producer = producer,
                     .consumer = consumer,
                     .setting = setting.name,
                     .probe = {.gap = &gaps_.wait_states(), .entry = setting.entry}});
      }
    }
  }

  void survey_pair(const Cell& pair) {
    const Binding first = packed(*pair.producer, kProducerOrigin);
    const Binding second = packed(*pair.consumer, kConsumerOrigin);
    survey_binding(pair, first, second);
    for (size_t i = 0; i < first.size(); ++i) {
      for (size_t j = 0; j < second.size(); ++j) {
        const Blank& earlier = pair.producer->blanks[i];
        const Blank& later = pair.consumer->blanks[j];
        if (earlier.file != later.file || (!earlier.writes && !later.writes)) continue;
        const int shared =
            earlier.file == isa::RegisterFile::sgpr ? kSharedOrigin.scalar : kSharedOrigin.vector;
        Cell cell = pair;
        cell.producer_role = earlier.writes ? isa::Role::dst : earlier.role;
        cell.consumer_role = later.role;
        cell.relation = earlier.width == later.width ? Relation::exact : Relation::partial;
        survey_binding(cell, rebound(first, i, shared), rebound(second, j, shared));
        if (cell.relation == Relation::exact && later.alignment() < later.width) {
          cell.relation = Relation::partial;
          survey_binding(cell, rebound(first, i, shared),
                         rebound(second, j, shared + later.alignment()));
        }
      }
    }
  }

  void survey_binding(Cell cell, const Binding& first, const Binding& second) {
    cell.probe.head = lead_;
    cell.probe.producer = lead_.size();
    cell.probe.head.push_back(line_of(*cell.producer, first));
    cell.probe.head.insert(cell.probe.head.end(), between_.begin(), between_.end());
    cell.probe.consumer = line_of(*cell.consumer, second);

    // A missing counter wait would hide a missing wait state, so each has a cell of its own.
    for (const isa::Scope scope : {kSpacing, kCounters}) {
      if (!(scope.spacing ? scope_.spacing : scope_.counters)) continue;
      cell.probe.scope = scope;
      examine(cell);
      const bool is_plain = cell.setting.empty() && (scope.spacing || !scope_.spacing);
      if (!is_plain && cell.is_idle()) continue;
      cells_.push_back(cell);
      if (cell.table.without_findings == kNever || cell.simulator.without_findings == kNever) {
        try_remedies(cell);
      }
    }
  }

  // What ends a hazard does not depend on its consumer, so one consumer stands for the others.
  void try_remedies(const Cell& hazard) {
    if (!tried_.emplace(hazard.producer, hazard.table.rules, hazard.simulator.rules).second) return;
    const auto try_gaps = [&](const std::vector<Gap>& gaps) {
      for (const Gap& gap : gaps) {
        Cell& cell = cells_.emplace_back(hazard);
        cell.probe.gap = &gap;
        examine(cell);
      }
    };
    try_gaps(gaps_.remedies());
    std::set<isa::Counter> counters(hazard.table.counters.begin(), hazard.table.counters.end());
    counters.insert(hazard.simulator.counters.begin(), hazard.simulator.counters.end());
    for (const isa::Counter counter : counters) try_gaps(gaps_.counts(*hazard.producer, counter));
  }

  void examine(Cell& cell) {
    cell.table = ask_table(bench_, cell.probe, rulebook_);
    cell.simulator = ask_simulator(bench_, cell.probe, explorer_);
    cell.calibrated = std::ranges::any_of(cell.simulator.rules, [&](const std::string& rule) {
      return sim::is_calibrated(machine_, rule);
    });
  }

  Lines lines_of(std::string_view patterns) {
    Lines lines;
    for (const std::string_view pattern : isa::split(patterns, ';')) {
      const Specimen specimen = make_specimen("", pattern, bench_.target());
      lines.push_back(line_of(specimen, packed(specimen, kSharedOrigin)));
    }
    return lines;
  }

  const Line* line_of(const Specimen& specimen, const Binding& binding) {
    return bench_.line(specimen.text(binding));
  }
  static Binding packed(const Specimen& specimen, Origin origin) {
    return specimen.pack(origin.vector, origin.scalar);
  }
  static Binding rebound(Binding binding, size_t blank, int number) {
    binding[blank] = number;
    return binding;
  }

  using Rules = std::vector<std::string>;

  Bench& bench_;
  Gaps& gaps_;
  const hazards::Rulebook& rulebook_;
  const sim::Machine& machine_;
  sim::Explorer explorer_;
  isa::Scope scope_;
  Lines lead_;
  Lines between_;
  std::set<std::tuple<const Specimen*, Rules, Rules>> tried_;
  std::vector<Cell> cells_;
};

}  // namespace

std::string_view name_of(Relation relation) {
  static constexpr std::array kNames = {"none", "partial", "exact"};
  return kNames[static_cast<size_t>(relation)];
}

std::string_view name_of(Verdict verdict) {
  static constexpr std::array kNames = {"agree", "wasteful", "unsafe"};
  return kNames[static_cast<size_t>(verdict)];
}

Verdict Cell::judge(int width) const {
  if (width < simulator.without_errors) return Verdict::unsafe;
  return width > simulator.without_findings ? Verdict::wasteful : Verdict::agree;
}

int Cell::telling_width() const {
  if (verdict() != Verdict::agree) {
    return std::min(table.without_findings, simulator.without_findings);
  }
  const int asked = simulator.without_findings;
  return asked == kNever ? 0 : std::max(asked - 1, 0);
}

Matrix::Matrix(const isa::Target& target, const hazards::Rulebook& rulebook,
               const sim::Machine& machine, isa::Scope scope)
    : bench_(target),
      specimens_(specimens_of(target)),
      gaps_(bench_, specimens_),
      cells_(Survey(bench_, gaps_, rulebook, machine, scope).run(specimens_)) {}

int64_t Matrix::count(Verdict verdict) const {
  return std::ranges::count(cells_, verdict, &Cell::verdict);
}

}  // namespace wavesim::verify
