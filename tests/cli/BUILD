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
        "//cli",
        "//isa",
        "//tests/support",
        "//tools/deps:gtest",
        "//tools/deps:json",
    ],
)
