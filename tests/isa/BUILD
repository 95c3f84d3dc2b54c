cc_test(
    name = "isa",
    srcs = glob(["*.cc"]),
    deps = [
        "//asm",
        "//tools/deps:gtest",
    ],
)
