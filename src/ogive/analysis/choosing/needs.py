"""The bars that a row must meet, as a user writes them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ogive.analysis.card_parts import FamilyCard
from ogive.core.errors import UsageError
from ogive.core.number_format import level_text
from ogive.core.text import clip

_NEED = re.compile(
    r"\s*(?:(?P<family>.+?)\s*[: ]\s*)?(?P<measure>threshold|score)\s*(?:>=?|≥)\s*"
    r"(?P<bar>-?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,2})?)\s*(?P<percent>%?)\s*",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Need:
    family: FamilyCard
    measure: str  # "threshold" or "score".
    bar: float

    @property
    def on_threshold(self) -> bool:
        return self.measure == "threshold"


def read_needs(texts: Sequence[str], families: Sequence[FamilyCard], default: str | None) -> list[Need]:
    """Of two bars for one measure, the higher stands. `default` is the family of a need that names none."""
    if not families:
        raise UsageError("The study has no trials yet. Run it first.")
    needs: dict[tuple[str, str], Need] = {}
    for text in texts:
        need = _need(text, families, default)
        known = needs.setdefault((need.family.family, need.measure), need)
        if need.bar > known.bar:
            needs[need.family.family, need.measure] = need
    return list(needs.values())


def _need(text: str, families: Sequence[FamilyCard], default: str | None) -> Need:
    found = _NEED.fullmatch(text)
    if not found:
        raise UsageError(
            f"Cannot read the need {clip(text, 80)!r}. Write 'threshold>=40', 'score>=0.8' or "
            "'sat:threshold>=4', in quotes, or the shell takes the > for a file."
        )
    family = _family(found["family"] or default, families, text)
    need = Need(family, found["measure"].lower(), float(found["bar"]) / (100 if found["percent"] else 1))
    if need.on_threshold:
        _check_threshold(need, percent=bool(found["percent"]))
    elif not 0 < need.bar < 1:
        raise UsageError(
            f"No trials can settle {text.strip()!r}. Give a score above 0 and below 1, as in 0.8 or 80%."
        )
    return need


def _family(name: str | None, families: Sequence[FamilyCard], need: str) -> FamilyCard:
    names = [family.family for family in families]
    if name is None and len(families) > 1:
        raise UsageError(
            f"The study has several families: {', '.join(names)}. "
            f"Name one, as in --need '{names[0]}:{need.strip()}'."
        )
    if name is None:
        return families[0]
    exact = [family for family in families if family.family == name]
    matches = exact or [family for family in families if re.split("[:@]", family.family)[0] == name]
    if len(matches) != 1:
        raise UsageError.unknown("family", name, names)
    return matches[0]


def _check_threshold(need: Need, *, percent: bool) -> None:
    family, dial = need.family, need.family.dial
    if not family.rows[0].source.condition.design.curve:
        raise UsageError(f"{family.family} has no threshold. Ask for a score, as in --need 'score>=0.8'.")
    if percent or not dial.low <= need.bar <= dial.high:
        raise UsageError(
            f"That threshold is off the dial of {family.family}, so no trial could show it. "
            f"Give a level of {dial.name} from {level_text(dial.low)} to {level_text(dial.high)}."
        )
