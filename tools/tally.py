"""Counts the cases of a `bazel test` run, and of the Python tests that it left out.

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


def count_bazel(events: list[Any]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for event in events:
        if "testResult" in event:
            counts += count_target(event["testResult"])
    ends = [event["finished"]["exitCode"]["name"] for event in events if "finished" in event]
    if ends != ["SUCCESS"] and not counts["failed"]:
        counts["failed"] = 1  # Something did not build.
    return counts


def run_other_python_tests(events: list[Any]) -> Counter[str]:
    done = {event["id"]["testResult"]["label"].lstrip("@/").replace(":", "/") + ".py"
            for event in events if "testResult" in event}
    modules = [".".join(file.with_suffix("").parts)
               for file in sorted(Path("tests").rglob("*_test.py")) if str(file) not in done]
    suite = unittest.defaultTestLoader.loadTestsFromNames(modules)
    result = unittest.TextTestRunner(sys.stdout, verbosity=2).run(suite)
    # A case with several failing subtests is one failure.
    failed = {getattr(case, "test_case", case).id() for case, _ in result.failures + result.errors}
    skipped = len(result.skipped)
    passed = max(0, result.testsRun - len(failed) - skipped)
    return Counter(passed=passed, failed=len(failed), skipped=skipped)


def main() -> int:
    events = [json.loads(line) for line in Path(sys.argv[1]).read_text().splitlines()]
    counts = count_bazel(events) + run_other_python_tests(events)
    print(f"{counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped")
    return 1 if counts["failed"] or not counts["passed"] else 0


if __name__ == "__main__":
    sys.exit(main())
