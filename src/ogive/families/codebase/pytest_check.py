"""Runs inside a check's sandbox: pytest, with one line for each test and nothing that varies."""

import os
import sys

import pytest


class Outcomes:
    def __init__(self) -> None:
        self.lines: list[str] = []

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call" or not report.passed:
            self.lines.append(f"{report.nodeid} {report.outcome}\n")


if __name__ == "__main__":
    outcomes = Outcomes()
    with os.fdopen(os.dup(1), "w") as output:
        os.dup2(2, 1)
        options = ["-q", "--tb=short", "-p", "no:cacheprovider", "--rootdir=/task"]
        status = pytest.main([*options, *sys.argv[1:]], plugins=[outcomes])
        output.writelines(sorted(outcomes.lines))
    sys.exit(status)
