package(default_visibility = ["//tests:__subpackages__"])

filegroup(
    name = "reports",
    srcs = glob(["reports/*"]),
)

filegroup(
    name = "llc",
    srcs = glob(["*.jsonl"]),
)

filegroup(
    name = "rules",
    srcs = glob(["rules/*"]),
)
