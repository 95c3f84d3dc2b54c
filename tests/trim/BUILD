cc_test(
    name = "trim_test",
    size = "medium",
    srcs = glob(["*.cc"]),
    data = ["memory_model.cl"],
    deps = [
        "//api:check",
        "//asm",
        "//hazards",
        "//tests/cli:invoke",
        "//tests/support",
        "//tools/deps:gtest",
        "//verify",
    ],
)
