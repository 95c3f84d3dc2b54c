load("//tools/bazel:layers.bzl", "layers_from")

package(default_visibility = layers_from("asm"))

# For code that writes instructions of its own, and reads no file.
cc_library(
    name = "builder",
    srcs = ["program_builder.cc"],
    hdrs = ["program_builder.h"],
    deps = ["//analysis"],
)

cc_library(
    name = "asm",
    srcs = glob(
        ["**/*.cc"],
        exclude = ["program_builder.cc"],
    ),
    hdrs = glob(
        ["**/*.h"],
        exclude = ["program_builder.h"],
    ),
    deps = [
        "//tools/deps:archive",
        "//tools/deps:json",
        "//tools/deps:yaml",
        "//tools/deps:zlib",
        "//tools/deps:zstd",
        ":builder",
    ],
)
