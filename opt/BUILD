cc_library(
    name = "opt",
    srcs = glob(["**/*.cc"]),
    hdrs = glob(["**/*.h"]),
    visibility = ["//visibility:public"],
    deps = [
        "//hazards",
        "//isa",
        "//isa/limits",
        "//sim",
        "//sim/timing",
    ],
)
