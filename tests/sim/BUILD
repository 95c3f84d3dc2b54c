cc_test(
    name = "sim_test",
    size = "medium",
    srcs = glob(["*_test.cc"]),
    data = [
        "//tests/cases:llc",
        "//tests/cases:reports",
    ],
    deps = [
        "//isa",
        "//sim",
        "//tests/support",
        "//tools/deps:gtest",
        "//tools/deps:json",
    ],
)
