"""A plan is a generator that yields tool calls, is sent their results, and returns an answer."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

from ogive.families.inventory.netbox.api import Api, Row
from ogive.families.inventory.netbox.tools import Call, use_tool

_T = TypeVar("_T")
Plan: TypeAlias = Generator[Call, Row, _T]


class Unanswerable(Exception):
    """The data gives this question no single, fair answer."""


class Tie(Unanswerable):
    """A maximum is not unique."""


@dataclass(frozen=True)
class Answer:
    value: Any  # A whole number, a sorted list of names, some text, or a boolean.
    unfiltered: Any = None  # What a player would say who ignored the question's last condition.
    defect: str | None = None


def run_plan(plan: Plan[_T], api: Api, max_calls: int) -> _T:
    try:
        call = next(plan)
        for _ in range(max_calls):
            call = plan.send(use_tool(api, *call))
    except StopIteration as stop:
        result: _T = stop.value
        return result
    raise Unanswerable(f"it takes more than {max_calls} calls")
