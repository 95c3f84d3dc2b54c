cc_test(
    name = "traces_test",
    size = "medium",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    data = ["//traces:examples"],
    deps = [
        "//api:rewrite",
        "//tests/cli:invoke",
        "//tests/support",
        "//tools/deps:gtest",
        "//traces",
    ],
)
