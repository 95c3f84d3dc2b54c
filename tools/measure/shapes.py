"""gfx942 programs of a given size, line by line: real code, and shapes that strain an analysis."""

import itertools
import re
from collections.abc import Callable, Iterator
from functools import cache

from tools.measure.kernels import Build, compile_kernels, routines_of

TARGET = "gfx942"
Shape = Callable[[int], Iterator[str]]


def is_instruction(line: str) -> bool:
    return re.match(r"\t[a-z]", line) is not None


@cache
def compiled_kernels() -> list[list[str]]:
    """Labels and instructions alone. Calls are left out, as llvm-mca cannot model them."""
    lines = compile_kernels(Build(TARGET)).split("\n")
    routines = [
        [line for line in lines[routine.start:routine.stop] if re.match(r"\t[a-z]|\.LBB", line)]
        for routine in routines_of(lines)
    ]
    return [code for code in routines if not any("pc_b64" in line for line in code)]


def real_kernels(size: int) -> Iterator[str]:
    for number, code in enumerate(itertools.cycle(compiled_kernels())):
        yield f"\t.globl k{number}\n\t.type k{number},@function\nk{number}:"
        yield from (line.replace(".LBB", f".L{number}_") for line in code)
        size -= sum(map(is_instruction, code))
        if size <= 0:
            return


def one_block(size: int) -> Iterator[str]:
    """The same instructions as a single straight line."""
    code = [line for kernel in compiled_kernels() for line in kernel
            if is_instruction(line) and not re.search("branch|endpgm|pc_b64|@rel32", line)]
    return itertools.islice(itertools.cycle(code), size)


def many_blocks(size: int) -> Iterator[str]:
    for number in range(size // 8):
        register = 8 + number % 32
        yield f"""\
\ts_cmp_eq_u32 s2, {number % 64}
\ts_cbranch_scc1 .Lelse{number}
\tglobal_load_dword v{register}, v0, s[0:1]
\ts_branch .Lend{number}
.Lelse{number}:
\tds_read_b32 v{register}, v0
\tv_add_f32 v2, v2, v3
.Lend{number}:
\ts_waitcnt vmcnt(0) lgkmcnt(0)
\tv_add_f32 v1, v1, v{register}"""


def deep_loops(size: int, depth: int = 100) -> Iterator[str]:
    for nest in range(size // (6 * depth)):
        for level in range(depth):
            yield f".L{nest}_{level}:\n\tglobal_load_dword v{8 + level}, v0, s[0:1]"
            yield "\tv_mul_f32 v2, v2, v3"
        for level in reversed(range(depth)):
            yield f"\ts_waitcnt vmcnt(0)\n\tv_add_f32 v1, v1, v{8 + level}"
            yield f"\ts_cmp_eq_u32 s2, {level % 64}\n\ts_cbranch_scc1 .L{nest}_{level}"


def loads_in_flight(size: int, ahead: int = 60) -> Iterator[str]:
    for loop in range(size // (3 * ahead + 1)):
        yield f".L{loop}:"
        for register in range(8, 8 + ahead):
            yield f"\ts_waitcnt vmcnt({ahead - 1})\n\tv_add_f32 v1, v1, v{register}"
            yield f"\tglobal_load_dword v{register}, v0, s[0:1]"
        yield f"\ts_cbranch_scc1 .L{loop}"


SHAPES: dict[str, Shape] = {
    "Compiled kernels": real_kernels,
    "One block": one_block,
    "A branch in every 4 instructions": many_blocks,
    "Loops 100 deep": deep_loops,
    "Loops with 60 loads in flight": loads_in_flight,
}
