load("//tools/bazel:layers.bzl", "layers_from")

package(default_visibility = layers_from("exec"))

cc_library(
    name = "exec",
    srcs = glob(["**/*.cc"]),
    hdrs = glob(["**/*.h"]),
    # Results must not depend on what the host's compiler fuses, and lane loops need the vectorizer.
    copts = [
        "-O3",
        "-ffp-contract=off",
        "-fno-math-errno",
        "-fno-trapping-math",
    ],
    deps = ["//program"],
)
