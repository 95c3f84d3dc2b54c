cc_library(
    name = "support",
    testonly = True,
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//tests:__subpackages__"],
    deps = ["//support"],
)
