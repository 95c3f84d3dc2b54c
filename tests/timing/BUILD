cc_test(
    name = "clock_test",
    size = "small",
    srcs = ["clock_test.cc"],
    deps = [
        "//isa",
        "//sim/timing",
        "//tools/deps:gtest",
    ],
)
