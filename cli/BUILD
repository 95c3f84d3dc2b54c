exports_files(["main.cc"])

cc_library(
    name = "cli",
    srcs = glob(
        [
            "**/*.cc",
            "**/*.inc",
        ],
        exclude = ["main.cc"],
    ),
    hdrs = glob(["**/*.h"]),
    linkopts = ["-pthread"],
    visibility = ["//visibility:public"],
    deps = [
        "//hazards",
        "//isa",
        "//sim",
        "//sim/timing",
        "//tools/deps:json",
        "//tools/deps:program_options",
        "//traces",
        "//traces/replay",
    ],
)
