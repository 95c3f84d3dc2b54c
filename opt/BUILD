cc_library(
    name = "opt",
    srcs = glob(["**/*.cc"]),
    hdrs = glob(["**/*.h"]),
    visibility = [
        "//api:__subpackages__",
        "//report:__subpackages__",
        "//tests:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = [
        "//hazards",
        "//isa",
        "//isa/limits",
        "//sim",
        "//sim/timing",
    ],
)
