package(default_visibility = ["//visibility:public"])

cc_library(
    name = "replay",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = [
        "//isa",
        "//tools/deps:json",
    ],
)

filegroup(
    name = "examples",
    srcs = glob(["examples/*"]),
)
