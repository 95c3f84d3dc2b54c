cc_test(
    name = "sim_test",
    size = "medium",
    srcs = glob(["*_test.cc"]),
    data = [
        "first_release_gfx942.json",
        "llc_differences.tsv",
        "//tests/cases:llc",
        "//tests/cases:reports",
        "//tests/cases:rules",
    ],
    deps = [
        "//asm",
        "//sim/machines",
        "//sim/scoreboard",
        "//tests/support",
        "//tools/deps:gtest",
        "//tools/deps:json",
    ],
)
