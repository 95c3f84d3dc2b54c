cc_test(
    name = "traces_test",
    size = "small",
    srcs = glob([
        "*.cc",
        "*.h",
    ], exclude = ["fix_test.cc"]),
    data = ["//traces:examples"],
    deps = [
        "//tests/cli:invoke",
        "//tests/support",
        "//tools/deps:gtest",
        "//traces",
    ],
)
