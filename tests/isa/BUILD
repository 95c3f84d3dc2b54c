cc_test(
    name = "isa",
    srcs = glob(["*.cc"]),
    deps = [
        "//isa",
        "//traces",
        "//tools/deps:gtest",
    ],
)
