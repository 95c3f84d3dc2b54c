cc_test(
    name = "verify_test",
    size = "medium",
    srcs = glob(["*_test.cc"]),
    deps = [
        "//asm",
        "//hazards",
        "//sim/machines",
        "//sim/scoreboard",
        "//tests/cli:invoke",
        "//tests/support",
        "//tools/deps:gtest",
        "//tools/deps:json",
        "//verify",
    ],
)
