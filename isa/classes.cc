#include "isa/classes.h"

#include <algorithm>
#include <array>

namespace wavesim::isa {
namespace {

struct Description {
  std::string_view name;
  std::string_view meaning;
};

constexpr auto kDescriptions = std::to_array<Description>({
#define CLASS(name, meaning) {#name, meaning},
#include "isa/classes.inc"
#undef CLASS
});

}  // namespace

std::string_view name_of(Class member) { return kDescriptions[static_cast<size_t>(member)].name; }

std::string_view meaning_of(Class member) {
  return kDescriptions[static_cast<size_t>(member)].meaning;
}

std::optional<Class> find_class(std::string_view name) {
  const auto* found = std::ranges::find(kDescriptions, name, &Description::name);
  if (found == kDescriptions.end()) return std::nullopt;
  return static_cast<Class>(found - kDescriptions.begin());
}

}  // namespace wavesim::isa
