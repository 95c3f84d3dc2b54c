cc_library(
    name = "isa",
    srcs = glob([
        "*.cc",
        "*.inc",
    ]),
    hdrs = glob(["*.h"]),
    visibility = ["//visibility:public"],
)
