cc_library(
    name = "api",
    srcs = [
        "repair.cc",
        "wavesim.cc",
    ],
    hdrs = [
        "repair.h",
        "wavesim.h",
    ],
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
