// A table, made ready to apply to one target.
#pragma once

#include <memory>

#include "isa/target.h"

namespace wavesim::hazards {

struct Rule;
struct Table;
struct CompiledRules;

// Throws InputError if the row could not be applied to some target.
void validate(const Rule& rule);

// Immutable, so threads can share one.
class Rulebook {
 public:
  // Throws InputError, naming the row, if one is malformed.
  Rulebook(const Table& table, const isa::Target& target);

  const CompiledRules& rules() const { return *rules_; }

 private:
  std::shared_ptr<const CompiledRules> rules_;
};

}  // namespace wavesim::hazards
