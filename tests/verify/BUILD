cc_test(
    name = "verify_test",
    size = "medium",
    timeout = "long",
    srcs = glob(["*_test.cc"]),
    data = [
        "//tests/cases:reports",
        "//tests/cases:rules",
    ],
    shard_count = 4,
    deps = [
        "//asm",
        "//hazards",
        "//sim/machines",
        "//sim/scoreboard",
        "//sim/timing",
        "//tests/cli:invoke",
        "//tests/support",
        "//tools/deps:gtest",
        "//tools/deps:json",
        "//verify",
    ],
)
