// How much input is read before it is refused. docs/limits.md lists these.
#pragma once

#include <cstdint>

namespace wavesim::assembly::limits {

inline constexpr uint64_t kMebibyte = uint64_t{1} << 20U;

// A text, a piped file, a decompressed bundle, or what a tool prints.
inline constexpr uint64_t kBytes = 1024 * kMebibyte;

// In one program. Labels count apart from instructions.
inline constexpr uint32_t kInstructions = 8'000'000;
inline constexpr uint32_t kUnreadLines = 1'000'000;

// Source for the assembler, with its included files.
inline constexpr uint64_t kSourceBytes = 128 * kMebibyte;
inline constexpr uint32_t kIncludeDepth = 64;
inline constexpr uint32_t kIncludes = 10'000;

inline constexpr uint32_t kCodeObjects = 100'000;

// In one file, with all the archives within it.
inline constexpr uint32_t kMembers = 1'000'000;
inline constexpr uint32_t kContainerDepth = 8;
inline constexpr uint64_t kMemberBytes = 4096 * kMebibyte;
inline constexpr uint64_t kHeldBytes = 8192 * kMebibyte;  // Code that is kept until it is loaded.

// What compressed data may expand to: so much to begin with, and a multiple of its own size.
inline constexpr uint64_t kExpansionBytes = 256 * kMebibyte;
inline constexpr uint64_t kExpansionRatio = 200;

// For one run of a tool: so much to begin with, and more for each mebibyte of its input.
inline constexpr uint64_t kToolSeconds = 12;
inline constexpr uint64_t kToolSecondsPerMebibyte = 2;
inline constexpr uint64_t kToolMemory = 2048 * kMebibyte;
inline constexpr uint64_t kToolMemoryPerMebibyte = 16 * kMebibyte;

}  // namespace wavesim::assembly::limits
