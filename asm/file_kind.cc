#include "asm/file_kind.h"

#include "asm/file_bytes.h"
#include "asm/text/lines.h"
#include "support/text.h"

namespace wavesim::assembly {
namespace {

constexpr std::string_view kCodeSuffixes = ".s .asm .gcn .amdgcn .hsaco .co .kpack";
constexpr std::string_view kForeignSuffixes =
    ".bazel .bzl .c .cc .cl .cmake .cpp .csv .cu .cuh .cxx .diff .h .hip .hpp .html .inc .ipynb "
    ".json .jsonl .ll .llir .md .mir .mlir .patch .py .pyi .rs .rst .sarif .sh .td .tsv .ttgir "
    ".ttir .yaml .yml";

std::string suffix_of(std::string_view name) {
  const size_t dot = name.find_last_of("./");
  return dot == std::string_view::npos ? "/" : lowercase(name.substr(dot));
}

}  // namespace

FileKind kind_of(std::string_view name, std::string_view opening) {
  const std::string suffix = suffix_of(name);
  if (is_one_of(suffix, kCodeSuffixes)) return FileKind::code;
  if (is_binary(opening) && !is_utf16(opening)) return FileKind::unknown;
  const bool is_foreign = is_one_of(suffix, kForeignSuffixes) || opening.starts_with("#!");
  return is_foreign ? FileKind::foreign : FileKind::unknown;
}

std::optional<std::string> how_to_compile(std::string_view name) {
  const std::string suffix = suffix_of(name);
  const auto advice = [name](std::string_view language, std::string_view command) {
    return cat("this is ", language, ", not assembly; compile it first, as in `", command, ' ',
               name, " -o kernel.s`, and give wavesim the result");
  };
  if (is_one_of(suffix, ".hip .cu .cpp .cc .cxx")) {
    return advice("HIP or C++ source", "hipcc --offload-arch=gfx942 --cuda-device-only -O3 -S");
  }
  if (is_one_of(suffix, ".cl .c")) {
    return advice("OpenCL or C source",
                  "clang --target=amdgcn-amd-amdhsa -mcpu=gfx942 -nogpulib -O3 -S");
  }
  if (is_one_of(suffix, ".ll .llir")) {
    return advice("LLVM IR", "llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942");
  }
  if (suffix != ".py") return std::nullopt;
  return "this is Python, not assembly; compile its kernels first, and give wavesim the .amdgcn "
         "or .hsaco files, which Triton leaves in ~/.triton/cache";
}

}  // namespace wavesim::assembly
