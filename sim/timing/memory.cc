#include "sim/timing/memory.h"

#include <algorithm>
#include <utility>

namespace wavesim::sim::timing {
namespace {

constexpr int64_t kKilobyte = 1024;

}  // namespace

Cycle QueuedStage::serve(Cycle earliest, int cycles) {
  const Cycle start = std::max(earliest, free_);
  starts_.add(start);
  free_ = start + cycles;
  return free_;
}

Answer Lds::request(const Operation& operation, Cycle now) {
  const int rate =
      parameters_[operation.stores ? Parameter::lds_write_bytes : Parameter::lds_read_bytes];
  const int busy = (operation.bytes + rate - 1) / rate + operation.busy;
  const int data_on_bus = (operation.sent - 1) * parameters_[Parameter::bus_cycles];
  const Cycle through = banks_.serve(now, busy);
  return {through + data_on_bus + parameters_[Parameter::lds_latency] + operation.latency, busy};
}

Cycle VectorMemory::accepts_at(Cycle now) {
  if (now > awake_until_) awake_from_ = now + parameters_[Parameter::vmem_wake];
  const Cycle at = std::max({now, awake_from_, addresses_.accepts_at()});
  awake_until_ = at + parameters_[Parameter::vmem_sleep];
  return at;
}

// The time from which this many more bytes can be in flight.
Cycle VectorMemory::make_room(int bytes, Cycle now) {
  const int64_t window = parameters_[Parameter::vmem_window] * kKilobyte;
  while (!in_flight_.empty() && bytes_in_flight_ + bytes > window) {
    now = std::max(now, in_flight_.front().end);
    bytes_in_flight_ -= in_flight_.front().bytes;
    in_flight_.pop_front();
  }
  return now;
}

Answer VectorMemory::request(const Operation& operation, Cycle now) {
  const int translation =
      std::max(parameters_[Parameter::vmem_address_cycles] *
                   (operation.wide ? parameters_[Parameter::vmem_wide_factor] : 1),
               parameters_[Parameter::vmem_scatter_cycles] * operation.pieces / kMaxPieces);
  const int page_walk = std::exchange(cold_, false) ? parameters_[Parameter::vmem_first_access] : 0;
  const Cycle sent =
      addresses_.serve(make_room(operation.bytes, now), translation + page_walk + operation.busy);

  const bool hits = cached_ || operation.shared;
  const int latency = parameters_[hits ? Parameter::l2_latency : Parameter::vmem_latency];
  const Parameter memory_rate =
      operation.stores ? Parameter::vmem_store_cycles : Parameter::vmem_load_cycles;
  const int transfer =
      static_cast<int>(int64_t{operation.bytes} *
                       parameters_[hits ? Parameter::l2_cycles : memory_rate] / kKilobyte);
  last_answer_ = std::max(sent + latency + operation.latency, last_answer_ + transfer);
  in_flight_.push_back({last_answer_, operation.bytes});
  bytes_in_flight_ += operation.bytes;
  return {last_answer_, std::max(translation, transfer)};
}

// The loads that wait for one line get their answers a turn apart.
Cycle ScalarCache::request(const Operation& operation, Cycle now) {
  Cycle& answer = answered_[operation.cache_line];
  const Cycle hit = now + std::min(parameters_[Parameter::smem_hit_latency],
                                   parameters_[Parameter::smem_latency]);
  answer = answer < 0 ? now + parameters_[Parameter::smem_latency]
                      : std::max(answer + parameters_[Parameter::issue_period], hit);
  in_flight_.add(answer);
  return answer;
}

}  // namespace wavesim::sim::timing
