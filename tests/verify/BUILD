cc_test(
    name = "verify_test",
    size = "medium",
    srcs = glob(["*_test.cc"]),
    deps = [
        "//hazards",
        "//isa",
        "//sim",
        "//tests/cli:invoke",
        "//tests/support",
        "//tools/deps:gtest",
        "//tools/deps:json",
        "//traces",
        "//verify",
    ],
)
