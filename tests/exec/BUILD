cc_test(
    name = "exec",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    deps = [
        "//asm:builder",
        "//exec",
        "//tools/deps:gtest",
    ],
)
