"""Prints each test's score as JSON.

Standard input gives `paths`, `seconds`, `only`, which may be null, and the `wanted` tests and files.
"""

import json
import os
import sys
from functools import partial
from typing import Any

from .suite import Suite, with_suite

# One is enough to fail, and hundreds would take minutes.
_MAX_TIMEOUTS, _MAX_TIMEOUTS_IF_WANTED = 3, 20


def scores(suite: Suite, only: list[str] | None, wanted: set[str], seconds: float) -> dict[str, Any]:
    found: dict[str, int] = {}
    timed_out: list[str] = []
    for test in suite.tests:
        is_wanted = test in wanted or test.partition("::")[0] in wanted
        patience = _MAX_TIMEOUTS_IF_WANTED if is_wanted else _MAX_TIMEOUTS
        if (only is None or test in only) and len(timed_out) < patience:
            result = suite.run(test, seconds)
            found[test] = result.score
            if result.timed_out:
                timed_out.append(test)
    return {"scores": found, "timed_out": timed_out, "errors": suite.errors}


if __name__ == "__main__":
    asked = json.load(sys.stdin)
    job = partial(scores, only=asked["only"], wanted=set(asked["wanted"]), seconds=asked["seconds"])
    answer = with_suite(asked["paths"], job)
    print(json.dumps(answer), flush=True)
    os._exit(0)  # Without waiting for any thread that a test has left behind.
