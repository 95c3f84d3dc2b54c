// `wavesim opt`: peephole rewrites and merged memory accesses, padded again.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/machine.h"
#include "api/rewrite/rewrite.h"
#include "opt/report.h"

namespace wavesim::api {

enum class FloatMode : uint8_t { hip, graphics };

struct OptOptions {
  InputOptions input;
  RewriteOptions rewrite;
  std::string rules = "default";
  MachineOptions machine;
  std::vector<std::string> passes;  // One name each. Empty: all.
  bool explain = false;
  bool contract = false;
  bool no_signed_zeros = false;
  std::optional<FloatMode> float_mode;
  bool plain_buffers = false;
  bool werror = false;
};

struct OptResult : RewriteResult {
  opt::Report report;  // It indexes `before.program`.
};

// Throws InputError, and writes nothing, where a rewrite has no place in the text.
OptResult optimize(const Source& source, const OptOptions& options = {});

}  // namespace wavesim::api
