"""Compiles tests/kernels with clang, and finds one's way in the assembly."""

import re
from dataclasses import dataclass
from functools import cache

from tools.measure.programs import ROOT, llvm, output_of


@dataclass(frozen=True)
class Build:
    """A target as clang names it, with `/64` for RDNA in wave64."""

    name: str

    @property
    def target(self) -> str:
        return self.name.removesuffix("/64")

    @property
    def chip(self) -> str:
        return self.target.partition(":")[0]

    @property
    def wave64(self) -> bool:
        return self.name.endswith("/64")

    @property
    def generation(self) -> int:
        return int(self.chip[3:5] if self.chip[3] == "1" else self.chip[3])

    @property
    def triple(self) -> str:
        # HSA needs flat addressing, which came with gfx7.
        return "amdgcn-mesa-mesa3d" if self.generation == 6 else "amdgcn-amd-amdhsa"


BUILDS = [
    Build(name)
    for name in """
        gfx600 gfx700 gfx801 gfx803 gfx900 gfx906 gfx908 gfx90a gfx90a:xnack- gfx942 gfx950
        gfx9-4-generic gfx1010 gfx1010/64 gfx1030 gfx1030/64 gfx1100 gfx1100/64 gfx1150
        gfx1150/64 gfx1200 gfx1200/64""".split()
]


@cache
def compile_kernels(build: Build, source: str = "tests/kernels/all.cl") -> str:
    return output_of([
        llvm("clang"), f"--target={build.triple}", f"-mcpu={build.target}", "-O2", "-nogpulib",
        "-cl-std=CL1.2" if build.generation == 6 else "-cl-std=CL2.0",
        "-cl-fp32-correctly-rounded-divide-sqrt",
        # Else each kernel comes a second time, as a function that nothing calls.
        "-mllvm", "-amdgpu-internalize-symbols",
        *(["-mwavefrontsize64", "-DWAVE64"] if build.wave64 else []),
        "-S", "-o", "-", ROOT / source,
    ])


def assemble(build: Build, text: str) -> None:
    """Raises Failure unless llvm-mc accepts `text`."""
    features = [mode[-1] + mode[:-1] for mode in build.target.split(":")[1:]]
    features += ["+wavefrontsize64"] if build.wave64 else []
    output_of([llvm("llvm-mc"), f"-triple={build.triple}", f"-mcpu={build.chip}",
               f"-mattr={','.join(features)}", "-filetype=obj", "-o", "/dev/null"], text)


def routines_of(lines: list[str]) -> list[range]:
    """The lines of each kernel and function, from its label to the end of its code."""
    starts = [at for at, line in enumerate(lines) if re.match(r"\w+:\s+; @", line)]
    ends = [at for at, line in enumerate(lines) if line.startswith(".Lfunc_end")]
    return [range(start, end) for start, end in zip(starts, ends, strict=True)]


def without(pattern: str, text: str) -> str:
    """Blanks the instructions that start with `pattern`; line numbers stay.

    Those inside a call's address computation are kept: its offsets count their bytes.
    """
    address = r"(\ts_getpc_b64.*(?:\n.*){1,8}?@rel32@hi)"
    return re.sub(rf"(?m){address}|^[ \t]*(?:{pattern}).*$", r"\1", text)


def nop_states(line: str) -> int:
    nop = re.match(r"\s*s_nop (\w+)", line)
    return int(nop[1], 0) + 1 if nop else 0
