"""Thread traces on disk: what the hardware measured, and copies that no longer say so."""

import json
import shutil
import tarfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

WAVE_FILES = "se*_sm*_sl*_wv*.json"


@dataclass(frozen=True)
class Cycles:
    all: int
    working: int  # Outside counter waits and barriers.


def target_of(trace: Path) -> str:
    return trace.name.split("_")[0]


def is_rocprof(trace: Path) -> bool:
    return (trace / "code.json").exists()


def gather(places: Iterable[Path], scratch: Path) -> list[Path]:
    """The folders named gfxNNN_* in these places, and those that archives of such names hold."""
    traces = {}
    for place in places:
        for entry in place.glob("gfx*_*"):
            if entry.name.endswith(".tar.xz"):
                with tarfile.open(entry) as archive:
                    for member in archive:
                        if member.isfile() and (content := archive.extractfile(member)):
                            folder = scratch / entry.name.removesuffix(".tar.xz")
                            folder.mkdir(exist_ok=True)
                            (folder / Path(member.name).name).write_bytes(content.read())
                            traces[folder.name] = folder
            elif entry.is_dir():
                traces[entry.name] = entry
    return [traces[name] for name in sorted(traces, key=lambda name: (name[3] != "9", name))]


def measure_and_erase(trace: Path, copy: Path) -> dict[str, Cycles]:
    """Each wave's recorded cycles. The copy keeps only paths, placement and starts."""
    copy.mkdir(parents=True)
    shutil.copyfile(trace / "filenames.json", copy / "filenames.json")
    code = json.loads((trace / "code.json").read_text())["code"]
    (copy / "code.json").write_text(json.dumps({"code": [row[:6] for row in code]}))
    waits = {row[2] for row in code if row[0].startswith(("s_waitcnt", "s_barrier"))}
    recorded = {}
    for file in trace.glob(WAVE_FILES):
        wave = json.loads(file.read_text())["wave"]
        steps = wave["instructions"]
        cycles = steps[-1][0] - steps[0][0]
        waited = sum(duration for _, _, _, duration, row in steps if row in waits)
        recorded[file.stem] = Cycles(cycles, cycles - waited)
        kept: dict[str, Any] = {key: wave[key] for key in ("begin", "cu", "simd", "slot")}
        kept["instructions"] = [[0, category, 0, 0, row] for _, category, _, _, row in steps]
        (copy / file.name).write_text(json.dumps({"wave": kept}))
    return recorded


def streams_of(saved_trace: str) -> dict[str, str]:
    """Each wave's instructions, one to a line, from what `run --save-trace` wrote."""
    texts: list[str] = []
    positions: dict[str, int] = {}
    streams: dict[str, list[str]] = {}
    stream: list[str] = []
    for line in saved_trace.splitlines():
        keyword, *rest = line.split() or [""]
        if keyword.startswith("0x"):
            positions[keyword] = len(texts)
            texts.append(" ".join(rest))
        elif keyword == "wave":
            stream = streams.setdefault(rest[0], [])
        elif keyword == "run":
            first, last = (positions[address] for address in rest[0].split("-"))
            times = int(rest[1][1:]) if rest[1:] and rest[1].startswith("x") else 1
            stream += texts[first:last + 1] * times
    return {name: "\n".join(lines) + "\n" for name, lines in streams.items()}
