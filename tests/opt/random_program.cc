#include "tests/opt/random_program.h"

#include <random>
#include <vector>

#include "support/text.h"

namespace wavesim::test {
namespace {

using isa::Family;
using Words = std::vector<std::string>;

// v0-v7 and s0-s7 hold data, s[8:11] masks, s[12:19] descriptors, s[20:23] addresses.
// v10-v13 are 32-bit addresses and v[14:17] 64-bit ones; v18 and v[20:21] are derived from them.
// s[24:25] is derived too, s[26:29] saves EXEC and s30 counts. v9 collects results.
constexpr int kDataRegisters = 8;
constexpr int kFirstAddress = 10;
constexpr uint32_t kLaneStride = 0x10000;

class Writer {
 public:
  Writer(uint32_t seed, const isa::Target& target)
      : random_(seed), target_(target), family_(target.family()) {}

  std::string program() {
    if (chance(2)) line({"s_and_b32 s13, s13, 0xffff"});
    sequence(16, 0);
    if (chance(2)) {
      for (int i = 0; i < 3; ++i) line({"ds_write_b32 v10, ", vgpr(), " offset:", 2048 + i * 1028});
      line({"ds_write_b32 v11, v9 offset:8192\ns_endpgm"});
    }
    return text_;
  }

 private:
  int below(int limit) { return static_cast<int>(random_() % limit); }
  bool chance(int one_in) { return below(one_in) == 0; }
  std::string pick(const Words& words) { return words[below(static_cast<int>(words.size()))]; }

  // Unlike arguments, a braced list is drawn in order, so a seed means the same to every compiler.
  struct Part {
    std::string text;
    Part(const char* words) : text(words) {}
    Part(std::string words) : text(std::move(words)) {}
    Part(int number) : text(std::to_string(number)) {}
  };
  void line(std::initializer_list<Part> parts) {
    for (const Part& part : parts) text_ += part.text;
    text_ += '\n';
  }

  static std::string range(char file, int first, int count) {
    return count == 1 ? cat(file, first) : cat(file, '[', first, ':', first + count - 1, ']');
  }
  std::string vgpr() { return cat('v', below(kDataRegisters)); }
  std::string sgpr() { return cat('s', below(kDataRegisters)); }
  std::string small() { return pick({"0", "1", "2", "4", "-1", "31", "64", "1.0", "0.5", "-2.0"}); }
  std::string constant() {
    return chance(2) ? small()
                     : pick({"0x80000000", "0x7fffffff", "0xff", "0x1234", "0x8000", "-200",
                             "0x40400000", "0x7fc00001"});
  }
  std::string first_source() { return chance(2) ? vgpr() : (chance(2) ? sgpr() : constant()); }
  std::string scalar_source() { return chance(3) ? small() : sgpr(); }
  std::string wide(const char* name) const {
    return cat(name, target_.wave_size == 64 ? "_b64" : "_b32");
  }
  std::string special(const char* name) const {
    return cat(name, target_.wave_size == 64 ? "" : "_lo");
  }
  std::string mask_at(int first) const { return range('s', first, target_.wave_size / 32); }
  std::string mask() { return chance(2) ? special("vcc") : mask_at(8 + 2 * below(2)); }
  bool has_global() const { return family_ >= Family::gfx900; }

  void add(const std::string& verb, const std::string& to, const std::string& a,
           const std::string& b) {
    if (!has_global())
      return line(
          {"v_", verb, family_ < Family::gfx8 ? "_i32 " : "_u32 ", to, ", vcc, ", a, ", ", b});
    line({"v_", verb, target_.is_rdna() ? "_nc_u32 " : "_u32 ", to, ", ", a, ", ", b});
  }

  void binary(const std::string& name, const std::string& to, const std::string& a,
              const std::string& b) {
    if (!name.starts_with("v_")) return add(name, to, a, b);
    line({name, a[0] == 'v' && chance(4) ? "_e64 " : " ", to, ", ", a, ", ", b});
  }

  // Without this, most results would be dead.
  void observe(const std::string& value) {
    if (!chance(5)) line({"v_xor_b32 v9, ", value, ", v9"});
  }

  // A second instruction that reads `value`, and usually ends its life.
  void consume(const std::string& value, const Words& names, bool with_constant = false) {
    if (chance(4)) noise();
    const std::string name = pick(names);
    const std::string to = chance(3) ? vgpr() : value;
    if (value[0] == 's') {
      const std::string result = vgpr();
      binary(name, result, value, vgpr());
      if (!chance(4)) line({"s_mov_b32 ", value, ", ", scalar_source()});
      return observe(result);
    }
    if (with_constant || chance(2)) {
      binary(name, to, with_constant ? constant() : first_source(), value);
    } else {
      binary(name, to, value, vgpr());
    }
    observe(to);
  }

  void chain(const Words& inner, const Words& outer, bool with_constants = false) {
    const Words parts = {pick(inner), vgpr(), with_constants ? constant() : first_source(), vgpr()};
    binary(parts[0], parts[1], parts[2], parts[3]);
    consume(parts[1], outer, with_constants);
  }

  void three_operands() {
    static const Words kIntegers = {"add",       "add",      "sub",       "v_lshlrev_b32",
                                    "v_and_b32", "v_or_b32", "v_xor_b32", "v_mul_u32_u24"};
    if (!chance(3)) return chain(kIntegers, {"add", "v_or_b32", pick(kIntegers)});
    const std::string type = pick({"_i32", "_u32", "_f32"});
    const Words extremes = {"v_min" + type, "v_max" + type};
    chain(extremes, extremes, chance(2));
  }

  void move() {
    static const Words kReaders = {"add",       "subrev",        "v_mul_f32", "v_sub_f32",
                                   "v_and_b32", "v_lshrrev_b32", "v_max_f32"};
    const bool is_scalar = chance(3);
    const std::string to = is_scalar ? sgpr() : vgpr();
    line({is_scalar ? "s_mov_b32 " : "v_mov_b32 ", to, ", ",
          is_scalar ? (chance(2) ? constant() : sgpr()) : first_source()});
    consume(to, kReaders);
  }

  void floats() {
    static const Words kFloats = {"v_add_f32", "v_sub_f32", "v_subrev_f32", "v_mul_f32"};
    const std::string value = vgpr();
    switch (below(4)) {
      case 0:
        line({pick({"v_xor_b32 ", "v_and_b32 ", "v_or_b32 "}), value,
              pick({", 0x80000000, ", ", 0x7fffffff, "}), vgpr()});
        return consume(value, kFloats);
      case 1: return chain({"v_mul_f32"}, kFloats);
      case 2: line({pick({"v_cvt_f32_i32 ", "v_cvt_f32_u32 "}), value, ", ", vgpr()}); break;
      default:
        line({pick(kFloats), "_e64 ", value, pick({", ", ", -"}), vgpr(), ", |", vgpr(), "|"});
    }
    limit(value);
    observe(value);
  }

  void limit(const std::string& value) {
    switch (below(4)) {
      case 0: return line({"v_max_f32_e64 ", value, ", ", value, ", ", value, " clamp"});
      case 1: return line({"v_med3_f32 ", value, ", ", value, ", 0, 1.0"});
      case 2: return line({"v_mul_f32 ", value, pick({", 0.5, ", ", 2.0, ", ", 4.0, "}), value});
      default:
        line({"v_max_f32 ", value, ", ", small(), ", ", value});
        line({"v_min_f32 ", value, ", ", small(), ", ", value});
    }
  }

  void scalars() {
    const std::string value = sgpr();
    compute_scalar(value);
    observe(value);
  }

  void compute_scalar(const std::string& value) {
    const std::string name =
        pick({"s_add_u32 ", "s_add_i32 ", "s_addc_u32 ", "s_sub_i32 ", "s_mul_i32 ", "s_and_b32 ",
              "s_lshl_b32 ", "s_lshr_b32 ", "s_min_u32 ", "s_cselect_b32 ", "s_xor_b32 "});
    switch (below(5)) {
      case 0:
        return line({"s_cmp_", pick({"eq", "lg", "lt", "ge"}), pick({"_i32 ", "_u32 "}), constant(),
                     ", ", value});
      case 1:
        return line({"s_mov_b64 ", range('s', 2 * below(6), 2), ", ",
                     chance(3) ? pick({"0", "-1"}) : range('s', 2 * below(6), 2)});
      case 2: return line({name, value, ", ", value, ", ", constant()});
      case 3:
        line({"s_mov_b32 ", value, ", ", constant()});
        return line({name, value, ", ", value, ", ", scalar_source()});
      default:
        line({name, value, ", ", sgpr(), ", ", scalar_source()});
        line({"s_mov_b32 ", sgpr(), ", ", value});
    }
  }

  void noise() {
    switch (below(11)) {
      case 0: return line({"v_readlane_b32 ", sgpr(), ", ", vgpr(), ", ", below(32)});
      case 1: return line({"v_readfirstlane_b32 ", sgpr(), ", ", vgpr()});
      case 2: return line({"v_writelane_b32 ", vgpr(), ", ", sgpr(), ", ", below(32)});
      case 3: return line({"s_cmov_b32 ", sgpr(), ", ", sgpr()});
      case 4: return compare(mask());
      case 5: return line({"v_cndmask_b32_e64 ", vgpr(), ", ", vgpr(), ", ", vgpr(), ", ", mask()});
      case 6: return line({"v_mov_b32 ", vgpr(), ", ", first_source()});
      case 7: return line({"s_addk_i32 ", sgpr(), ", 0x8765"});
      case 8: return line({"v_fma_f32 ", vgpr(), ", ", vgpr(), ", ", vgpr(), ", ", vgpr()});
      case 9:
        return line(
            {"ds_write_b32 v", kFirstAddress + below(4), ", ", vgpr(), " offset:", 4 * below(4)});
      default: scalars();
    }
  }

  void compare(const std::string& to) {
    line({"v_cmp_", pick({"lt", "ge", "eq"}), pick({"_i32", "_u32", "_f32"}), "_e64 ", to, ", ",
          vgpr(), ", ", chance(2) ? vgpr() : sgpr()});
  }

  std::string narrow_address() {
    std::string base = cat('v', kFirstAddress + below(4));
    if (!chance(3)) return base;
    const bool is_bounded = chance(2);
    if (is_bounded) line({"v_and_b32 v18, 0xffffff, ", base});
    add("add", "v18", pick({"4", "16", "0x100", "-8", "0xff0"}), is_bounded ? "v18" : base);
    return "v18";
  }

  std::string wide_address() {
    const int base = 14 + 2 * below(2);
    if (!chance(3)) return range('v', base, 2);
    const Words amounts = {pick({"16", "64", "-16"}), pick({"0", "0", "-1"}), special("vcc")};
    line({"v_add_co_u32 v20, ", amounts[2], ", ", amounts[0], ", v", base});
    line({target_.is_rdna() ? "v_add_co_ci_u32" : "v_addc_co_u32", " v21, ", amounts[2], ", ",
          amounts[1], ", v", base + 1, ", ", amounts[2]});
    return "v[20:21]";
  }

  std::string scalar_address() {
    const int base = 20 + 2 * below(2);
    if (!chance(3)) return range('s', base, 2);
    line({"s_add_u32 s24, s", base, ", ", pick({"16", "0x40", "6"})});
    line({"s_addc_u32 s25, s", base + 1, ", 0"});
    return "s[24:25]";
  }

  // The text of an access, with D for its data, W or B for its width and O for its offset.
  std::string access_pattern(bool stores) {
    const std::string verb = stores ? "_store_dwordW " : "_load_dwordW ";
    switch (below(has_global() ? 6 : 4)) {
      case 0:
      case 1:
        return stores ? cat("ds_write_bB ", narrow_address(), ", D offset:O")
                      : cat("ds_read_bB D, ", narrow_address(), " offset:O");
      case 2: {
        const std::string address = narrow_address();
        return cat("buffer", verb, "D, ", address, pick({", s[12:15]", ", s[16:19]"}),
                   ", s31 offen offset:O");
      }
      case 3: return cat("s_load_dwordW D, ", scalar_address(), ", O");
      case 4:
        return stores ? cat("global", verb, wide_address(), ", D, off offset:O")
                      : cat("global", verb, "D, ", wide_address(), ", off offset:O");
      default: {
        const std::string address = narrow_address();
        return cat("global", verb, stores ? address + ", D, " : "D, " + address + ", ",
                   scalar_address(), " offset:O");
      }
    }
  }

  void access(const std::string& pattern, int data, int dwords, int offset) {
    const bool is_scalar = pattern.starts_with("s_");
    for (const char c : pattern) {
      switch (c) {
        case 'D': text_ += range(is_scalar ? 's' : 'v', data, dwords); break;
        case 'W': text_ += dwords == 1 ? "" : "x2"; break;
        case 'B': text_ += cat(dwords * 32); break;
        case 'O': text_ += cat(is_scalar && family_ < Family::gfx8 ? offset / 4 : offset); break;
        default: text_ += c;
      }
    }
    text_ += '\n';
  }

  void accesses() {
    const bool stores = chance(2);
    const std::string pattern = access_pattern(stores);
    const int dwords = chance(4) ? 2 : 1;
    const int step = pattern.starts_with("ds_") && chance(3) ? 1024 : 4 * dwords;
    const int slots = kDataRegisters / dwords;
    const int first = below(slots);
    const bool descends = chance(4);
    for (int i = 0, count = 1 + below(4); i < count; ++i) {
      const int place = descends ? count - 1 - i : i;
      const int slot = chance(8) ? below(slots) : (first + place) % slots;
      access(pattern, slot * dwords, dwords, place * step);
      if (chance(5)) noise();
    }
    for (int i = 0; !stores && i < 3; ++i) {
      observe(cat(pattern.starts_with("s_") ? 's' : 'v', (first * dwords + i) % kDataRegisters));
    }
    if (!chance(3))
      line({"v_mov_b32 v18, 0\nv_mov_b32 v20, 0\nv_mov_b32 v21, 0\ns_mov_b64 s[24:25], 0"});
  }

  void barrier() {
    isa::Waits waits;
    waits.set(isa::Counter::ds, below(4));
    waits.set(target_.is_rdna() ? isa::Counter::store : isa::Counter::load, below(4));
    for (const std::string& wait : isa::spell_waits(waits, family_)) line({wait});
    line({family_ == Family::gfx12 ? "s_barrier_signal -1" : "s_barrier"});
  }

  void control(int depth) {
    const std::string label = cat(".L", labels_++);
    const int kind = below(depth == 0 ? 3 : 2);
    if (kind == 0) {
      const std::string saved = mask_at(26 + 2 * depth);
      compare(special("vcc"));
      line({wide("s_and_saveexec"), " ", saved, ", ", special("vcc")});
      sequence(2, depth + 1);
      if (chance(2)) {
        line({wide("s_andn2"), " ", special("exec"), ", ", saved, ", ", special("exec")});
        sequence(1, depth + 1);
      }
      line({wide("s_or"), " ", special("exec"), ", ", special("exec"), ", ", saved});
    } else if (kind == 1) {
      line({pick({"s_cbranch_scc0 ", "s_cbranch_scc1 ", "s_cbranch_vccz "}), label});
      sequence(2, depth + 1);
      line({label, ":"});
    } else {
      line({"s_mov_b32 s30, 3\n", label, ":"});
      sequence(3, depth + 1);
      line({"s_sub_u32 s30, s30, 1\ns_cmp_lg_u32 s30, 0\ns_cbranch_scc1 ", label});
    }
  }

  void sequence(int length, int depth) {
    for (int i = 0; i < length; ++i) {
      switch (below(depth < 2 ? 12 : 11)) {
        case 0:
        case 1: three_operands(); break;
        case 2: move(); break;
        case 3:
        case 4: floats(); break;
        case 5: scalars(); break;
        case 6: noise(); break;
        case 7:
        case 8:
        case 9: accesses(); break;
        case 10: barrier(); break;
        default: control(depth);
      }
    }
  }

  std::mt19937 random_;
  const isa::Target& target_;
  Family family_;
  std::string text_;
  int labels_ = 0;
};

}  // namespace

std::string random_program(uint32_t seed, const isa::Target& target) {
  return Writer(seed, target).program();
}

WaveState random_state(uint32_t seed) {
  namespace reg = isa::reg;
  constexpr auto kAwkward = std::to_array<uint32_t>(
      {0, 0x80000000, 1, 0x80000001, 0x00400000, 0x00800000, 0x3f000000, 0xbf800000, 0x3f800000,
       0x7f800000, 0x7fc00002, 0xffc00003, 0x7f800004, 0x7f7fffff, 0xffffffff, 5});
  std::mt19937 random(seed);
  WaveState state;
  for (const int first : {0, int{reg::kVcc}, int{reg::kVgpr0}}) {
    for (int number = first; number < first + 32; ++number) {
      for (int lane = 0; lane < (first == reg::kVgpr0 ? 64 : 1); ++lane) {
        const uint32_t bits = random();
        const bool is_plain = bits % 2 == 0 || first == reg::kVcc;
        state.registers[number][lane] = is_plain ? random() : kAwkward[bits / 2 % kAwkward.size()];
      }
    }
  }
  const auto scalar = [&](int number) -> uint32_t& { return state.registers[number][0]; };
  scalar(reg::kScc) %= 2;
  scalar(31) = 0;
  // All bases lie within a few dwords of 2^32. The second descriptor is swizzled.
  for (const int low : {12, 16, 20, 22}) {
    scalar(low) = 0xfffffff0 + random() % 4 * 4;
    scalar(low + 1) = low == 16 ? 0x80000000 : 0;
  }
  for (int number = kFirstAddress; number < 18; ++number) {
    const uint32_t start = random() % 8 * 4 - 16;
    const uint32_t turn = random() % 2;  // One lane's address is then its neighbour's in another.
    const bool is_high_word = number == 15 || number == 17;
    for (uint32_t lane = 0; lane < 64; ++lane) {
      state.registers[reg::kVgpr0 + number][lane] =
          is_high_word ? 1 : start + (lane + turn) % 64 * kLaneStride;
    }
  }
  return state;
}

}  // namespace wavesim::test
