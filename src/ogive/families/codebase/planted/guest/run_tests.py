"""Prints each test's score as JSON. Standard input gives `paths`, `seconds` and `only`, which may be null."""

import json
import os
import sys
from typing import Any

from .suite import Suite, with_suite

# One is enough to fail, and hundreds would take minutes.
_MAX_TIMEOUTS = 3


def scores(suite: Suite, only: list[str] | None, seconds: float) -> dict[str, Any]:
    found: dict[str, int] = {}
    timed_out: list[str] = []
    for test in suite.tests:
        if (only is None or test in only) and len(timed_out) < _MAX_TIMEOUTS:
            result = suite.run(test, seconds)
            found[test] = result.score
            if result.timed_out:
                timed_out.append(test)
    return {"scores": found, "timed_out": timed_out, "errors": suite.errors}


if __name__ == "__main__":
    asked = json.load(sys.stdin)
    answer = with_suite(asked["paths"], lambda suite: scores(suite, asked["only"], asked["seconds"]))
    print(json.dumps(answer), flush=True)
    os._exit(0)  # Without waiting for any thread that a test has left behind.
