"""A question template: a wording with blanks, and the plan that answers it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

from ogive.families.inventory.defects import DEFECTS
from ogive.families.inventory.plans.plan import Answer, Plan
from ogive.families.inventory.strata import AnswerType, Tier

Solver = Callable[..., Plan[Answer]]

_BLANK = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Template:
    name: str
    domain: str
    tier: Tier
    type: AnswerType
    wording: str  # Each {blank} names one of an island's pools, and an argument of `solve`.
    solve: Solver

    @cached_property
    def blanks(self) -> tuple[str, ...]:
        return tuple(_BLANK.findall(self.wording))

    def fill(self, values: dict[str, str]) -> str:
        return _BLANK.sub(lambda blank: f'"{values[blank[1]]}"', self.wording)

    def parse(self, question: str) -> dict[str, str] | None:
        """The values in the blanks, or None if the question has another wording."""
        match = self._pattern.fullmatch(question)
        if match is None:
            return None
        return dict(zip(self.blanks, match.groups(), strict=True))

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile('"([^"]*)"'.join(map(re.escape, _BLANK.split(self.wording)[::2])))


class Domain:
    """Collects one domain's templates, through decorators such as `@domain.simple.count(wording)`."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.templates: list[Template] = []
        self.simple = _Decorators(self, Tier.SIMPLE)
        self.medium = _Decorators(self, Tier.MEDIUM)
        self.advanced = _Decorators(self, Tier.ADVANCED)
        self.expert = _Decorators(self, Tier.EXPERT)


class _Decorators:
    """One decorator for each answer type, which registers a function as a template of one tier."""

    def __init__(self, domain: Domain, tier: Tier) -> None:
        self._domain, self._tier = domain, tier
        self.count = partial(self._register, AnswerType.COUNT)
        self.list = partial(self._register, AnswerType.LIST)
        self.value = partial(self._register, AnswerType.VALUE)
        self.boolean = partial(self._register, AnswerType.BOOLEAN)

    def explanation(self, scope: str, defects: tuple[str, ...]) -> Callable[[Solver], Solver]:
        """Registers an audit, whose wording defines the defects without saying which is present."""
        meanings = "".join(f"\n- {defect}: {DEFECTS[defect]}" for defect in defects)
        task = "Exactly one of these defects is present. Which is it, and what is at fault?"
        return self._register(AnswerType.EXPLANATION, f"Audit {scope}. {task}{meanings}")

    def _register(self, kind: AnswerType, wording: str) -> Callable[[Solver], Solver]:
        def decorate(solve: Solver) -> Solver:
            # The function's name is stored as a tag, and seeds the choice of values for the blanks.
            name = solve.__name__.replace("_", "-")
            self._domain.templates.append(Template(name, self._domain.name, self._tier, kind, wording, solve))
            return solve

        return decorate
