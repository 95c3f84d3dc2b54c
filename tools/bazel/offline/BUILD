# Bazel 4 wants these two for every test, whether it measures coverage or not.
[
    sh_binary(
        name = name,
        srcs = ["no_coverage.sh"],
        visibility = ["//visibility:public"],
    )
    for name in [
        "coverage_report_generator",
        "lcov_merger",
    ]
]
