"""A template: a wording with blanks, and the plan that answers it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from ogive.families.inventory.defects import DEFECTS
from ogive.families.inventory.plans import Answer, Plan
from ogive.families.inventory.strata import AnswerType, Tier

Solver = Callable[..., Plan[Answer]]

_BLANK = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Template:
    name: str
    domain: str
    tier: Tier
    type: AnswerType
    wording: str  # Each {blank} names a pool of the survey, and an argument of `solve`.
    solve: Solver

    @cached_property
    def blanks(self) -> tuple[str, ...]:
        return tuple(_BLANK.findall(self.wording))

    def write(self, values: dict[str, str]) -> str:
        return _BLANK.sub(lambda blank: f'"{values[blank[1]]}"', self.wording)

    def read(self, question: str) -> dict[str, str] | None:
        """The values that this wording was filled with, if it is the question's."""
        found = self._pattern.fullmatch(question)
        return dict(zip(self.blanks, found.groups(), strict=True)) if found else None

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile('"([^"]*)"'.join(map(re.escape, _BLANK.split(self.wording)[::2])))


class Domain:
    """The templates of one domain. Calling it gives a decorator that adds one."""

    def __init__(self, name: str) -> None:
        self._name = name
        self.templates: list[Template] = []

    def __call__(self, tier: Tier, answer_type: str, wording: str) -> Callable[[Solver], Solver]:
        def add(solve: Solver) -> Solver:
            name = solve.__name__.replace("_", "-")
            self.templates.append(Template(name, self._name, tier, AnswerType(answer_type), wording, solve))
            return solve

        return add


def audit(scope: str, kinds: tuple[str, ...]) -> str:
    """The wording of an explanation question, which defines its defects without saying which is there."""
    meanings = "".join(f"\n- {kind}: {DEFECTS[kind]}" for kind in kinds)
    return (
        f"Audit {scope}. Exactly one of these defects is present. Which is it, and what is at "
        f"fault?{meanings}"
    )
