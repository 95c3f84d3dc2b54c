#include "verify/mutator.h"

#include <algorithm>
#include <array>
#include <optional>
#include <unordered_set>

#include "isa/classify.h"
#include "isa/selector.h"
#include "support/text.h"

namespace wavesim::verify {
namespace {

using isa::Class;
using RowSet = MutationSubject::RowSet;
using Engine = MutationSubject::Engine;
using Needs = std::vector<isa::Selector>;

// The classes that a chip's instructions can have. It errs towards too many, so that a row which no
// probe reaches is never excused for that alone.
class Repertoire {
 public:
  Repertoire(const isa::Target& target, const std::vector<Prototype>& prototypes) {
    for (int i = 0; i < static_cast<int>(Class::count); ++i) by_use_.add(static_cast<Class>(i));
    by_use_.remove(Class::wave64);
    if (target.wave_size == 64) mode_.add(Class::wave64);

    for (const Prototype& prototype : prototypes) kinds_.insert(prototype.decoded.classes);
    for (size_t opcode = 0; opcode < isa::opcode_count(); ++opcode) add(opcode, target);
  }

  bool has(const isa::Selector& selector) const {
    return std::ranges::any_of(kinds_, [&](isa::Classes classes) {
      return selector.admits(classes |= mode_) || selector.admits(classes |= by_use_);
    });
  }

 private:
  void add(isa::Opcode opcode, const isa::Target& target) {
    const isa::Classes of_opcode = isa::classify_opcode(opcode, target).classes;
    for (const isa::Form& form : isa::forms_of(opcode)) {
      isa::Classes classes = isa::classify_encoding(form.encoding);
      classes |= of_opcode;
      if (target.is_in(form.chips)) kinds_.insert(classes);
      for (int i = 0; i < static_cast<int>(Class::count); ++i) {
        if (classes.has(static_cast<Class>(i))) by_use_.remove(static_cast<Class>(i));
      }
    }
  }

  std::unordered_set<isa::Classes, isa::Classes::Hash> kinds_;
  isa::Classes
      by_use_;  // Those that only operands or modifiers give, to any opcode for all we know.
  isa::Classes mode_;
};

Needs needs_of(std::vector<std::string> texts) {
  std::erase(texts, "");
  return {texts.begin(), texts.end()};
}

class Mutator {
 public:
  Mutator(Matrix& matrix, const MutationSubject& subject)
      : matrix_(matrix),
        subject_(subject),
        repertoire_(matrix.target(), matrix.prototypes()),
        all_rows_(subject.rows.size(), true) {}

  std::vector<Mutant> run() {
    std::vector<Mutant> mutants;
    for (size_t row = 0; row < subject_.rows.size(); ++row) {
      const Needs needs = needs_of(subject_.rows[row].needs);
      mutants.push_back(judge({row, needs}, "deleted"));
      for (const auto& [field, value, step, counts] : subject_.rows[row].parameters) {
        Change change{row, needs, value, step};
        if (!counts.empty()) change.needs.emplace_back(counts);
        mutants.push_back(judge(change, cat('`', field, "` ", *value, " to ", *value + step)));
      }
    }
    return mutants;
  }

 private:
  struct Change {
    size_t row = 0;
    Needs needs;
    int* parameter = nullptr;  // None: the row is deleted.
    int step = 0;

    Change reversed() const { return {row, needs, parameter, -step}; }
  };

  Mutant judge(const Change& change, std::string wording) {
    Mutant mutant{.row = subject_.rows[change.row].name, .change = std::move(wording)};
    if (is_noticed(change)) {
      mutant.outcome = Outcome::noticed;
    } else if (mutant.reason = obstacle_to(change); !mutant.reason.empty()) {
      mutant.outcome = Outcome::inapplicable;
    } else if (mutant.hidden_by = rows_that_hide(change); !mutant.hidden_by.empty()) {
      mutant.outcome = Outcome::hidden;
    } else if (change.parameter != nullptr && is_noticed(change.reversed())) {
      mutant.outcome = Outcome::at_zero;
    }
    return mutant;
  }

  bool is_noticed(const Change& change) {
    const Engine mutant = compile(all_rows_, change);
    return find_cell(change, [&](const Cell& cell) {
             return !mutant(cell.probe).asks_the_same(cell.*subject_.answer);
           }) != nullptr;
  }

  std::string obstacle_to(const Change& change) const {
    const isa::Target& target = matrix_.target();
    if (subject_.rows[change.row].needs_replay && !target.may_replay()) return "XNACK is off";
    for (const isa::Selector& need : change.needs) {
      if (repertoire_.has(need)) continue;
      return cat("no instruction of ", target.chip->name, " in wave", target.wave_size, " is `",
                 need.text(), '`');
    }
    return "";
  }

  // Finds a probe in which the change shows while its row stands alone, then brings the other rows
  // back one by one. Those with which it stops showing hide it.
  std::vector<std::string> rows_that_hide(const Change& change) {
    RowSet rows(all_rows_.size());
    rows[change.row] = true;
    for (const size_t depends_on : subject_.rows[change.row].depends_on) rows[depends_on] = true;
    const auto shows = compare(rows, change);
    const Cell* witness = find_cell(change, shows);
    if (witness == nullptr) return {};

    std::vector<std::string> names;
    for (size_t other = 0; other < rows.size(); ++other) {
      if (rows[other] || !holds(*witness, needs_of(subject_.rows[other].needs))) continue;
      rows[other] = true;
      if (compare(rows, change)(*witness)) continue;
      rows[other] = false;
      names.push_back(subject_.rows[other].name);
    }
    return names;
  }

  // Whether the change makes a difference to a cell, with only these rows.
  std::function<bool(const Cell&)> compare(const RowSet& rows, const Change& change) const {
    return [sound = subject_.compile(rows), spoilt = compile(rows, change)](const Cell& cell) {
      return !sound(cell.probe).asks_the_same(spoilt(cell.probe));
    };
  }

  Engine compile(RowSet rows, const Change& change) const {
    if (change.parameter == nullptr) {
      rows[change.row] = false;
      return subject_.compile(rows);
    }
    *change.parameter += change.step;
    Engine engine = subject_.compile(rows);
    *change.parameter -= change.step;
    return engine;
  }

  // The cells that name the row are the likeliest, so they come first.
  const Cell* find_cell(const Change& change, const std::function<bool(const Cell&)>& is_wanted) {
    const auto names_row = [&name = subject_.rows[change.row].rule](const std::string& rule) {
      return rule.find(name) != std::string::npos;
    };
    for (const bool named : {true, false}) {
      for (const Cell& cell : matrix_.cells()) {
        if (std::ranges::any_of((cell.*subject_.answer).rows, names_row) != named) continue;
        if (holds(cell, change.needs) && is_wanted(cell)) return &cell;
      }
    }
    return nullptr;
  }

  bool holds(const Cell& cell, const Needs& needs) {
    const Program& program = matrix_.probe_builder().build(cell.probe, 1);
    return std::ranges::all_of(needs, [&](const isa::Selector& need) {
      return std::ranges::any_of(program.code, [&](const isa::Instruction& instruction) {
        return need.matches(instruction);
      });
    });
  }

  Matrix& matrix_;
  const MutationSubject& subject_;
  Repertoire repertoire_;
  RowSet all_rows_;
};

}  // namespace

std::string_view name_of(Outcome outcome) {
  static constexpr std::array kNames = {"noticed", "hidden", "at zero", "inapplicable",
                                        "unexplained"};
  return kNames[static_cast<size_t>(outcome)];
}

std::vector<Mutant> mutate(Matrix& matrix, const MutationSubject& subject) {
  return Mutator(matrix, subject).run();
}

}  // namespace wavesim::verify
