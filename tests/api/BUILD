cc_test(
    name = "api_test",
    size = "small",
    srcs = ["api_test.cc"],
    data = [
        "//api:example",
        "//traces:examples",
    ],
    deps = [
        "//api",
        "//tools/deps:gtest",
    ],
)
