#!/usr/bin/env python3
"""Runs one file of Python tests for Bazel, and lists its cases in Bazel's XML report.

Usage: run_unittest.py WAVESIM FILE
"""

import os
import sys
import unittest
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[2]


def write_report(result: unittest.TestResult, path: str) -> None:
    # A case with several failing subtests is one failure.
    failed = {getattr(case, "test_case", case).id() for case, _ in result.failures + result.errors}
    suite = ElementTree.Element("testsuite")
    for outcome, names in (("failure", failed), ("skipped", [c.id() for c, _ in result.skipped])):
        for name in names:
            ElementTree.SubElement(ElementTree.SubElement(suite, "testcase", name=name), outcome)
    for number in range(len(suite), result.testsRun):
        ElementTree.SubElement(suite, "testcase", name=f"case {number}")
    ElementTree.ElementTree(suite).write(path)


def main() -> int:
    os.environ["WAVESIM"] = os.path.abspath(sys.argv[1])
    os.chdir(ROOT)
    sys.path.insert(0, str(ROOT))
    module = ".".join(Path(sys.argv[2]).with_suffix("").parts)
    suite = unittest.defaultTestLoader.loadTestsFromName(module)
    result = unittest.TextTestRunner(verbosity=2).run(suite)
    write_report(result, os.environ["XML_OUTPUT_FILE"])
    return 0 if result.wasSuccessful() else 1


if __name__ == "__main__":
    sys.exit(main())
