cc_library(
    name = "timing",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    textual_hdrs = glob(["*.inc"]),
    visibility = [
        "//:__pkg__",
        "//api:__subpackages__",
        "//opt:__subpackages__",
        "//report:__subpackages__",
        "//sim:__pkg__",
        "//tests:__subpackages__",
        "//tools:__subpackages__",
        "//verify:__pkg__",
    ],
    deps = [
        "//isa",
        "//tools/deps:json",
    ],
)
