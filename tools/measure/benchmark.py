"""Times wavesim beside llvm-mc, llvm-mca and llvm-objdump. Prints Markdown tables."""

import argparse
import json
import mmap
import os
import random
import re
import resource
import signal
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from tools.measure.programs import ROOT, WAVESIM, Failure, fix, llvm, print_heading, print_row
from tools.measure.shapes import SHAPES, TARGET, one_block, real_kernels

SIZE = 200_000
CPU_LIMIT = 300  # In seconds. llvm-mca never ends on some inputs.
ROCSPARSE = Path("/usr/lib/x86_64-linux-gnu/librocsparse.so.0")

Command = tuple[str | Path, ...]


@dataclass(frozen=True, order=True)
class Cost:
    cpu: float  # Seconds, user and system, with those of the programs that it starts.
    wall: float
    peak_bytes: int


def run_once(command: Command) -> Cost:
    with tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors)
        resource.prlimit(child.pid, resource.RLIMIT_CPU, (CPU_LIMIT, CPU_LIMIT + 1))
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        # A hazard is a result; an error or an incomplete run must not pass for a fast one.
        if child.returncode not in ((0, 1) if command[0] == WAVESIM else (0, -signal.SIGXCPU)):
            errors.seek(0)
            raise Failure(f"{' '.join(map(str, command[:8]))}: status {child.returncode}\n"
                          + errors.read(1000))
    return Cost(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss * 1024)


def cost_of(*command: str | Path) -> Cost:
    """The cheapest of as many runs as start within a second, up to 20."""
    costs = [run_once(command)]
    while len(costs) < 20 and sum(cost.cpu for cost in costs) < 1:
        costs.append(run_once(command))
    return min(costs)


def write(path: Path, lines: Iterable[str]) -> Path:
    # A child's peak memory is never below this process's, so no large text is held here.
    with path.open("w") as file:
        file.writelines(line + "\n" for line in lines)
    return path


@dataclass(frozen=True)
class Contest:
    first: Cost  # The median run of each command.
    second: Cost
    ratios: list[float]  # Of the second's time to the first's, in each round.


def in_turns(first: Command, second: Command, rounds: int) -> Contest:
    """The two take turns, so that a slow spell of the machine meets both."""
    pairs: list[tuple[Cost, Cost]] = []
    while len(pairs) < rounds and sum(other.cpu for _, other in pairs) < CPU_LIMIT / 2:
        pairs.append((run_once(first), run_once(second)))
    firsts, seconds = sorted(one for one, _ in pairs), sorted(other for _, other in pairs)
    return Contest(firsts[len(pairs) // 2], seconds[len(pairs) // 2],
                   [other.cpu / one.cpu for one, other in pairs])


def compare(job: str, ours: Command, peer: str, theirs: Command, goal: int) -> None:
    contest = in_turns(ours, theirs, rounds=15)
    beyond = "over " if contest.second.cpu >= CPU_LIMIT - 1 else ""
    print_row(job, f"{contest.first.cpu:.3f} s", f"`{peer}`", f"{beyond}{contest.second.cpu:.2f} s",
              f"{beyond}{statistics.median(contest.ratios):.1f}",
              f"{min(contest.ratios):.1f} to {max(contest.ratios):.1f}", goal)


def gemm_launch(work: Path) -> tuple[Command, Path, int]:
    """A run of one workgroup of a Triton GEMM on random numbers, so that every instruction is both
    executed and timed; its main loop; and the trips of that loop that make as many instructions."""
    depth = 32768
    numbers = random.Random(1)
    row = struct.pack(f"<{depth}e", *(numbers.uniform(-1, 1) for _ in range(depth)))
    with (work / "matrix").open("wb") as file:
        file.writelines(row[2 * i:] + row[:2 * i] for i in range(128))
    matrix = f"--arg=file:{work / 'matrix'}"
    run = (WAVESIM, "run", ROOT / f"tests/launch/triton/gemm_{TARGET}.amdgcn", "--lds=32768",
           matrix, matrix, "--arg=zeros:128x4096:f32", f"--arg=i32:{depth}", "--save=2=/dev/null")
    report = json.loads(subprocess.check_output((*run, "--listing", "--format=json")))
    most = max(line["hits"] for line in report["listing"])
    body = [line["text"] for line in report["listing"] if line["hits"] == most]
    return run, write(work / "loop.s", body), report["executed"] // len(body)


def show_peers(arguments: argparse.Namespace, work: Path) -> None:
    file = arguments.file or write(work / "kernels.s", real_kernels(SIZE))
    target = f"--target={TARGET}"
    block = write(work / "block.s", [fix("\n".join(one_block(4000)) + "\n", target)])
    chip = ("amdgcn-amd-amdhsa", f"-mcpu={TARGET}")
    mc = (llvm("llvm-mc"), "-triple", *chip, "-filetype=null")
    # Without its tables, which take it longer to print.
    mca = (llvm("llvm-mca"), "-mtriple", *chip, "-all-views=false", "-summary-view",
           "-skip-unsupported-instructions=lack-sched")

    print_heading("Beside LLVM", "Job", "wavesim", "Peer", "Peer's time", "Times as fast", "Range",
                  "Goal")
    name = file.name if arguments.file else f"{SIZE:,} instructions"
    compare(f"`check`, {name}", (WAVESIM, "check", "-j1", target, file),
            "llvm-mc", (*mc, file), 10)
    compare(f"`run`, {name}", (WAVESIM, "run", target, file),
            "llvm-mca", (*mca, "-iterations=1", file), 20)
    compare("`run`, a block of 4,000, padded, 200 times",
            (WAVESIM, "run", target, "--iterations=200", block),
            "llvm-mca", (*mca, "-iterations=200", block), 20)
    gemm, loop, trips = gemm_launch(work)
    compare("`run`, a Triton GEMM with values", gemm,
            "llvm-mca", (*mca, f"-iterations={trips}", loop), 3)


def show_growth(_: argparse.Namespace, work: Path) -> None:
    print_heading(f"From {SIZE:,} to {10 * SIZE:,} instructions", "Shape", "Command", "Time",
                  "Time at ten times", "Ratio", "Bytes per instruction", "At ten times")
    for name, shape in SHAPES.items():
        files = [write(work / f"{size}.s", shape(size)) for size in (SIZE, 10 * SIZE)]
        for command in ("check", "run"):
            job = (WAVESIM, command, f"--target={TARGET}")
            contest = in_turns((*job, files[0]), (*job, files[1]), rounds=5)
            small, large = contest.first, contest.second
            print_row(name, f"`{command}`", f"{small.cpu:.3f} s", f"{large.cpu:.2f} s",
                      f"{statistics.median(contest.ratios):.1f}", small.peak_bytes // SIZE,
                      large.peak_bytes // (10 * SIZE))


def show_small(_: argparse.Namespace, __: Path) -> None:
    print_heading("Small jobs", "Command", "Time")
    for command in ("check", "fix", "run"):
        cost = cost_of(WAVESIM, command, ROOT / "traces/examples/missing_nop.s")
        print_row(f"`{command} missing_nop.s`", f"{cost.cpu * 1000:.1f} ms")
    for target in ("gfx900", "gfx942", "gfx950", "gfx1100", "gfx1200"):
        cost = cost_of(WAVESIM, "verify", f"--target={target}")
        print_row(f"`verify --target {target}`", f"{cost.cpu:.2f} s")


def code_objects(library: Path, target: str) -> Iterator[bytes]:
    """The entries for `target` of each uncompressed offload bundle in the file."""
    with library.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data:
        for start, at in [each.span() for each in re.finditer(b"__CLANG_OFFLOAD_BUNDLE__", data)]:
            (count,), at = struct.unpack_from("<Q", data, at), at + 8
            for _ in range(count):
                offset, size, length = struct.unpack_from("<3Q", data, at)
                at += 24 + length
                if data[at - length:at].decode().endswith(f"--{target}"):
                    yield data[start + offset:start + offset + size]


def show_sweep(arguments: argparse.Namespace, work: Path) -> None:
    library, target = arguments.library, arguments.library_target
    if not library.exists():
        print(f"\nThe sweep was skipped: install librocsparse0, or give --library. No {library}")
        return
    files = []
    for number, code in enumerate(code_objects(library, target)):
        files.append(work / f"{number}.co")
        files[-1].write_bytes(code)
    if not files:
        raise Failure(f"{library} has no uncompressed code for {target}")

    print_heading(f"A sweep of {len(files)} code objects for {target}", "Command", "Time",
                  "Ratio (goal: 1.5 at most)", "Wall time")
    peer = cost_of(llvm("llvm-objdump"), "-d", *files)
    print_row("`llvm-objdump -d`", f"{peer.cpu:.1f} s", "", f"{peer.wall:.1f} s")
    for jobs in sorted({1, len(os.sched_getaffinity(0))}):
        cost = cost_of(WAVESIM, "check", f"-j{jobs}", f"--target={target}", library)
        print_row(f"`check -j {jobs}`", f"{cost.cpu:.1f} s", f"{cost.cpu / peer.cpu:.2f}",
                  f"{cost.wall:.1f} s")


TABLES = {"peers": show_peers, "growth": show_growth, "small": show_small, "sweep": show_sweep}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", action="append", choices=TABLES, help="default: all")
    parser.add_argument("--file", type=Path, help=f"{TARGET} assembly, in place of tests/kernels")
    parser.add_argument("--library", type=Path, default=ROCSPARSE, help="what to sweep")
    parser.add_argument("--library-target", default="gfx90a:xnack-", metavar="TARGET")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        for table in arguments.table or TABLES:
            TABLES[table](arguments, Path(work))


if __name__ == "__main__":
    try:
        main()
    except Failure as failure:
        sys.exit(f"error: {failure}")
