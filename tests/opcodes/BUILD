# tools/test adds this where llvm-22-dev is installed.
cc_test(
    name = "classes_test",
    srcs = ["classes_test.cc"],
    tags = ["manual"],
    deps = [
        "//isa",
        "//tools/deps:gtest",
        "//tools/opcodes:llvm_assembler",
    ],
)
