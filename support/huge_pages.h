#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>

namespace wavesim {

// For a container that is about to be filled to much of its capacity. Page faults are otherwise a
// quarter of the time that a large file takes to read.
template <typename Container>
void prefer_huge_pages(Container& container) {
  constexpr size_t kHugePage = size_t{2} << 20U;
  void* start = container.data();
  size_t bytes = container.capacity() * sizeof(typename Container::value_type);
  if (bytes < 2 * kHugePage || std::align(kHugePage, kHugePage, start, bytes) == nullptr) return;
  madvise(start, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
}

}  // namespace wavesim
