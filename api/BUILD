cc_library(
    name = "api",
    srcs = ["wavesim.cc"],
    hdrs = ["wavesim.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//hazards",
        "//isa",
        "//sim",
        "//sim/timing",
        "//traces",
    ],
)

cc_binary(
    name = "example",
    srcs = ["example.cc"],
    visibility = ["//tests/api:__pkg__"],
    deps = [":api"],
)
