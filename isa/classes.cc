#include "isa/classes.h"

#include <algorithm>
#include <array>

namespace wavesim::isa {
namespace {

constexpr auto kNames = std::to_array<std::string_view>({
#define CLASS(name, meaning) #name,
#include "isa/classes.inc"
#undef CLASS
});

}  // namespace

std::string_view name_of(Class member) { return kNames[static_cast<size_t>(member)]; }

std::optional<Class> find_class(std::string_view name) {
  const auto* found = std::ranges::find(kNames, name);
  if (found == kNames.end()) return std::nullopt;
  return static_cast<Class>(found - kNames.begin());
}

}  // namespace wavesim::isa
