package(default_visibility = ["//visibility:public"])

cc_library(
    name = "traces",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = ["//isa"],
)

filegroup(
    name = "examples",
    srcs = glob(["examples/*"]),
)
