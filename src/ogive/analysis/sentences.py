"""The card's summary: who differs, what is open, what is flagged, and what to run next."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from ogive.analysis.card_data import CardData, FamilyCard, Row
from ogive.core.findings import Difference, Estimate, Threshold
from ogive.core.numbers import estimate_text
from ogive.core.text import counted

_MOST_NAMED = 3
_FLAGS = {
    "budget-limited": "the token cap shapes the result",
    "low-coverage": "too many trials went unscored",
    "poor-fit": "the trials do not follow the curve",
    "drift": "early and late trials disagree",
    "model-changed": "replies came from several models",
    "upstream-changed": "replies came from several hosts",
    "server-anomaly": "the server did not do as asked",
    "stale-grades": "another version of the grader was used",
}


def summary(card: CardData) -> dict[str, list[str]]:
    """Sentences under their headings. A difference is claimed only where the analysis resolved it."""
    parts = {
        "Baselines": list(_baselines(card)),
        "Who differs": [line for family in card.families for line in _resolved(family)],
        "Not resolved": [line for family in card.families for line in _open(family)],
        "Flagged": list(_flagged(card)),
        "What to run next": list(dict.fromkeys(_next_steps(card))),
    }
    return {heading: lines for heading, lines in parts.items() if lines}


def contrasts(family: FamilyCard) -> list[str]:
    """Who differs on one family, and what is not resolved there."""
    return [*_resolved(family), *_open(family)]


def by_measure(family: FamilyCard) -> list[list[Difference]]:
    """The differences in each measure, each with the higher player first."""
    groups = defaultdict(list)
    for difference in family.differences:
        groups[difference.quantity.label].append(_higher_first(difference))
    return list(groups.values())


def ranked(rows: Sequence[Row]) -> list[Row]:
    """From the highest headline to the lowest, and then those with none."""

    def standing(row: Row) -> tuple[bool, float]:
        estimate = row.headline.estimate
        if isinstance(estimate, Threshold) and estimate.beyond:
            return False, -math.inf if estimate.beyond == "above" else math.inf
        return estimate.value is None, -(estimate.value or 0)

    return sorted(rows, key=standing)


def neighbours(family: FamilyCard, differences: Sequence[Difference]) -> list[Difference]:
    """The differences between rows that stand next to each other when ranked."""
    pairs = {frozenset((each.a, each.b)): each for each in differences}
    labels = [row.source.label for row in ranked(family.rows)]
    return [pairs[pair] for pair in map(frozenset, pairwise(labels)) if pair in pairs]


def _higher_first(difference: Difference) -> Difference:
    quantity = difference.quantity
    estimate = quantity.estimate
    lean = next((each for each in (estimate.value, estimate.high, estimate.low) if each), 0)
    if lean >= 0:
        return difference
    value, low, high = (each and -each for each in (estimate.value, estimate.high, estimate.low))
    turned = replace(quantity, estimate=Estimate(value, low, high))
    return Difference(difference.b, difference.a, turned, difference.resolved)


def _baselines(card: CardData) -> Iterator[str]:
    players = {row.source.condition.player: row.source.condition.kind for row in card.rows}
    if names := [player for player, kind in players.items() if kind == "baseline"]:
        if len(names) == 1:
            yield f"{names[0]} is an algorithm of bounded effort, not a model."
        else:
            yield f"{_listed(names)} are algorithms of bounded effort, not models."


def _resolved(family: FamilyCard) -> list[str]:
    return [line for differences in by_measure(family) for line in _differing(family, differences)]


def _open(family: FamilyCard) -> list[str]:
    unresolved = [line for differences in by_measure(family) for line in _unresolved(family, differences)]
    return [*unresolved, *_uncompared(family)]


def _differing(family: FamilyCard, differences: Sequence[Difference]) -> Iterator[str]:
    resolved = [each for each in differences if each.resolved]
    if not resolved:
        return
    opening, measure = f"On {family.family},", resolved[0].quantity.label
    players = list(dict.fromkeys(name for each in differences for name in (each.a, each.b)))
    wins, losses = Counter(each.a for each in resolved), Counter(each.b for each in resolved)
    if len(resolved) == 1:
        only = resolved[0]
        size = estimate_text(only.quantity.estimate, share=only.quantity.share).replace("%", "")
        unit = " percentage points" if only.quantity.share else ""
        by = "" if only.quantity.estimate == Estimate(None, None, None) else f", by {size}{unit}"
        yield f"{opening} {measure} is higher for {only.a} than for {only.b}{by}."
    elif sorted(wins[name] for name in players) == list(range(len(players))):
        order = ", ".join(sorted(players, key=lambda name: -wins[name]))
        yield f"{opening} every pair differs in {measure}. From the highest: {order}."
    else:
        ends = [
            f" It is {side} for {name} than for each of the others."
            for side, tally in (("higher", wins), ("lower", losses))
            for name in players
            if tally[name] == len(players) - 1
        ]
        yield f"{opening} {len(resolved)} of {len(differences)} pairs differ in {measure}.{''.join(ends)}"


def _unresolved(family: FamilyCard, differences: Sequence[Difference]) -> Iterator[str]:
    pairs = [f"{each.a} from {each.b}" for each in differences if not each.resolved]
    if not pairs:
        return
    if len(pairs) <= _MOST_NAMED:
        which = ", or ".join(pairs)
    else:
        which = "any pair apart" if len(pairs) == len(differences) else f"{len(pairs)} pairs apart"
    yield f"On {family.family}, the data cannot tell {which} in {differences[0].quantity.label}."


def _uncompared(family: FamilyCard) -> Iterator[str]:
    labels = [row.source.label for row in family.rows if row.trials]
    compared = {name for each in family.differences for name in (each.a, each.b)}
    if len(labels) > 1 and (apart := [label for label in labels if label not in compared]):
        yield f"On {family.family}, no comparison could be made for {_listed(apart)}."


def _flagged(card: CardData) -> Iterator[str]:
    places = defaultdict(list)
    for row in card.rows:
        for flag in row.flags:
            places[flag].append(_place(row))
    for flag, where in places.items():
        meaning = f" ({_FLAGS[flag]})" if flag in _FLAGS else ""
        yield f"{flag}{meaning}: {_listed(where)}."
    if stopped := _stopped(card):
        yield f"The run stopped early for {_listed(stopped)}."


def _next_steps(card: CardData) -> Iterator[str]:
    empty = [_place(row) for row in card.rows if not row.trials]
    if empty or not card.rows:
        yield f"No trial has been scored{f' for {_listed(empty)}' if empty else ''}."
    if empty or not card.rows or _stopped(card):
        yield "Run the same command again to resume."
    for family in card.families:
        yield from _off_the_dial(family)
    if capped := [_place(row) for row in card.rows if "budget-limited" in row.flags]:
        yield f"Raise --max-tokens for {_listed(capped)}."
    if any("stale-grades" in row.flags for row in card.rows):
        yield "Run ogive regrade, which calls no model."
    if close := [family.family for family in card.families if any(map(_narrowable, family.differences))]:
        yield (
            f"To settle the open pairs on {_listed(close)}, raise --trials: "
            "four times as many make an interval about half as wide."
        )
    if len({row.source.label for row in card.rows}) == 1 and not empty:
        yield "To compare, run another player with the same --out."


def _off_the_dial(family: FamilyCard) -> Iterator[str]:
    dial, design = family.dial, family.rows[0].source.condition.design
    for side, end, hint in (("above", dial.high, design.harder), ("below", dial.low, design.easier)):
        fits = {
            row.source.label: row.fit
            for row in family.rows
            if row.fit and row.headline.estimate == row.fit.threshold
        }
        if lost := {label: fit for label, fit in fits.items() if fit.threshold.beyond == side}:
            at_end = all(dial.snap(end) in fit.tried for fit in lost.values())
            further = f"Play more trials, or {'higher' if side == 'above' else 'lower'} --levels."
            yield (
                f"On {family.family}, no threshold was found for {_listed(list(lost))}, "
                f"as it seems to lie {side} the levels tried. {hint if at_end else further}"
            ).strip()


def _narrowable(difference: Difference) -> bool:
    return not difference.resolved and difference.quantity.estimate.value is not None


def _stopped(card: CardData) -> list[str]:
    notices = (notice for study in card.studies for notice in study.notices)
    return list(dict.fromkeys(notice.player for notice in notices if notice.kind == "stopped"))


def _place(row: Row) -> str:
    return f"{row.source.label} on {row.source.condition.family}"


def _listed(names: Sequence[str]) -> str:
    """As in "a, b and c", with a long list cut short."""
    if len(names) > _MOST_NAMED + 1:
        names = [*names[:_MOST_NAMED], counted(len(names) - _MOST_NAMED, "other")]
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
