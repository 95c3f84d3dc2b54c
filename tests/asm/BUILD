cc_test(
    name = "asm_test",
    size = "medium",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    data = ["//traces:examples"],
    deps = [
        "//api:rewrite",
        "//asm",
        "//tests/cli:invoke",
        "//tests/support",
        "//tools/deps:gtest",
    ],
)
