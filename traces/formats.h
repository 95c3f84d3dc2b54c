// A reader for each format. docs/traces.md describes them. All throw InputError.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "traces/source.h"
#include "traces/trace.h"

namespace wavesim::traces {

struct Folder {
  std::string path;
  std::vector<std::string> files;  // Sorted.

  std::string operator/(std::string_view file) const;
};

Trace read_rocprof(const Folder& folder, const TraceOptions& options);
Trace read_packet_tables(const Folder& folder, const TraceOptions& options);

bool is_gem5_log(std::string_view head);
Trace read_gem5_log(Source& source, const TraceOptions& options);

bool is_mgpusim_log(std::string_view head);
Trace read_mgpusim_log(Source& source, const TraceOptions& options);

bool is_own_trace(std::string_view head);
Trace read_own_trace(Source& source, const TraceOptions& options);

}  // namespace wavesim::traces
