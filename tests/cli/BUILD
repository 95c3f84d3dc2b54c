cc_library(
    name = "invoke",
    testonly = True,
    hdrs = ["invoke.h"],
    visibility = ["//tests:__subpackages__"],
    deps = ["//cli"],
)

cc_test(
    name = "cli_test",
    size = "small",
    srcs = glob(["*_test.cc"]) + ["support.h"],
    data = [
        "//tests/cases:reports",
        "//tests/cases:rules",
    ],
    deps = [
        ":invoke",
        "//api:common",
        "//asm",
        "//cli",
        "//report:common",
        "//tests/support",
        "//tools/deps:gtest",
        "//tools/deps:json",
    ],
)

sh_test(
    name = "layering_test",
    size = "small",
    srcs = ["layering_test.sh"],
    data = ["//cli:sources"],
)
