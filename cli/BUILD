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
        "//api",
        "//hazards",
        "//isa",
        "//opt",
        "//sim",
        "//sim/timing",
        "//tools/deps:json",
        "//tools/deps:program_options",
        "//tools/deps:zlib",
        "//traces",
        "//traces/replay",
        "//verify",
    ],
)

# The binary then runs wherever the C library does, and starts sooner. The toolchain names
# -lstdc++ itself, which -static-libstdc++ would not override; --as-needed then drops it.
cc_library(
    name = "static_runtime",
    linkopts = [
        "-l:libstdc++.a",
        "-static-libgcc",
        "-Wl,--as-needed",
    ],
    visibility = ["//:__pkg__"],
)
