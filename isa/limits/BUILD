# Only code that writes instructions of its own needs these.
cc_library(
    name = "limits",
    srcs = ["encodable.cc"],
    hdrs = ["encodable.h"],
    visibility = ["//visibility:public"],
    deps = ["//isa"],
)
