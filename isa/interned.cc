#include "isa/interned.h"

#include <deque>
#include <mutex>
#include <string>
#include <unordered_map>

namespace wavesim::isa {
namespace {

struct Pool {
  std::mutex mutex;
  std::deque<std::string> strings;
  std::unordered_map<std::string_view, uint32_t> numbers;
};

Pool& pool() {
  static Pool instance;
  return instance;
}

}  // namespace

uint32_t intern(std::string_view text) {
  auto& [mutex, strings, numbers] = pool();
  const std::scoped_lock lock(mutex);
  if (const auto found = numbers.find(text); found != numbers.end()) return found->second;
  const auto number = static_cast<uint32_t>(strings.size());
  numbers.emplace(strings.emplace_back(text), number);
  return number;
}

std::string_view interned(uint32_t number) {
  const std::scoped_lock lock(pool().mutex);
  return pool().strings[number];
}

}  // namespace wavesim::isa
