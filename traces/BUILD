package(default_visibility = ["//visibility:public"])

cc_library(
    name = "traces",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = [
        "//isa",
        "//tools/deps:archive",
        "//tools/deps:json",
        "//tools/deps:zlib",
        "//tools/deps:zstd",
    ],
)

filegroup(
    name = "examples",
    srcs = glob(["examples/*"]),
)
