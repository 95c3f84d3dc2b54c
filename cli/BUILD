exports_files(["main.cc"])

cc_library(
    name = "cli",
    srcs = glob(
        [
            "**/*.cc",
            "**/*.inc",
        ],
        exclude = [
            "check/check.cc",
            "check/examiner.cc",
            "check/savings.cc",
            "fix.cc",
            "main.cc",
        ],
    ),
    hdrs = glob(["**/*.h"]),
    linkopts = ["-pthread"],
    visibility = ["//visibility:public"],
    deps = [
        "//isa",
        "//sim",
        "//sim/timing",
        "//tools/deps:json",
        "//tools/deps:program_options",
        "//traces",
        "//traces/replay",
    ],
)
