// The JSON form of each row of a machine description, stated once for reading and for writing.
#pragma once

#include "sim/machine.h"

namespace wavesim::sim {

inline constexpr int kMachineSchema = 1;

// Each calls `field(key, member)` for every member. `field.needs` marks one that must be given.

template <typename Field>
void fields_of(Match& match, Field& field) {
  field("instructions", match.instructions);
  field("operands", match.operands);
  field("overwrites_source", match.overwrites_source);
}

template <typename Field>
void fields_of(Port& port, Field& field) {
  field.needs("name", port.name);
  fields_of(port.match, field);
  field("first", port.first.lenient);
  field("last", port.last.lenient);
  field("strict_first", port.first.stricter);
  field("strict_last", port.last.stricter);
  field("fitted_to", port.fitted_to);
  field("source", port.source);
  field("doubted", port.doubted);
}

template <typename Field>
void fields_of(Link& link, Field& field) {
  field.needs("name", link.name);
  field.needs("from", link.from);
  field.needs("to", link.to);
  field("exact", link.condition.exact);
  field("same_passes", link.condition.same_passes);
  field("same_opcode", link.condition.same_opcode);
  field("time", link.time.lenient);
  field("strict_time", link.time.stricter);
  field("source", link.source);
  field("doubted", link.doubted);
}

template <typename Field>
void fields_of(Proof& proof, Field& field) {
  field("counter", proof.counter);
  field("after", proof.after);
  fields_of(proof.followers, field);
  field("doubted", proof.doubted);
}

template <typename Field>
void fields_of(Disorder& disorder, Field& field) {
  field.needs("instructions", disorder.instructions);
  field("lingers", disorder.lingers);
  field("doubted", disorder.doubted);
}

template <typename Field>
void fields_of(Exposure& exposure, Field& field) {
  fields_of(exposure.match, field);
  field("address", exposure.address);
  field("opens", exposure.opens);
  field("closes", exposure.closes);
  field("apart", exposure.apart);
  field("one_operand", exposure.one_operand);
  field("same_hardware_register", exposure.same_hardware_register);
  field("doubted", exposure.doubted);
}

template <typename Field>
void fields_of(Hold& hold, Field& field) {
  field.needs("name", hold.name);
  field("rule", hold.rule);
  fields_of(hold.match, field);
  field("when", hold.when);
  field("counters", hold.counters);
  field("pairs", hold.pairs);
  field("may_write", hold.may_write);
  field("open_at_entry", hold.open_at_entry);
  field("open_after_call", hold.open_after_call);
  field("done", hold.done);
  field("unordered_by", hold.unordered_by);
  field("exposes", hold.exposes);
  field("effect", hold.effect);
  field("remedy", hold.remedy);
  field("source", hold.source);
  field("doubted", hold.doubted);
}

template <typename Field>
void fields_of(Machine& machine, Field& field) {
  field("ports", machine.ports);
  field("paths", machine.paths);
  field("interlocks", machine.interlocks);
  field("queues", machine.queues);
  field("errata", machine.errata);
}

}  // namespace wavesim::sim
