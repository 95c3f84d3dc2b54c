// --print: what registers or LDS hold as a wave reaches a line.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "exec/element_type.h"
#include "sim/launch/workgroup.h"

namespace wavesim::api {

struct Printout {
  // Of a vector register, the lanes in order; a lane's narrow elements start with its lowest.
  struct Row {
    std::string name;
    std::vector<std::optional<uint64_t>> elements;  // None where a bit is unknown.
    unsigned per_lane = 0;                          // 0 unless it is a vector register.
    std::optional<uint64_t> address;                // In LDS.
  };

  isa::Index at = 0;
  int wave = 0;
  int64_t visit = 0;  // From 1.
  exec::LaneMask exec = 0;
  const exec::ElementType* type = nullptr;
  std::vector<Row> rows;
};

// Watches one wave of each workgroup that it observes.
class Watcher : public sim::Observer {
 public:
  static constexpr int64_t kDefaultVisits = 4;

  // Each request is "WHAT[,WHAT...][:TYPE]@PLACE[#VISIT]". Throws InputError.
  Watcher(const wavesim::Program& program, const std::vector<std::string>& requests, int wave);

  void before(const sim::Workgroup& workgroup, int wave, isa::Index at) override;

  int wave() const { return wave_; }
  const std::vector<Printout>& printouts() const { return printouts_; }

  // On the requests that were not met, or not at every visit.
  std::vector<std::string> notes() const;

 private:
  struct LdsRange {
    uint64_t first = 0;
    uint64_t end = 0;
  };

  struct Request {
    std::string text;
    std::vector<isa::RegisterRange> registers;
    std::vector<LdsRange> lds;
    const exec::ElementType* type = nullptr;
    std::optional<int64_t> only_visit;
    int64_t visits = 0;
  };

  void add(const wavesim::Program& program, std::string_view text);
  static void add_item(const wavesim::Program& program, std::string_view item, Request& request);

  int wave_;
  std::vector<Request> requests_;
  std::unordered_map<isa::Index, std::vector<size_t>> requests_at_;
  std::vector<Printout> printouts_;
};

}  // namespace wavesim::api
