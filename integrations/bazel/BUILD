exports_files(["wavesim_test.bzl"])
