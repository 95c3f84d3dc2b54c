cc_library(
    name = "isa",
    srcs = glob([
        "*.cc",
        "*.inc",
        "threading/*.cc",
    ]),
    hdrs = glob([
        "*.h",
        "modifiers.inc",
        "threading/*.h",
    ]),
    visibility = ["//visibility:public"],
)
