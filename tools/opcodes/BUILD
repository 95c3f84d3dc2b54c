# Needs LLVM 22's headers and library (llvm-22-dev), so `//...` leaves it out.
#   bazel run //tools/opcodes > isa/opcode_table.inc.new && mv isa/opcode_table.inc{.new,}
cc_binary(
    name = "opcodes",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    copts = [
        "-isystem/usr/include/llvm-22",
        "-isystem/usr/include/llvm-c-22",
        "-fno-rtti",
    ],
    linkopts = ["-lLLVM-22"],
    tags = ["manual"],
    deps = ["//isa"],
)
