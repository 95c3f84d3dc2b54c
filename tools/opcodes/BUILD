# These need LLVM 22's headers and library (llvm-22-dev), so `//...` leaves them out.
cc_library(
    name = "llvm_assembler",
    srcs = ["llvm_assembler.cc"],
    hdrs = ["llvm_assembler.h"],
    copts = [
        "-isystem/usr/include/llvm-22",
        "-isystem/usr/include/llvm-c-22",
        "-fno-rtti",
    ],
    linkopts = ["-lLLVM-22"],
    tags = ["manual"],
    visibility = ["//tests/opcodes:__pkg__"],
    deps = ["//isa"],
)

#   bazel run //tools/opcodes > isa/opcode_table.inc.new && mv isa/opcode_table.inc{.new,}
cc_binary(
    name = "opcodes",
    srcs = [
        "generate.cc",
        "shapes.cc",
        "shapes.h",
    ],
    tags = ["manual"],
    deps = [":llvm_assembler"],
)
