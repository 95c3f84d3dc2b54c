cc_test(
    name = "exec",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    deps = [
        "//exec",
        "//isa",
        "//tools/deps:gtest",
    ],
)
