load("//tools/bazel:python_tests.bzl", "python_tests")

python_tests(glob(
    ["**/*_test.py"],
    # These run Bazel themselves, so tools/test runs them afterwards.
    exclude = [
        "package/archive_test.py",
        "package/integrations_test.py",
    ],
))
