cc_binary(
    name = "wavesim",
    srcs = ["//cli:main.cc"],
    visibility = ["//visibility:public"],
    deps = [
        "//cli",
        "//cli:static_runtime",  # Last, for linkers that read each archive once.
    ],
)

exports_files(["docs/semantics.md"])
