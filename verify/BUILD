# The only library that sees both engines.
cc_library(
    name = "verify",
    srcs = glob([
        "*.cc",
        "*.inc",
    ]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//api:__subpackages__",
        "//report:__subpackages__",
        "//tests:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = [
        "//hazards",
        "//isa",
        "//sim",
        "//traces",
    ],
)
