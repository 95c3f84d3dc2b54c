package(default_visibility = ["//visibility:public"])

# The whole library. Each call also has a target of its own.
cc_library(
    name = "api",
    srcs = ["wavesim.cc"],
    hdrs = ["wavesim.h"],
    deps = [
        ":check",
        ":fix",
        ":opt",
        ":rules",
        ":run",
        ":verify",
    ],
)

cc_library(
    name = "common",
    srcs = [
        "diagnostic.cc",
        "json.cc",
        "options.cc",
        "suggest.cc",
        "write_file.cc",
    ],
    hdrs = [
        "diagnostic.h",
        "json.h",
        "options.h",
        "suggest.h",
        "write_file.h",
    ],
    deps = [
        "//isa",
        "//tools/deps:json",
        "//traces",
    ],
)

cc_library(
    name = "machine",
    srcs = ["machine.cc"],
    hdrs = ["machine.h"],
    deps = [
        ":common",
        "//isa",
        "//sim",
    ],
)

cc_library(
    name = "check",
    srcs = ["check.cc"] + glob(["check/*.cc"]),
    hdrs = ["check.h"] + glob(["check/*.h"]),
    linkopts = ["-pthread"],
    deps = [
        ":common",
        "//hazards",
        "//isa",
        "//sim/timing",
        "//tools/deps:json",
        "//traces",
    ],
)

cc_library(
    name = "rewrite",
    srcs = glob(["rewrite/*.cc"]),
    hdrs = glob(["rewrite/*.h"]),
    deps = [
        ":common",
        "//isa",
        "//traces",
    ],
)

cc_library(
    name = "fix",
    srcs = ["fix.cc"],
    hdrs = ["fix.h"],
    deps = [
        ":rewrite",
        "//hazards",
        "//isa",
        "//traces",
    ],
)

cc_library(
    name = "opt",
    srcs = ["opt.cc"],
    hdrs = ["opt.h"],
    deps = [
        ":machine",
        ":rewrite",
        "//hazards",
        "//isa",
        "//opt",
        "//sim",
        "//traces",
    ],
)

cc_library(
    name = "rules",
    srcs = ["rules.cc"],
    hdrs = ["rules.h"],
    deps = [
        ":common",
        "//hazards",
        "//isa",
    ],
)

cc_library(
    name = "run",
    srcs = ["run.cc"] + glob(["run/*.cc"]),
    hdrs = ["run.h"] + glob(["run/*.h"]),
    deps = [
        ":common",
        ":machine",
        "//isa",
        "//sim",
        "//sim/timing",
        "//traces",
        "//traces/replay",
    ],
)

cc_library(
    name = "verify",
    srcs = ["verify.cc"],
    hdrs = ["verify.h"],
    deps = [
        ":common",
        ":machine",
        "//hazards",
        "//isa",
        "//sim",
        "//sim/timing",
        "//verify",
    ],
)

cc_binary(
    name = "example",
    srcs = ["example.cc"],
    visibility = ["//tests/api:__pkg__"],
    deps = [":api"],
)
