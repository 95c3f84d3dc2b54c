// Recognises a trace by its content, and reads it. Everything here throws InputError.
#pragma once

#include <optional>
#include <string>

#include "traces/source.h"
#include "traces/trace.h"

namespace wavesim::traces {

// None if `path` is neither a folder nor the code file of a trace's folder.
std::optional<Trace> read_trace_folder(const std::string& path, const TraceOptions& options);

// None, with nothing read, if the source is no trace.
std::optional<Trace> read_trace_file(Source& source, const TraceOptions& options);

}  // namespace wavesim::traces
