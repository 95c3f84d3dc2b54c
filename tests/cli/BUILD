cc_library(
    name = "invoke",
    testonly = True,
    hdrs = ["invoke.h"],
    visibility = ["//tests:__subpackages__"],
    deps = ["//cli"],
)
