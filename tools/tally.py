"""Runs the Python tests, and counts their cases together with those of a `bazel test` run.

Usage: python3 -m tools.tally BUILD_EVENTS.json
"""

import json
import sys
import unittest
from collections import Counter
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse
from xml.etree import ElementTree

# These drive the built program, the package and Bazel itself, so they run outside Bazel.
PYTHON_TESTS = ("tests/kernels", "tests/package", "tests/traces", "tests/rewriting",
                "tests/timing")


def outcome_of(case: ElementTree.Element) -> str:
    if case.find("failure") is not None or case.find("error") is not None:
        return "failed"
    if case.find("skipped") is not None or case.get("result") in ("skipped", "suppressed"):
        return "skipped"
    return "passed"


def count_target(result: dict[str, Any]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for output in result.get("testActionOutput", []):
        if output["name"] == "test.xml":
            report = ElementTree.parse(unquote(urlparse(output["uri"]).path))
            counts.update(outcome_of(case) for case in report.iter("testcase"))
    if result["status"] != "PASSED" and not counts["failed"]:
        counts["failed"] = 1  # It died outside any case.
    return counts


def count_bazel(events_file: Path) -> Counter[str]:
    events = [json.loads(line) for line in events_file.read_text().splitlines()]
    counts: Counter[str] = Counter()
    for event in events:
        if "testResult" in event:
            counts += count_target(event["testResult"])
    ends = [event["finished"]["exitCode"]["name"] for event in events if "finished" in event]
    if ends != ["SUCCESS"] and not counts["failed"]:
        counts["failed"] = 1  # Something did not build.
    return counts


def run_python_tests() -> Counter[str]:
    modules = [
        ".".join(file.with_suffix("").parts)
        for folder in PYTHON_TESTS
        for file in sorted(Path(folder).glob("*_test.py"))
    ]
    suite = unittest.defaultTestLoader.loadTestsFromNames(modules)
    result = unittest.TextTestRunner(sys.stdout, verbosity=2).run(suite)
    # A case with several failing subtests is one failure.
    failed = {getattr(case, "test_case", case).id() for case, _ in result.failures + result.errors}
    skipped = len(result.skipped)
    passed = max(0, result.testsRun - len(failed) - skipped)
    return Counter(passed=passed, failed=len(failed), skipped=skipped)


def main() -> int:
    counts = count_bazel(Path(sys.argv[1])) + run_python_tests()
    print(f"{counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped")
    return 1 if counts["failed"] or not counts["passed"] else 0


if __name__ == "__main__":
    sys.exit(main())
