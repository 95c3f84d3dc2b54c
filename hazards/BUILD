cc_library(
    name = "hazards",
    srcs = glob(["**/*.cc"]),
    hdrs = glob(["**/*.h"]),
    # Not //sim: the two engines are worth comparing only while they are independent.
    visibility = [
        "//api:__subpackages__",
        "//opt:__subpackages__",
        "//report:__subpackages__",
        "//tests:__subpackages__",
        "//tools:__subpackages__",
        "//verify:__subpackages__",
    ],
    deps = [
        "//isa",
        "//tools/deps:json",
    ],
)
