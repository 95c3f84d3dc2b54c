"""Lists the checkout's files and their compiler flags. As a program, writes compile_commands.json.

Usage: python3 -m tools.sources
"""

import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def files(*suffixes: str) -> list[str]:
    """Tracked or new, but not ignored."""
    listing = subprocess.check_output(
        ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], cwd=ROOT)
    names = map(os.fsdecode, listing.split(b"\0"))
    return sorted(name for name in names if (ROOT / name).is_file() and name.endswith(suffixes))


def flags_of(source: str) -> list[str]:
    flags = ["-std=c++20", "-I.", "-Wall", "-Wextra", "-Wno-missing-field-initializers"]
    if source.startswith("tools/opcodes/"):
        flags += ["-isystem", "/usr/lib/llvm-22/include"]
    return flags


if __name__ == "__main__":
    commands = [
        {"directory": str(ROOT), "file": name, "arguments": ["g++", *flags_of(name), "-c", name]}
        for name in files(".cc")
    ]
    (ROOT / "compile_commands.json").write_text(json.dumps(commands, indent=2) + "\n")
