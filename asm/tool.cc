#include "asm/tool.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "asm/limits.h"
#include "support/process.h"
#include "support/text.h"

namespace wavesim::assembly {
namespace {

constexpr std::string_view kAdvice =
    "install LLVM 22 (`apt install llvm-22`, or conda-forge's llvm-tools) or ROCm, or name the "
    "folder that has its tools with --llvm-bin";

bool mentions(std::string_view text, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(phrases, [text](auto one) { return text.find(one) != text.npos; });
}

std::vector<std::string> folders_to_search(const LoadOptions& options) {
  if (!options.llvm_bin.empty()) return {options.llvm_bin};
  std::vector<std::string> folders;
  if (const char* path = std::getenv("PATH")) {
    for (const std::string_view folder : split(path, ':')) folders.emplace_back(folder);
  }
  const char* rocm = std::getenv("ROCM_PATH");
  folders.push_back(cat(rocm != nullptr ? rocm : "/opt/rocm", "/llvm/bin"));
  return folders;
}

Caps caps_for(std::string_view input) {
  const uint64_t mebibytes = input.size() / limits::kMebibyte;
  return {.seconds = limits::kToolSeconds + (mebibytes * limits::kToolSecondsPerMebibyte),
          .memory = limits::kToolMemory + (mebibytes * limits::kToolMemoryPerMebibyte),
          .output = limits::kBytes};
}

// Why the tool's answer is none at all; empty if it is one.
std::string trouble_with(const Exit& exit, const Caps& caps) {
  constexpr std::string_view kHint = "; does the input expand without bound?";
  if (mentions(exit.errors, {"is not a recognized processor", "unable to get target",
                             "can't find target", "nknown command line argument",
                             "error: unknown argument", "no disassembler for target"})) {
    return cat("is too old for this target, or was built without AMDGPU; ", kAdvice);
  }
  if (exit.kind == Exit::Kind::out_of_time) {
    return cat("was stopped at the time limit of ", caps.seconds, " seconds");
  }
  if (exit.kind == Exit::Kind::too_much_output) {
    return cat("was stopped at the output limit of ", caps.output / limits::kMebibyte, " MiB",
               kHint);
  }
  if (exit.code != 0 && mentions(exit.errors, {"out of memory", "bad_alloc", "llocation failed"})) {
    return cat("was stopped at the memory limit of ", caps.memory / limits::kMebibyte, " MiB",
               kHint);
  }
  return exit.kind == Exit::Kind::crashed ? cat("crashed with signal ", exit.code) : "";
}

std::string features_of(const isa::Target& target) {
  std::vector<std::string> features;
  if (target.is_rdna()) features.push_back(cat("+wavefrontsize", target.wave_size));
  if (target.chip->has_xnack && target.xnack != isa::Xnack::any) {
    features.emplace_back(target.xnack == isa::Xnack::on ? "+xnack" : "-xnack");
  }
  if (target.sramecc != isa::Sramecc::any) {
    features.emplace_back(target.sramecc == isa::Sramecc::on ? "+sramecc" : "-sramecc");
  }
  return join(features, ",");
}

}  // namespace

std::string ToolRun::first_error() const {
  const std::vector<std::string_view> lines = split(errors, '\n');
  const auto error =
      std::ranges::find_if(lines, [](auto line) { return mentions(line, {"error"}); });
  if (error != lines.end()) return std::string(*error);
  return lines.empty() ? "it gave no reason" : std::string(lines[0]);
}

// Where a folder has several versions, the one without a suffix is seldom the newest.
std::string Tools::find(std::string_view tool) const {
  constexpr int kOldest = 14;
  constexpr int kNewest = 40;
  for (const std::string& folder : folders_to_search(options_)) {
    for (int version = kNewest; version >= kOldest - 1; --version) {
      std::string path = cat(folder, '/', tool, version < kOldest ? "" : cat('-', version));
      if (access(path.c_str(), X_OK) == 0) return path;
    }
  }
  const std::string where = options_.llvm_bin.empty() ? "on the PATH" : "in " + options_.llvm_bin;
  throw InputError(file_, 0, cat("this takes ", tool, ", which is not ", where, "; ", kAdvice));
}

ToolRun Tools::run(std::string_view tool, std::vector<std::string> arguments,
                   std::string_view input) const {
  const std::string path = find(tool);
  arguments.insert(arguments.begin(), path);
  const Caps caps = caps_for(input);
  Exit exit;
  try {
    exit = run_process(std::move(arguments), input, caps);
  } catch (const std::system_error& error) {
    throw InputError(file_, 0, cat("cannot run ", path, ": ", error.what()));
  }
  const std::string trouble = trouble_with(exit, caps);
  if (!trouble.empty()) throw InputError(file_, 0, cat(path, ' ', trouble));
  return {exit.code == 0, std::move(exit.output), std::move(exit.errors)};
}

std::string Tools::output_of(std::string_view tool, std::vector<std::string> arguments,
                             std::string_view input) const {
  ToolRun result = run(tool, std::move(arguments), input);
  if (result.succeeded && !result.output.empty()) return std::move(result.output);
  throw InputError(file_, 0, cat(tool, " failed: ", result.first_error()));
}

std::vector<std::string> assembler_arguments(const isa::Target& target) {
  return {"-triple=amdgcn-amd-amdhsa", cat("-mcpu=", target.chip->llvm_name()),
          "-mattr=" + features_of(target)};
}

std::vector<std::string> disassembler_arguments(const isa::Target& target) {
  std::vector<std::string> arguments = {"-", cat("--mcpu=", target.chip->llvm_name())};
  if (target.is_rdna()) arguments.push_back(cat("--mattr=+wavefrontsize", target.wave_size));
  return arguments;
}

}  // namespace wavesim::assembly
