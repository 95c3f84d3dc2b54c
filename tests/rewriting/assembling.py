"""The assembler as a witness of what a text means."""

import json
import re
import subprocess

from tests.package.scratch import ScratchTest
from tools.measure.programs import ROOT

CASES = ROOT / "tests/cases"


def output_of(*command):
    return subprocess.run(command, check=True, capture_output=True).stdout


class Linked:
    """A linked code object."""

    def __init__(self, path):
        self.path = path
        self.bytes = path.read_bytes()
        lines = output_of("llvm-nm-22", path).decode().splitlines()
        self.symbols = {line.split()[2]: int(line.split()[0], 16) for line in lines}
        headers = output_of("llvm-readobj-22", "-S", "--elf-output-style=JSON", path)
        self.sections = [one["Section"] for one in json.loads(headers)[0]["Sections"]]

    def at(self, address, size):
        section = next(one for one in self.sections
                       if one["Address"] and 0 <= address - one["Address"] < one["Size"])
        offset = section["Offset"] + address - section["Address"]
        return self.bytes[offset:offset + size]

    def section(self, name):
        section = next(one for one in self.sections if one["Name"]["Name"] == name)
        return self.at(section["Address"], section["Size"])

    def flags(self):
        return self.bytes[48:52]

    def descriptor(self, kernel):
        """Without the offset to the code, which must lead to the kernel."""
        address = self.symbols[kernel + ".kd"]
        descriptor = self.at(address, 64)
        entry = address + int.from_bytes(descriptor[16:24], "little", signed=True)
        assert entry == self.symbols[kernel]
        return descriptor[:16] + descriptor[24:]

    def branch_target(self, address):
        return address + 4 + 4 * int.from_bytes(self.at(address, 2), "little", signed=True)


class AssemblingTest(ScratchTest):
    def setUp(self):
        super().setUp()
        self.need("llvm-mc-22", "ld.lld-22", "clang-22")

    def wavesim(self, *words):
        return subprocess.run(["wavesim", *words], cwd=self.folder, env=self.environment,
                              capture_output=True, text=True, timeout=300)

    def verdict(self, *words):
        done = self.wavesim("check", "--format=json", *words)
        self.assertNotEqual(done.returncode, 2, done.stderr + done.stdout)
        findings = json.loads(done.stdout)["findings"]
        return done.returncode, sorted((one["rule"], one["severity"]) for one in findings)

    def link(self, text, target, *symbols):
        chip, *features = target.split(":")
        attributes = ",".join(feature[-1] + feature[:-1] for feature in features)
        self.expect(0, "llvm-mc-22", "-triple=amdgcn-amd-amdhsa", f"-mcpu={chip}", "-filetype=obj",
                    f"-mattr={attributes}", *(f"--defsym={symbol}" for symbol in symbols),
                    self.write("witness.s", text), "-o", "witness.o")
        self.expect(0, "ld.lld-22", "-shared", "witness.o", "-o", "witness.co")
        return Linked(self.folder / "witness.co")

    def compile(self, source, target, *words):
        output = self.folder / (source.stem + (".s" if "-S" in words else ".co"))
        self.expect(0, "clang-22", "-x", "cl", "-cl-std=CL2.0", "--target=amdgcn-amd-amdhsa",
                    "-nogpulib", "-O2", f"-mcpu={target}", *words, source, "-o", output)
        return output


def instructions(text):
    return [line.split(";")[0].strip() for line in text.splitlines()
            if re.match(r"\s*(s|v|ds|global|flat|buffer)_", line)]
