cc_library(
    name = "timing",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    textual_hdrs = glob(["*.inc"]),
    visibility = ["//visibility:public"],
    deps = [
        "//isa",
        "//tools/deps:json",
    ],
)
