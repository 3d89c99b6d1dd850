"""The card's summary: who differs, what is open, what is flagged, and what to run next."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from ogive.analysis.card_data import CardData, FamilyCard, Row
from ogive.core.caveats import Caveat
from ogive.core.findings import Difference, Estimate, Threshold
from ogive.core.number_format import UNKNOWN, estimate_text
from ogive.core.text import counted

_MAX_NAMED = 3


def summary(card: CardData) -> dict[str, list[str]]:
    """Sentences under their headings. A difference is claimed only where the analysis resolved it."""
    parts = {
        "Baselines": list(_baselines(card)),
        "Played from outside": list(_outside(card)),
        "Who differs": _by_family(card.families, _resolved),
        "Not resolved": _by_family(card.families, _open),
        "Flagged": list(_flagged(card)),
        "What to run next": list(dict.fromkeys(_next_steps(card))),
    }
    return {heading: lines for heading, lines in parts.items() if lines}


def contrasts(family: FamilyCard) -> list[str]:
    """Who differs on one family, and what is not resolved there."""
    return [*_by_family([family], _resolved), *_by_family([family], _open)]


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
        if estimate.value is None and estimate.low is not None and not isinstance(estimate, Threshold):
            return False, -math.inf  # Only a lower bound, as for flawless play.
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


def _outside(card: CardData) -> Iterator[str]:
    conditions = (row.source.condition for row in card.rows)
    names = list(dict.fromkeys(each.player for each in conditions if each.kind == "outside"))
    if names:
        yield f"ogive did not call {_listed(names)}, and cannot vouch for who replied, or with what help."


def _by_family(families: Sequence[FamilyCard], findings: Callable[[FamilyCard], Iterable[str]]) -> list[str]:
    """Each finding once, after all the families of which it is true."""
    places = defaultdict(list)
    for family in families:
        for finding in findings(family):
            places[finding].append(family.family)
    return [f"On {_listed(names, len(names))}, {finding}" for finding, names in places.items()]


def _resolved(family: FamilyCard) -> Iterator[str]:
    for differences in by_measure(family):
        if resolved := [each for each in differences if each.resolved]:
            yield _one_pair(resolved[0]) if len(resolved) == 1 else _many_pairs(differences, resolved)


def _one_pair(difference: Difference) -> str:
    quantity = difference.quantity
    size = estimate_text(quantity.estimate, share=quantity.share).replace("%", "")
    unit = " percentage points" if quantity.share else ""
    by = "" if size == UNKNOWN else f", by {size}{unit}"
    return f"{difference.a} is higher than {difference.b} in {quantity.label}{by}."


def _many_pairs(differences: Sequence[Difference], resolved: Sequence[Difference]) -> str:
    measure = resolved[0].quantity.label
    players = list(dict.fromkeys(name for each in differences for name in (each.a, each.b)))
    wins, losses = Counter(each.a for each in resolved), Counter(each.b for each in resolved)
    order = sorted(players, key=lambda name: -wins[name])
    if [wins[name] for name in reversed(order)] == list(range(len(players))):
        return f"every pair differs in {measure}: {' > '.join(order)}."

    def others(count: int) -> str:
        return (
            "each of the others" if count == len(players) - 1 else f"{count} of the {len(players) - 1} others"
        )

    ends = [
        f" It is {side} for {name} than for {others(count)}."
        for side, tally in (("higher", wins), ("lower", losses))
        for name, count in tally.most_common(1)
        if count > 1
    ]
    return f"{len(resolved)} of {len(differences)} pairs differ in {measure}.{''.join(ends)}"


def _open(family: FamilyCard) -> Iterator[str]:
    for differences in by_measure(family):
        pairs = [f"{each.a} from {each.b}" for each in differences if not each.resolved]
        measure = differences[0].quantity.label
        if len(pairs) > 1 and len(pairs) == len(differences):
            yield f"the data cannot tell any pair apart in {measure}."
        elif len(pairs) > _MAX_NAMED:
            yield f"the data cannot tell {len(pairs)} of {len(differences)} pairs apart in {measure}."
        elif pairs:
            yield f"the data cannot tell {', or '.join(pairs)} in {measure}."
    labels = [row.source.label for row in family.rows if row.trials]
    compared = {name for each in family.differences for name in (each.a, each.b)}
    if len(labels) > 1 and (apart := [label for label in labels if label not in compared]):
        yield f"no comparison could be made for {_listed(apart)}."


def _flags(card: CardData) -> list[tuple[Caveat, str]]:
    """One caveat for each flag on the card, with the names of the rows that have that flag."""
    caveats = {caveat.code: caveat for row in card.rows for caveat in row.caveats if caveat.flagged}
    return [
        (caveat, _listed([_place(row) for row in card.rows if code in row.flags]))
        for code, caveat in caveats.items()
    ]


def _flagged(card: CardData) -> Iterator[str]:
    for caveat, rows in _flags(card):
        yield f"{caveat.heading} ({caveat.code}): {rows}."
    if stopped := _stopped(card):
        yield f"The run stopped early for {_listed(stopped)}."


def _next_steps(card: CardData) -> Iterator[str]:
    empty = [_place(row) for row in card.rows if not row.trials]
    resume = "Run the same command again to resume."
    if empty or not card.rows:
        yield f"No trial has been scored{f' for {_listed(empty)}' if empty else ''}. {resume}"
    elif _stopped(card):
        yield resume
    for family in card.families:
        yield from _off_the_dial(family)
    for caveat, rows in sorted(_flags(card), key=lambda flag: flag[0].code):
        if caveat.next_step:
            yield caveat.next_step.replace("{rows}", rows)
    if close := [family.family for family in card.families if any(map(_narrowable, family.differences))]:
        yield (
            f"To settle the open pairs on {_listed(close)}, raise --trials: "
            "four times as many make an interval about half as wide."
        )
    if len({row.source.label for row in card.rows}) == 1 and not empty:
        yield "To compare, run another player with the same --out."


def _off_the_dial(family: FamilyCard) -> Iterator[str]:
    labels = defaultdict(list)
    for row in family.rows:
        fit = row.fit
        if fit and fit.threshold.beyond and row.headline.estimate == fit.threshold:
            side = fit.threshold.beyond
            for caveat in row.caveats:
                if caveat.code == f"threshold-{side}":
                    labels[side, caveat.cure].append(row.source.label)
    for (side, advice), names in labels.items():
        yield (
            f"On {family.family}, no threshold was found for {_listed(names)}, "
            f"as it seems to lie {side} the levels tried. {advice}"
        ).strip()


def _narrowable(difference: Difference) -> bool:
    return not difference.resolved and difference.quantity.estimate.value is not None


def _stopped(card: CardData) -> list[str]:
    notices = (notice for study in card.studies for notice in study.notices)
    return list(dict.fromkeys(notice.player for notice in notices if notice.stopped))


def _place(row: Row) -> str:
    return f"{row.source.label} on {row.source.condition.family}"


def _listed(names: Sequence[str], most: int = _MAX_NAMED) -> str:
    """As in "a, b and c", with a long list cut short."""
    if len(names) > most + 1:
        names = [*names[:most], counted(len(names) - most, "other")]
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
