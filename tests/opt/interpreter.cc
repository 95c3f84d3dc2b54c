#include "tests/opt/interpreter.h"

#include <algorithm>
#include <bit>
#include <deque>
#include <stdexcept>

#include "isa/syntax.h"
#include "support/text.h"

namespace wavesim::test {
namespace {

using isa::Argument;
using isa::Counter;
using Kind = Argument::Kind;
namespace reg = isa::reg;

// The mnemonic as gfx9 spells it, with carries told by the number of operands.
std::string plain_name(std::string_view mnemonic) {
  static const std::vector<std::pair<std::string, std::string>> kRenames = {
      {"_e32", ""},
      {"_e64", ""},
      {"add_co_ci", "addc"},
      {"_co_", "_"},
      {"_nc_", "_"},
      {"_num_", "_"},
      {"and_not1", "andn2"},
      {"ds_load", "ds_read"},
      {"ds_store", "ds_write"},
      {"_2addr_stride64", "2st64"},
      {"_2addr", "2"},
      {"v_add_i32", "v_add_u32"},
      {"v_sub_i32", "v_sub_u32"},
      {"v_subrev_i32", "v_subrev_u32"}};
  std::string name(mnemonic);
  for (const auto& [from, to] : kRenames) {
    if (const size_t at = name.find(from); at != std::string::npos)
      name.replace(at, from.size(), to);
  }
  return name;
}

uint32_t hash(uint64_t address) {
  return static_cast<uint32_t>((address + 1) * 0x9e3779b97f4a7c15U >> 32U);
}

class Interpreter {
 public:
  Interpreter(const Program& program, WaveState& state, const Arithmetic& arithmetic)
      : program_(program),
        state_(state),
        arithmetic_(arithmetic),
        lanes_(program.target.wave_size) {}

  void run() {
    for (isa::Index at = 0; at < program_.size() && !state_.ended;) {
      const isa::Instruction& instruction = program_.code[at];
      if (instruction.is(isa::Class::branch)) {
        at = is_taken(isa::name_of(instruction.opcode)) ? instruction.target : at + 1;
        continue;
      }
      wait(instruction.waits);
      if (!instruction.is_any({isa::Class::wait, isa::Class::depctr, isa::Class::nop,
                               isa::Class::v_nop, isa::Class::delay_alu, isa::Class::clause})) {
        execute(program_.places[at].text);
      }
      ++at;
    }
    for (auto& [counter, queue] : queues_) drain(queue, 0);
  }

 private:
  // A memory instruction in flight.
  struct Pending {
    std::vector<std::tuple<int, int, uint32_t>> results;  // Register, lane and value.
    std::set<uint64_t> stored;
  };

  const Argument& argument(size_t i) const { return arguments_.at(i); }
  bool named(std::string_view part) const { return name_.find(part) != std::string::npos; }
  uint32_t& cell(int number, int lane) {
    return state_.registers[number][number >= reg::kVgpr0 ? lane : 0];
  }
  uint32_t& scc() { return cell(reg::kScc, 0); }
  uint64_t mask_in(int number) {
    return cell(number, 0) | (lanes_ == 64 ? uint64_t{cell(number + 1, 0)} << 32U : 0);
  }
  bool is_active(int lane) { return (mask_in(reg::kExec) >> lane & 1U) != 0; }

  uint64_t read(const Argument& source, int lane = 0) {
    if (source.kind == Kind::real) {
      return std::bit_cast<uint32_t>(static_cast<float>(std::bit_cast<double>(source.value)));
    }
    if (source.kind != Kind::registers) return source.value;
    uint64_t value = cell(source.range.first, lane);
    if (source.range.count > 1) value |= uint64_t{cell(source.range.first + 1, lane)} << 32U;
    const uint64_t sign = uint64_t{1} << (source.range.count > 1 ? 63U : 31U);
    if (source.text.ends_with('|') || source.text.starts_with("abs")) value &= ~sign;
    return source.text.starts_with('-') || source.text.starts_with("neg") ? value ^ sign : value;
  }

  void write(const Argument& result, uint64_t value, int lane = 0) {
    for (int i = 0; i < result.range.count; ++i, value >>= 32U) {
      cell(result.range.first + i, lane) = static_cast<uint32_t>(value);
    }
  }

  bool is_taken(std::string_view name) {
    if (name.ends_with("scc0") || name.ends_with("scc1"))
      return (scc() != 0) == name.ends_with('1');
    if (name == "s_branch") return true;
    const int tested = name.find("exec") != std::string_view::npos ? reg::kExec : reg::kVcc;
    return (mask_in(tested) != 0) == name.ends_with("nz");
  }

  void execute(std::string_view text) {
    syntax_.parse(text);
    name_ = plain_name(syntax_.mnemonic());
    arguments_.assign(syntax_.arguments().begin(), syntax_.arguments().end());
    if (name_ == "s_endpgm") {
      state_.ended = true;
    } else if (name_ == "s_barrier" || name_ == "s_barrier_signal") {
      note_barrier();
    } else if (name_.starts_with("ds_") || named("_load") || named("_store")) {
      access_memory();
    } else if (name_.starts_with("s_")) {
      scalar();
    } else if (named("lane_")) {
      cross_lanes();
    } else {
      vector();
    }
  }

  // s_addk_i32 s0, K is s_add_i32 s0, s0, K.
  void lengthen_scalar() {
    const size_t k = name_.find("k_");
    if (k == std::string::npos) return;
    int64_t& constant = arguments_.back().value;
    constant = named("u32") ? constant & 0xffff : static_cast<int16_t>(constant);
    name_.erase(k, 1);
    if (named("mov")) name_ = "s_mov_b32";
    if (named("add") || named("mul")) arguments_.insert(arguments_.begin(), Argument(argument(0)));
  }

  void scalar() {
    lengthen_scalar();
    if (named("cmov")) return write(argument(0), read(argument(scc())));
    if (named("and_saveexec")) {
      const uint64_t old = mask_in(reg::kExec);
      const uint64_t narrowed = old & read(argument(1));
      write({.range = {reg::kExec, argument(0).range.count}}, narrowed);
      write(argument(0), old);
      scc() = narrowed != 0 ? 1 : 0;
      return;
    }
    const Function function = function_of(name_, arithmetic_);
    const size_t first = named("cmp") ? 0 : 1;
    uint64_t result = function.compute(read(argument(first)), read(arguments_.back()), scc());
    if (first == 1) write(argument(0), result);
    if (function.sets_scc_if_nonzero) {
      scc() = result != 0 ? 1 : 0;
    } else if (!named("mov") && !named("mul") && !named("brev") && !named("cselect")) {
      scc() = result >> 32U & 1U;
    }
  }

  void cross_lanes() {
    const uint64_t exec = mask_in(reg::kExec);
    const int first_active = exec == 0 ? 0 : std::countr_zero(exec);
    const int lane = named("first") ? first_active : static_cast<int>(read(argument(2)) % lanes_);
    write(argument(0), read(argument(1), lane), lane);
  }

  void vector() {
    if (named("mac_")) {
      name_ = named("fmac") ? name_.erase(5, 1) : "v_mad_f32";
      arguments_.push_back(argument(0));
    }
    const bool compares = named("cmp");
    const bool carries = (name_ == "v_add_u32" || name_ == "v_addc_u32" || name_ == "v_sub_u32" ||
                          name_ == "v_subrev_u32") &&
                         arguments_.size() > 3;
    const size_t first = carries ? 2 : 1;
    const bool takes_mask = named("cndmask") || named("addc");
    const Function function = function_of(name_, arithmetic_);
    const auto scale = static_cast<float>(syntax_.value_of("mul", 1)) /
                       static_cast<float>(syntax_.value_of("div", 1));
    const bool clamps = syntax_.has("clamp");
    if (syntax_.modifiers().size() != (scale != 1 ? 1U : 0U) + (clamps ? 1U : 0U) ||
        (clamps && !named("f32"))) {
      throw std::invalid_argument("unknown modifier of " + name_);
    }

    uint64_t flags = 0;
    for (int lane = 0; lane < lanes_; ++lane) {
      if (!is_active(lane)) continue;
      std::array<uint64_t, 3> values{};
      for (size_t i = first; i < arguments_.size(); ++i)
        values.at(i - first) = read(argument(i), lane);
      if (takes_mask) values[2] = values[2] >> lane & 1U;
      uint64_t result = function.compute(values[0], values[1], values[2]);
      flags |= (result >> 32U & 1U) << lane;
      if (clamps || scale != 1)
        result = with_output_modifiers(result, scale, clamps, arithmetic_.mode);
      if (!compares) write(argument(0), result, lane);
    }
    if (compares || carries) write(argument(first - 1), flags);
  }

  uint32_t load(uint64_t address) const {
    const auto written = state_.memory.find(address);
    return written != state_.memory.end() ? written->second : hash(address);
  }

  // A swizzled buffer interleaves the dwords of its lanes, but not those of one access.
  uint64_t buffer_address(int lane, int64_t offset) {
    const uint64_t words = read(argument(2));
    const uint64_t within = offset + (syntax_.has("offen") ? read(argument(1), lane) : 0);
    const uint64_t placed = words >> 63U != 0 ? (within / 4 * 64 + lane) * 4 : within;
    return (words & 0xffffffffffff) + read(argument(3)) + placed;
  }

  // Of the dword that the i-th of `count` data registers goes to or comes from.
  uint64_t address_of(int i, int count, int lane, bool stores) {
    const int64_t offset = syntax_.value_of("offset", 0);
    if (name_.starts_with("ds_")) {
      const uint64_t base = read(argument(stores ? 0 : 1), lane);
      if (!named("2_") && !named("2st64"))
        return kLds | static_cast<uint32_t>(base + offset + 4 * i);
      const int dwords = count / 2;
      const int64_t steps = syntax_.value_of(i < dwords ? "offset0" : "offset1", 0);
      const int64_t bytes = steps * dwords * (named("st64") ? 256 : 4) + i % dwords * 4;
      return kLds | static_cast<uint32_t>(base + bytes);
    }
    if (name_.starts_with("s_")) {
      const bool counts_dwords =
          program_.target.family() < isa::Family::gfx8 && argument(2).kind == Kind::integer;
      const uint64_t base = read(argument(1)) & (named("buffer") ? 0xffffffffffff : ~uint64_t{0});
      return (base & ~3ULL) + read(argument(2)) * (counts_dwords ? 4 : 1) + offset + 4 * i;
    }
    if (name_.starts_with("global_")) {
      return read(argument(stores ? 0 : 1), lane) + read(argument(2)) + offset + 4 * i;
    }
    if (!name_.starts_with("image_")) return buffer_address(lane, offset) + 4 * i;
    auto channels = static_cast<unsigned>(syntax_.value_of("dmask", 0));
    for (int skipped = 0; skipped < i; ++skipped) channels &= channels - 1;
    const int x =
        argument(1).kind == Kind::list ? syntax_.list()[0].first : argument(1).range.first;
    return uint64_t{cell(x, lane)} * 16 + std::countr_zero(channels) * 4;
  }

  std::vector<int> data_registers(bool stores) const {
    const size_t first = stores && !named("buffer") ? 1 : 0;
    const size_t last = stores && name_.starts_with("ds_") ? arguments_.size() - 1 : first;
    std::vector<int> numbers;
    for (size_t i = first; i <= last; ++i) {
      for (int n = argument(i).range.first; n < argument(i).range.end(); ++n) numbers.push_back(n);
    }
    return numbers;
  }

  Counter counter_of(bool stores) const {
    if (name_.starts_with("s_")) return Counter::km;
    if (name_.starts_with("ds_")) return Counter::ds;
    return stores && program_.target.is_rdna() ? Counter::store : Counter::load;
  }

  // The bits of its dword that an access moves.
  uint32_t width_mask() const {
    if (named("byte") || named("_u8") || named("_b8")) return 0xff;
    return named("short") || named("_u16") || named("_b16") ? 0xffff : ~0U;
  }

  void access_memory() {
    const bool stores = named("_store") || named("_write");
    const bool is_scalar = name_.starts_with("s_");
    const uint32_t width = width_mask();
    const std::vector<int> data = data_registers(stores);
    Pending pending;
    for (int i = 0; i < std::ssize(data); ++i) {
      for (int lane = 0; lane < (is_scalar ? 1 : lanes_); ++lane) {
        if (!is_scalar && !is_active(lane)) continue;
        const uint64_t address = address_of(i, std::ssize(data), lane, stores);
        const uint64_t dword = address & ~3ULL;
        const unsigned shift = width == ~0U ? 0 : address % 4 * 8;
        if (stores) {
          state_.memory[dword] = (load(dword) & ~(width << shift)) | (cell(data[i], lane) & width)
                                                                         << shift;
          pending.stored.insert(dword);
        } else {
          pending.results.emplace_back(data[i], lane, load(dword) >> shift & width);
        }
      }
    }
    std::deque<Pending>& queue = queues_[counter_of(stores)];
    queue.push_back(std::move(pending));
    if (!is_scalar) drain(queue, isa::capacity_of(counter_of(stores), program_.target.family()));
  }

  void drain(std::deque<Pending>& queue, size_t limit) {
    for (; queue.size() > limit; queue.pop_front()) {
      for (const auto& [number, lane, value] : queue.front().results) cell(number, lane) = value;
    }
  }

  // Scalar loads return in any order, so only a wait for 0 lands them.
  void wait(const isa::Waits& waits) {
    for (const Counter counter : {Counter::load, Counter::store, Counter::ds}) {
      if (waits.has(counter)) drain(queues_[counter], waits[counter]);
    }
    const bool has_own_counter = program_.target.family() == isa::Family::gfx12;
    if (waits[has_own_counter ? Counter::km : Counter::ds] == 0) drain(queues_[Counter::km], 0);
  }

  void note_barrier() {
    std::set<uint64_t>& unfinished = state_.unfinished_stores.emplace_back();
    for (const auto& [counter, queue] : queues_) {
      for (const Pending& pending : queue)
        unfinished.insert(pending.stored.begin(), pending.stored.end());
    }
  }

  const Program& program_;
  WaveState& state_;
  const Arithmetic& arithmetic_;
  int lanes_;
  isa::Syntax syntax_;
  std::string name_;
  std::vector<Argument> arguments_;
  std::map<Counter, std::deque<Pending>> queues_;
};

}  // namespace

WaveState interpret(const Program& program, WaveState state, const Arithmetic& arithmetic) {
  Interpreter(program, state, arithmetic).run();
  return state;
}

std::string difference(const WaveState& before, const WaveState& after) {
  if (before.memory != after.memory) return "memory differs";
  const auto includes = [](const auto& old, const auto& now) {
    return std::ranges::includes(old, now);
  };
  if (!std::ranges::equal(before.unfinished_stores, after.unfinished_stores, includes)) {
    return "a store may still be in flight at a barrier";
  }
  for (uint16_t number = 0; number < reg::kAgpr0 && !before.ended; ++number) {
    if (before.registers[number] != after.registers[number]) {
      return cat(isa::name_of({number, 1}), " differs");
    }
  }
  return "";
}

}  // namespace wavesim::test
