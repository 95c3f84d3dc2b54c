cc_binary(
    name = "fit",
    srcs = ["fit.cc"],
    deps = [
        "//cli",
        "//isa",
        "//traces/replay",
    ],
)
