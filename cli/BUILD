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
        "//isa",
        "//tools/deps:json",
        "//tools/deps:program_options",
    ],
)
