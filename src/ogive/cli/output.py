"""What every command shares: exit statuses, `--json`, and the two output streams."""

import sys
from enum import IntEnum
from typing import TYPE_CHECKING, Annotated

import typer

from ogive.core.json_encoding import to_json
from ogive.core.text import printable

if TYPE_CHECKING:
    from ogive._statistics.result import Result

JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else, on standard output.")]


class Status(IntEnum):
    DONE = 0
    CHECK_FAILED = 1
    BAD_INPUT = 2
    STOPPED = 3
    INTERRUPTED = 130


def print_json(value: object, *, indent: int | None = 2) -> None:
    print(to_json(value, indent=indent))


def print_result(result: "Result", json: bool) -> None:
    if json:
        print_json(result.to_dict())
    else:
        print(result)


def tell(message: str) -> None:
    """Progress and messages go to standard error."""
    print(printable(message), file=sys.stderr, flush=True)
