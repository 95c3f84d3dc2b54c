#include "traces/read.h"

#include <algorithm>
#include <filesystem>

#include "support/error.h"
#include "traces/formats.h"

namespace wavesim::traces {
namespace {

namespace fs = std::filesystem;

Folder list(const fs::path& path) {
  Folder folder{path.string()};
  std::error_code error;
  for (fs::directory_iterator entry(path, error), end; !error && entry != end;
       entry.increment(error)) {
    folder.files.push_back(entry->path().filename().string());
  }
  if (error) throw InputError(folder.path, 0, "cannot read the folder: " + error.message());
  std::ranges::sort(folder.files);
  return folder;
}

}  // namespace

std::string Folder::operator/(std::string_view file) const {
  return (fs::path(path) / file).string();
}

std::optional<Trace> read_trace_folder(const std::string& path, const TraceOptions& options) {
  std::error_code error;
  const fs::path name = fs::path(path).filename();
  if ((name == "code.json" || name == "code.tsv") && fs::is_regular_file(path, error)) {
    const fs::path parent = fs::path(path).parent_path();
    return read_trace_folder(parent.empty() ? "." : parent.string(), options);
  }
  if (path == "-" || !fs::is_directory(path, error)) return std::nullopt;

  const Folder folder = list(path);
  if (std::ranges::count(folder.files, "code.json") != 0) return read_rocprof(folder, options);
  if (std::ranges::count(folder.files, "code.tsv") != 0) return read_packet_tables(folder, options);

  std::vector<std::string> dispatches = folder.files;
  std::erase_if(dispatches,
                [](const std::string& file) { return !file.starts_with("ui_output_"); });
  if (dispatches.size() == 1) return read_trace_folder(folder / dispatches.front(), options);
  throw InputError(path, 0,
                   dispatches.empty()
                       ? "this folder is no trace: it has neither code.json nor code.tsv"
                       : "this folder holds several traces; name one of " + join(dispatches, ", "));
}

std::optional<Trace> read_trace_file(Source& source, const TraceOptions& options) {
  if (is_own_trace(source.head())) return read_own_trace(source, options);
  if (is_mgpusim_log(source.head())) return read_mgpusim_log(source, options);
  if (is_gem5_log(source.head())) return read_gem5_log(source, options);
  if (trim(source.head()).starts_with('{')) {
    source.fail("this JSON file is no trace by itself; name the folder that rocprofv3 wrote");
  }
  return std::nullopt;
}

}  // namespace wavesim::traces
