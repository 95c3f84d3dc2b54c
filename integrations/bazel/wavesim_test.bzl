"""A test that fails where AMD GPU assembly, or a code object, has a hazard."""

def _quote(word):
    return "'" + word.replace("'", "'\\''") + "'"

def _wavesim_test(ctx):
    options = ["--target=" + ctx.attr.target] if ctx.attr.target else []
    folders = depset([file.short_path.rpartition("/")[0] or "." for file in ctx.files.hdrs])
    for folder in folders.to_list():
        options += ["-I", "./" + folder]

    # The test's own `args` arrive as "$@".
    script = ctx.actions.declare_file(ctx.label.name + ".sh")
    ctx.actions.write(script, is_executable = True, content = """#!/bin/sh
exec {wavesim} check {options} "$@" -- {files}
""".format(
        wavesim = _quote("./" + ctx.executable.wavesim.short_path),
        options = " ".join([_quote(option) for option in options]),
        files = " ".join([_quote(file.short_path) for file in ctx.files.srcs]),
    ))
    files = ctx.files.srcs + ctx.files.hdrs + ctx.files.data + [ctx.executable.wavesim]
    return [DefaultInfo(executable = script, runfiles = ctx.runfiles(files))]

wavesim_test = rule(
    implementation = _wavesim_test,
    test = True,
    attrs = {
        "srcs": attr.label_list(
            doc = "Assembly, listings, code objects or libraries, written or generated.",
            allow_empty = False,
            allow_files = True,
            mandatory = True,
        ),
        "hdrs": attr.label_list(doc = "Files for `.include`.", allow_files = True),
        "data": attr.label_list(doc = "Files that `args` name, as a baseline.", allow_files = True),
        "target": attr.string(doc = "Such as gfx942, for files that do not say."),
        "wavesim": attr.label(
            doc = "The program, if not the one built from source.",
            allow_files = True,
            cfg = "target",
            default = Label("//:wavesim"),
            executable = True,
        ),
    },
)
