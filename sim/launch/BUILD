load("//tools/bazel:layers.bzl", "layers_from")

package(default_visibility = layers_from("sim"))

cc_library(
    name = "launch",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    linkopts = ["-pthread"],
    deps = [
        "//analysis",
        "//exec",
    ],
)
