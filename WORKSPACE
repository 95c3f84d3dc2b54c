workspace(name = "wavesim")

# Bazel downloads these to load its built-in rules (the last two only in version 4). The stand-in
# re-exports the native rules, so that a build needs no network.
[
    local_repository(
        name = name,
        path = "tools/bazel/offline",
    )
    for name in [
        "bazel_skylib",
        "rules_cc",
        "rules_python",
        "rules_java",
        "remote_coverage_tools",
    ]
]
