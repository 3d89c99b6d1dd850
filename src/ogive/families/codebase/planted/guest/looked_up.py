"""Prints, as JSON, the attributes that are looked up by name while the tests run.

Standard input gives their `paths`, and the `seconds` that one may take.
"""

import builtins
import json
import sys
from collections.abc import Callable
from typing import Any

from .suite import with_suite


def main() -> None:
    asked = json.load(sys.stdin)
    names: set[str] = set()

    def recording(lookup: Callable[..., Any]) -> Callable[..., Any]:
        def record(owner: object, name: str, *rest: object) -> Any:
            names.add(name)
            return lookup(owner, name, *rest)

        return record

    vars(builtins).update(getattr=recording(getattr), hasattr=recording(hasattr))
    with_suite(asked["paths"], lambda suite: [suite.run(test, asked["seconds"]) for test in suite.tests])
    print(json.dumps(sorted(name for name in names if isinstance(name, str))))


if __name__ == "__main__":
    main()
