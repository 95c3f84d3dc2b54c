"""Nothing here builds Starlark documentation."""

def bzl_library(**_kwargs):
    pass
