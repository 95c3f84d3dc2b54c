#include "asm/link/linker.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "asm/branches.h"
#include "support/error.h"

namespace wavesim::assembly {
namespace {

constexpr uint64_t kGotAddress = kLoadAddress + Linker::kMaxImageBytes;

uint64_t allocate(uint64_t& used, uint64_t size, uint64_t alignment) {
  alignment = std::clamp<uint64_t>(alignment, 1, Linker::kMaxImageBytes);
  const uint64_t start = (used + alignment - 1) / alignment * alignment;
  if (size > Linker::kMaxImageBytes || start + size > Linker::kMaxImageBytes) {
    throw InputError("the code and data take more than 1 GiB, which is the limit");
  }
  used = start + size;
  return start;
}

}  // namespace

Linker::Linker(const Input& input) : program_(input.program), layout_(traced_layout(input)) {
  executable_.addresses.reserve(program_.size());
  for (isa::Index at = 0; at < program_.size(); ++at) {
    executable_.addresses.push_back(kLoadAddress + layout_.offset_of(at));
  }
}

void Linker::add_descriptor(const std::string& kernel, const KernelDescriptor& descriptor) {
  descriptors_[kernel] = descriptor;
  lds_size_ = std::max<uint64_t>(lds_size_, descriptor.group_segment_size);
}

uint64_t Linker::place_code(uint64_t size, uint64_t alignment) {
  return kLoadAddress + allocate(image_size_, size, alignment);
}

uint64_t Linker::place_data(uint64_t size, uint64_t alignment) {
  constexpr uint64_t kMinAlignment = 256;
  return place_code(size, std::max(alignment, kMinAlignment));
}

uint64_t Linker::place_in_lds(uint64_t size, uint64_t alignment) {
  return allocate(lds_size_, size, alignment);
}

uint64_t Linker::got_entry_of(uint64_t symbol) {
  const uint64_t next = got_offsets_.size() * sizeof symbol;
  return kGotAddress + got_offsets_.emplace(symbol, next).first->second;
}

std::optional<uint64_t> Linker::relocate(Relocation type, std::optional<uint64_t> symbol,
                                         int64_t addend, uint64_t place) {
  using enum Relocation;
  if (type == relative64) return kLoadAddress + addend;
  if (!symbol) return std::nullopt;
  switch (type) {
    case abs32:
    case abs32_lo:
    case abs64: return *symbol + addend;
    case abs32_hi: return (*symbol + addend) >> 32U;
    case rel32:
    case rel32_lo:
    case rel64: return *symbol + addend - place;
    case rel32_hi: return (*symbol + addend - place) >> 32U;
    case gotpcrel:
    case gotpcrel32_lo: return got_entry_of(*symbol) + addend - place;
    case gotpcrel32_hi: return (got_entry_of(*symbol) + addend - place) >> 32U;
    default: return std::nullopt;
  }
}

void Linker::write(Segment& segment, uint64_t offset, size_t size, std::optional<uint64_t> value) {
  if (offset > segment.size || size > segment.size - offset) {
    throw InputError(cat("a relocation lies outside section ", segment.name));
  }
  if (!value) return segment.unknown.push_back({offset, size});
  if (segment.bytes.size() < offset + size) segment.bytes.resize(offset + size);
  std::memcpy(&segment.bytes[offset], &*value, size);
}

Executable Linker::finish() && {
  if (!got_offsets_.empty()) {
    Segment got{".got", kGotAddress, got_offsets_.size() * sizeof(uint64_t)};
    for (const auto& [symbol, offset] : got_offsets_) write(got, offset, sizeof symbol, symbol);
    executable_.segments.push_back(std::move(got));
  }
  std::erase_if(executable_.segments, [](const Segment& part) { return part.size == 0; });
  for (const Routine& routine : program_.routines) {
    if (routine.entry != Entry::kernel) continue;
    Kernel kernel{routine.name, routine.first, routine.wave_size};
    if (const auto found = descriptors_.find(routine.name); found != descriptors_.end()) {
      kernel.descriptor = found->second;
    }
    if (const auto found = metadata_.find(routine.name); found != metadata_.end()) {
      kernel.metadata = found->second;
    }
    executable_.kernels.push_back(std::move(kernel));
  }
  return std::move(executable_);
}

}  // namespace wavesim::assembly
