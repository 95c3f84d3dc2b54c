# One binary: linking is most of the cost of a test this small.
cc_test(
    name = "opt_test",
    size = "small",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    data = ["rewrites.txt"],
    deps = [
        "//asm:builder",
        "//hazards",
        "//opt",
        "//sim/machines",
        "//sim/scoreboard",
        "//tests/cli:invoke",
        "//tests/support",
        "//tools/deps:gtest",
    ],
)
