"""Tests in Python, which drive the built program."""

def python_tests(files):
    """Makes a test of each file, with the file's name."""
    for file in files:
        native.sh_test(
            name = file[:-len(".py")],
            size = "large",
            srcs = ["//tools/bazel:run_unittest.py"],
            args = ["$(rootpath //:wavesim)", "$(rootpath %s)" % file],
            data = [file, "//:wavesim"],
            # They read the checkout and run the machine's LLVM, so no result is cached.
            tags = ["external"],
        )
