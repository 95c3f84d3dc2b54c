load("//tools/bazel:python_tests.bzl", "python_tests")

cc_test(
    name = "clock_test",
    size = "small",
    srcs = ["clock_test.cc"],
    deps = [
        "//asm:builder",
        "//sim/timing",
        "//tools/deps:gtest",
    ],
)

python_tests(glob(["*_test.py"]))
