cc_library(
    name = "launch",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    linkopts = ["-pthread"],
    visibility = ["//visibility:public"],
    deps = [
        "//exec",
        "//isa",
    ],
)
