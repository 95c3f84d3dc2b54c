cc_test(
    name = "hazards",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    data = glob(["cases/*"]) + [
        "//tests/cases:llc",
        "//tests/cases:reports",
    ],
    deps = [
        "//asm:builder",
        "//hazards",
        "//tests/support",
        "//tools/deps:gtest",
        "//tools/deps:json",
    ],
)
