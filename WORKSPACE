workspace(name = "wavesim")

# Bazel 7 downloads these three to load its built-in C++ rules. The stand-in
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
    ]
]
