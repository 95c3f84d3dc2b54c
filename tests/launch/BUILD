cc_library(
    name = "harness",
    testonly = True,
    hdrs = ["harness.h"],
    deps = [
        "//asm",
        "//sim/launch",
        "//tests/support",
        "//tools/deps:gtest",
    ],
)

cc_test(
    name = "launch_test",
    srcs = glob(
        ["*_test.cc"],
        exclude = ["compiled_test.cc"],
    ),
    data = glob(["triton/*"]) + ["//:docs/semantics.md"],
    deps = [":harness"],
)

cc_test(
    name = "compiled_test",
    srcs = [
        "compiled_test.cc",
        "random_kernel.cc",
        "random_kernel.h",
    ],
    data = ["random_kernel.inc"],
    deps = [":harness"],
)
