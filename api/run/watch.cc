#include "api/run/watch.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "api/run/program.h"
#include "isa/syntax.h"
#include "support/error.h"

namespace wavesim::api {
namespace {

using exec::ElementType;
using exec::Scalar;
using Row = Printout::Row;

constexpr std::string_view kForm = "write WHAT[:TYPE]@LINE, as in v[0:3],s4:f32@42 or lds[0:63]@42";

void add_elements(const Scalar& value, unsigned bytes, const ElementType& type, Row& row) {
  for (unsigned offset = 0; offset < bytes; offset += type.size) {
    const Scalar element = value.field(8 * offset, 8 * type.size);
    row.elements.push_back(element.is_known() ? std::optional(element.bits) : std::nullopt);
  }
}

// `range` is one register, or two for a 64-bit type.
Row read_registers(const exec::Wave& wave, isa::RegisterRange range, const ElementType& type) {
  Row row{isa::name_of(range)};
  const unsigned bytes = 4 * range.count;
  if (!range.is_vector()) {
    add_elements(wave.read(range), bytes, type, row);
    return row;
  }
  row.per_lane = bytes / type.size;
  for (int lane = 0; lane < wave.wave_size(); ++lane) {
    const Scalar low = wave.vector(range.first).lane(lane);
    add_elements(
        range.count == 1 ? low : Scalar::join(low, wave.vector(range.first + 1).lane(lane)), bytes,
        type, row);
  }
  return row;
}

Row read_lds(const exec::Buffer& lds, uint64_t first, uint64_t end, const ElementType& type) {
  Row row{.name = "lds", .address = first};
  for (uint64_t address = first; address < end; address += type.size) {
    uint64_t bits = 0;
    const unsigned size = std::min<unsigned>(type.size, sizeof bits);
    const bool is_known = lds.contains(address, size) &&
                          lds.read(address, size, reinterpret_cast<uint8_t*>(&bits)) == 0;
    row.elements.push_back(is_known ? std::optional(bits) : std::nullopt);
  }
  return row;
}

int64_t number_in(std::string_view text, int64_t least, int64_t most) {
  const std::optional<int64_t> value = isa::evaluate(text);
  if (value && *value >= least && *value <= most) return *value;
  throw InputError(cat('`', text, "` is no number from ", least, " to ", most));
}

}  // namespace

Watcher::Watcher(const wavesim::Program& program, const std::vector<std::string>& requests,
                 int wave)
    : wave_(wave) {
  for (const std::string& text : requests) {
    try {
      add(program, text);
    } catch (const InputError& error) {
      throw InputError(cat("--print ", text, ": ", error.what()));
    }
  }
}

void Watcher::add(const wavesim::Program& program, std::string_view text) {
  Request request{std::string(text)};
  const size_t sign = text.find('@');
  if (sign == std::string_view::npos) throw InputError(std::string(kForm));
  std::string_view items = text.substr(0, sign);
  std::string_view place = text.substr(sign + 1);
  if (const size_t hash = place.rfind('#'); hash != std::string_view::npos) {
    request.only_visit = number_in(place.substr(hash + 1), 1, INT64_MAX);
    place = place.substr(0, hash);
  }
  const size_t colon = items.find_last_of(":]");
  const bool has_type = colon != std::string_view::npos && items[colon] == ':';
  request.type = &exec::element_type(has_type ? lowercase(items.substr(colon + 1)) : "hex");
  if (has_type) items = items.substr(0, colon);
  for (const std::string_view item : split(items, ',')) add_item(program, lowercase(item), request);
  if (request.registers.empty() && request.lds.empty()) throw InputError(std::string(kForm));

  const std::vector<isa::Index> places = find_places(program, place);
  if (places.empty()) throw InputError(no_such_place(program, place));
  for (const isa::Index at : places) requests_at_[at].push_back(requests_.size());
  requests_.push_back(std::move(request));
}

void Watcher::add_item(const wavesim::Program& program, std::string_view item, Request& request) {
  if (item.starts_with("lds[") && item.ends_with(']')) {
    constexpr int64_t kMaxLdsBytes = 1 << 20;
    const std::vector<std::string_view> ends = split(item.substr(4, item.size() - 5), ':');
    if (ends.empty() || ends.size() > 2) throw InputError(std::string(kForm));
    const int64_t first = number_in(ends.front(), 0, kMaxLdsBytes);
    const int64_t last = number_in(ends.back(), first, kMaxLdsBytes);
    request.lds.push_back({static_cast<uint64_t>(first), static_cast<uint64_t>(last) + 1});
    return;
  }
  const std::string line = cat("print ", item);
  isa::Syntax syntax;
  syntax.parse(line);
  const std::span<const isa::Argument> operands = syntax.arguments();
  if (operands.size() != 1 || operands[0].kind != isa::Argument::Kind::registers ||
      (operands[0].range.file() == isa::RegisterFile::agpr && !program.target.is_cdna())) {
    throw InputError(cat('`', item, "` is no register of this chip, nor lds[FIRST:LAST]"));
  }
  const isa::RegisterRange range = operands[0].range;
  const uint16_t count = request.type->size == 8 ? 2 : 1;
  if (range.count % count != 0) {
    throw InputError(cat(request.type->name, " takes a pair of registers, not `", item, '`'));
  }
  for (int first = range.first; first < range.end(); first += count) {
    request.registers.push_back({static_cast<uint16_t>(first), count});
  }
}

void Watcher::before(const sim::Workgroup& workgroup, int wave, isa::Index at) {
  if (wave != wave_ || requests_.empty()) return;
  const auto found = requests_at_.find(at);
  if (found == requests_at_.end()) return;
  const exec::Wave& registers = workgroup.wave(wave).registers;
  for (const size_t number : found->second) {
    Request& request = requests_[number];
    const int64_t visit = ++request.visits;
    if (request.only_visit ? visit != request.only_visit : visit > kDefaultVisits) continue;
    Printout printout{at, wave, visit, registers.exec().bits, request.type};
    for (const isa::RegisterRange range : request.registers) {
      printout.rows.push_back(read_registers(registers, range, *request.type));
    }
    for (const auto& [first, end] : request.lds) {
      printout.rows.push_back(read_lds(workgroup.lds(), first, end, *request.type));
    }
    printouts_.push_back(std::move(printout));
  }
}

std::vector<std::string> Watcher::notes() const {
  std::vector<std::string> notes;
  for (const Request& request : requests_) {
    const bool is_unmet = request.visits < request.only_visit.value_or(1);
    if (!is_unmet && (request.only_visit || request.visits <= kDefaultVisits)) continue;
    notes.push_back(cat("--print ", request.text, ": wave ", wave_, " came there ",
                        counted(request.visits, "time"),
                        is_unmet ? ", so nothing is printed" : "; add #N to print visit N"));
  }
  return notes;
}

}  // namespace wavesim::api
