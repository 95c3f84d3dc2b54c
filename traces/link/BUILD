cc_library(
    name = "link",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//visibility:public"],
    deps = [
        "//isa",
        "//tools/deps:json",
        "//tools/deps:yaml",
        "//traces",
    ],
)
