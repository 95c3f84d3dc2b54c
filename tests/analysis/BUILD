cc_test(
    name = "analysis",
    srcs = glob(["*.cc"]),
    deps = [
        "//asm",
        "//tools/deps:gtest",
    ],
)
