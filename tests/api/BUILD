cc_test(
    name = "api_test",
    size = "small",
    srcs = glob(["*_test.cc"]),
    data = [
        "//api:example",
        "//traces:examples",
    ],
    deps = [
        "//api",
        "//asm",
        "//tools/deps:gtest",
    ],
)
