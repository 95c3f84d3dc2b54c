"""A test that calls `wavesim run`."""

import json
from pathlib import Path
from typing import Any

from tests.package.scratch import ScratchTest


class RunTest(ScratchTest):
    def run_text(self, status: int, *words: str | Path) -> str:
        return self.expect(status, "wavesim", "run", *words)

    def run_json(self, status: int, *words: str | Path) -> Any:
        return json.loads(self.run_text(status, *words, "--format=json"))

    def simulate(self, code: str, *words: str, status: int = 0) -> Any:
        return self.run_json(status, self.write("code.s", code), "--target=gfx942", *words)

    def hits(self, code: str, *words: str) -> dict[int, int]:
        """How often each line ran."""
        listing = self.simulate(code, "--listing", *words)["listing"]
        return {line["line"]: line["hits"] for line in listing}
