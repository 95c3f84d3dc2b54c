# Libraries that come from the system's packages, on the compiler's own search paths.

package(default_visibility = ["//visibility:public"])

cc_library(
    name = "program_options",
    linkopts = ["-l:libboost_program_options.a"],
)

cc_library(name = "json")

cc_library(
    name = "gtest",
    testonly = True,
    linkopts = [
        "-lgtest_main",
        "-lgtest",
        "-pthread",
    ],
)
