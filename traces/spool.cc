#include "traces/spool.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "support/error.h"

namespace wavesim::traces {
namespace {

[[noreturn]] void fail() {
  throw InputError(cat("cannot keep the trace in a temporary file: ",
                       std::strerror(errno != 0 ? errno : ENOSPC)));
}

}  // namespace

Spool::Spool() {
  std::FILE* file = std::tmpfile();
  if (file == nullptr) fail();
  file_.reset(file, [](std::FILE* open) { std::fclose(open); });
}

Spool::Chunk Spool::write(std::span<const Step> steps) {
  errno = 0;
  const ssize_t written = pwrite(fileno(file_.get()), steps.data(), steps.size_bytes(), size_);
  if (std::cmp_not_equal(written, steps.size_bytes())) fail();
  return {std::exchange(size_, size_ + written), static_cast<uint32_t>(steps.size())};
}

void Spool::read(Chunk chunk, std::vector<Step>& steps) const {
  steps.resize(chunk.steps);
  const size_t bytes = steps.size() * sizeof(Step);
  if (std::cmp_not_equal(pread(fileno(file_.get()), steps.data(), bytes, chunk.offset), bytes))
    fail();
}

}  // namespace wavesim::traces
