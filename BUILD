cc_binary(
    name = "wavesim",
    srcs = ["//cli:main.cc"],
    # Loading the C++ runtime would take longer than checking a small kernel.
    linkopts = [
        "-static-libgcc",
        "-static-libstdc++",
    ],
    visibility = ["//visibility:public"],
    deps = ["//cli"],
)
