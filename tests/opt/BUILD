# One binary: linking is most of the cost of a test this small.
cc_test(
    name = "opt_test",
    size = "small",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    data = [
        "rewrites.txt",
        "//tests/launch:triton_kernels",
    ],
    deps = [
        "//asm:builder",
        "//hazards",
        "//opt",
        "//sim/machines",
        "//sim/scoreboard",
        "//tests/cli:invoke",
        "//tests/launch:harness",
        "//tests/launch:random_kernel",
        "//tests/support",
        "//tools/deps:gtest",
    ],
)
