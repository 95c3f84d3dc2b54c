#include "sim/in_flight.h"

#include <algorithm>

namespace wavesim::sim {
namespace {

using Position = std::vector<Operation>::iterator;

// `first` is the first operation whose rank is not below the newcomer's.
bool is_covered(Position first, Position end, const Operation& newcomer) {
  for (; first != end && first->rank == newcomer.rank; ++first) {
    if (first->covers(newcomer)) return true;
  }
  return false;
}

// Returns where the newcomer went: the first place of its rank.
Position displace(std::vector<Operation>& operations, Position first, const Operation& newcomer) {
  const auto end = std::find_if(first, operations.end(), [&](const Operation& operation) {
    return operation.rank != newcomer.rank;
  });
  if (end - first == 1 && newcomer.covers(*first)) {
    *first = newcomer;
    return first;
  }
  const auto place = first - operations.begin();
  operations.erase(
      std::remove_if(first, end, [&](const Operation& old) { return newcomer.covers(old); }), end);
  return operations.insert(operations.begin() + place, newcomer);
}

}  // namespace

uint64_t Operation::Key::rank() const {
  uint64_t bits = board;
  const auto append = [&bits](uint64_t value, unsigned width) { bits = (bits << width) | value; };
  append(registers.first, 10);
  append(registers.count, 10);
  append(partner.first, 10);
  append(partner.count, 8);
  append(static_cast<uint64_t>(half), 2);
  append(hardware_register, 8);
  append(writes ? 1 : 0, 1);
  return bits;
}

bool Operation::covers(const Operation& other) const {
  if ((caveat != 0 && other.caveat == 0) || order < other.order || (warned && !other.warned)) {
    return false;
  }
  if (is_by_address && (producer != other.producer || (!is_first && other.is_first))) return false;
  return history.covers(other.history) &&
         std::ranges::equal(followers, other.followers, std::less_equal());
}

void insert_uncovered(std::vector<Operation>& operations, const Operation& operation) {
  const auto first = std::ranges::lower_bound(operations, operation.rank, {}, &Operation::rank);
  // Of two that cover each other, the newer is the register's last writer.
  if (first != operations.end() && first->rank == operation.rank && !operation.covers(*first) &&
      is_covered(first, operations.end(), operation)) {
    return;
  }
  displace(operations, first, operation);
}

bool Snapshot::absorb(const Snapshot& fork, const Edge& edge, Histories& histories) {
  const Modes before = modes;
  modes.order_doubted |= fork.modes.order_doubted;
  modes.order_lost |= fork.modes.order_lost;
  modes.unopened |= fork.modes.unopened;
  modes.expert |= fork.modes.expert;
  bool grew = modes != before;

  for (Access access : fork.accesses) {
    const std::optional<uint32_t> calls = histories.calls_after(access.history, edge);
    if (!calls) continue;
    access.history.calls = *calls;
    if (std::ranges::any_of(accesses, [&](const Access& old) { return old.covers(access); })) {
      continue;
    }
    std::erase_if(accesses, [&](const Access& old) { return access.covers(old); });
    access.history.branches = histories.branches_after(access.history, edge);
    accesses.push_back(access);
    grew = true;
  }

  operations.reserve(fork.operations.size());
  auto next = operations.begin();
  for (Operation operation : fork.operations) {
    if (!operation.is_mark) {
      const std::optional<uint32_t> calls = histories.calls_after(operation.history, edge);
      if (!calls) continue;
      operation.history.calls = *calls;
    }
    while (next != operations.end() && next->rank < operation.rank) ++next;
    if (is_covered(next, operations.end(), operation)) continue;
    if (!operation.is_mark)
      operation.history.branches = histories.branches_after(operation.history, edge);
    next = displace(operations, next, operation);
    grew = true;
  }
  return grew;
}

}  // namespace wavesim::sim
