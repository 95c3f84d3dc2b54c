"""A third opinion on counter waits, for clang's gfx6 to gfx9 output alone.

It shares nothing with wavesim: it follows each load down every path, by the text, and asks whether
a destination register is named again before a wait covers the load.
"""

import re
from dataclasses import dataclass

VECTOR_MEMORY = re.compile(r"(buffer|global|scratch|flat)_(load|store|atomic)")
HAS_RESULT = re.compile(
    r"s_(buffer_)?load|ds_(read|swizzle|b?permute|\w+_rtn)|\w+_atomic.* (glc|sc0)"
    r"|(buffer|global|scratch|flat)_load(?!.*[_ ]lds)"
)


@dataclass(frozen=True)
class Statement:
    text: str
    queue: str  # "vector", "lds", "scalar" or none.
    result: set[str]
    others: set[str]


def registers_in(text: str) -> set[str]:
    return {
        f"{file}{number}"
        for file, one, first, last in re.findall(r"\b([vsa])(?:(\d+)\b|\[(\d+):(\d+)])", text)
        for number in range(int(one or first), int(one or last) + 1)
    }


def parse(line: str) -> Statement:
    text = line.partition(";")[0].strip()
    if not HAS_RESULT.match(text):
        result, rest = "", text
    else:
        result, _, rest = text.partition(",")
    queue = ""
    if VECTOR_MEMORY.match(text):
        queue = "vector"
    elif text.startswith("ds_"):
        queue = "lds"
    elif result:
        queue = "scalar"
    return Statement(text, queue, registers_in(result), registers_in(rest))


def successors(code: list[Statement], labels: dict[str, int], at: int) -> list[int]:
    mnemonic, _, operand = code[at].text.partition(" ")
    if mnemonic == "s_branch":
        return [labels[operand]]
    if mnemonic.startswith("s_cbranch"):
        return [labels[operand], at + 1]
    leaves = mnemonic in ("s_endpgm", "s_setpc_b64", "s_swappc_b64") or at + 1 == len(code)
    return [] if leaves else [at + 1]


def is_used_early(code: list[Statement], labels: dict[str, int], start: int, depth: int) -> bool:
    load = code[start]
    counter = "vmcnt" if load.queue == "vector" else "lgkmcnt"
    full = depth if load.queue == "vector" else 15
    seen = set()
    work = [(start + 1, 0)]  # A place, and how many younger operations queue behind the load.
    while work:
        at, younger = state = work.pop()
        if state in seen or younger >= full:
            continue
        seen.add(state)
        statement = code[at]
        wait = re.search(rf"{counter}\((\d+)\)", statement.text)
        if wait and int(wait[1]) <= younger:
            continue
        in_order = statement.queue == load.queue != "scalar"
        if load.result & (statement.others if in_order else statement.others | statement.result):
            return True
        work += [(to, younger + in_order) for to in successors(code, labels, at)]
    return False


def loads_used_early(routine: list[str], generation: int) -> set[int]:
    code = [parse(line) for line in routine]
    labels = {each.text[:-1]: at for at, each in enumerate(code) if each.text.endswith(":")}
    depth = 63 if generation == 9 else 15
    loads = (at for at, statement in enumerate(code) if statement.result)
    return {at for at in loads if is_used_early(code, labels, at, depth)}
