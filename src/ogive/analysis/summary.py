"""The card's summary: who differs, what is open, what is flagged, and what to run next."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from ogive.analysis.card_parts import FamilyCard, Row
from ogive.analysis.decision_sentences import overall_sentence, sentences
from ogive.analysis.study import Study
from ogive.core.caveats import Caveat
from ogive.core.findings import Difference
from ogive.core.number_format import UNKNOWN, estimate_text
from ogive.core.text import counted, listed

_MAX_NAMED = 3


def summary(studies: Sequence[Study], families: Sequence[FamilyCard]) -> dict[str, list[str]]:
    """Sentences under their headings. A difference is claimed only where the analysis resolved it."""
    rows = [row for family in families for row in family.rows]
    stopped = list(dict.fromkeys(each.player for study in studies for each in study.notices if each.stopped))
    parts = {
        "Decision": list(_decisions(families)),
        "Baselines": list(_baselines(rows)),
        "Played from outside": list(_outside(rows)),
        "Who differs": _by_family(families, _resolved),
        "Not resolved": _by_family(families, _unresolved),
        "Flagged": list(_flagged(rows, stopped)),
        "What to run next": list(dict.fromkeys(_next_steps(families, rows, stopped))),
    }
    return {heading: lines for heading, lines in parts.items() if lines}


def contrasts(family: FamilyCard) -> list[str]:
    """Who differs on one family, and what is not resolved there."""
    return [*_by_family([family], _resolved), *_by_family([family], _unresolved)]


def _decisions(families: Sequence[FamilyCard]) -> Iterator[str]:
    decisions = [each for family in families for each in family.decisions]
    latest = [each for each in decisions if each.latest]
    if len(latest) > 1:
        yield overall_sentence(latest)
    for each in decisions:
        yield " ".join(sentences(each))


def _players(rows: Sequence[Row], kind: str) -> list[str]:
    conditions = (row.source.condition for row in rows)
    return list(dict.fromkeys(each.player for each in conditions if each.kind == kind))


def _baselines(rows: Sequence[Row]) -> Iterator[str]:
    names = _players(rows, "baseline")
    if len(names) == 1:
        yield f"{names[0]} is an algorithm of bounded effort, not a model."
    elif names:
        yield f"{listed(names)} are algorithms of bounded effort, not models."


def _outside(rows: Sequence[Row]) -> Iterator[str]:
    if names := _players(rows, "outside"):
        yield f"ogive did not call {listed(names)}, and cannot vouch for who replied, or with what help."
    imported = _players(rows, "imported")
    if imported:
        yield (
            f"The replies of {listed(imported)} were made elsewhere and imported. ogive graded them, "
            "and cannot vouch for what made them, or with what settings or help."
        )


def _by_family(families: Sequence[FamilyCard], findings: Callable[[FamilyCard], Iterable[str]]) -> list[str]:
    """Each finding once, after all the families of which it is true."""
    places = defaultdict(list)
    for family in families:
        for finding in findings(family):
            places[finding].append(family.family)
    return [f"On {listed(names, len(names))}, {finding}" for finding, names in places.items()]


def _resolved(family: FamilyCard) -> Iterator[str]:
    for differences in family.differences_by_measure.values():
        resolved = [each for each in differences if each.resolved]
        if len(resolved) == 1:
            yield _one_pair(resolved[0])
        elif resolved:
            yield _many_pairs(differences, resolved)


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
    text = f"{len(resolved)} of {len(differences)} pairs differ in {measure}."
    others = len(players) - 1
    for side, tally in (("higher", wins), ("lower", losses)):
        name, count = tally.most_common(1)[0]
        if count > 1:
            whom = "each of the others" if count == others else f"{count} of the {others} others"
            text += f" It is {side} for {name} than for {whom}."
    return text


def _unresolved(family: FamilyCard) -> Iterator[str]:
    for measure, differences in family.differences_by_measure.items():
        pairs = [f"{each.a} from {each.b}" for each in differences if not each.resolved]
        if len(pairs) > 1 and len(pairs) == len(differences):
            yield f"the data cannot tell any pair apart in {measure}."
        elif len(pairs) > _MAX_NAMED:
            yield f"the data cannot tell {len(pairs)} of {len(differences)} pairs apart in {measure}."
        elif pairs:
            yield f"the data cannot tell {', or '.join(pairs)} in {measure}."
        yield from _corrections(measure, differences)
    labels = [row.source.label for row in family.rows if row.trials]
    compared = {name for each in family.differences for name in (each.a, each.b)}
    compared |= {name for each in family.decisions for name in (each.new, each.old)}
    left_out = [label for label in labels if label not in compared]
    if len(labels) > 1 and left_out:
        yield f"no comparison could be made for {listed(left_out)}."


def _corrections(measure: str, differences: Sequence[Difference]) -> Iterator[str]:
    """Where Holm's correction changes the verdict."""
    lost = [f"{each.a} over {each.b}" for each in differences if each.lost_to_correction]
    if lost:
        which = counted(len(lost), "pair") if len(lost) > _MAX_NAMED else listed(lost)
        why = "but not after Holm's correction for the number of pairs"
        yield f"{which} in {measure} would be resolved alone, {why}."


def _flags(rows: Sequence[Row]) -> Iterator[tuple[Caveat, str]]:
    """One caveat for each flag on the card, with the names of the rows that have that flag."""
    caveats = {caveat.code: caveat for row in rows for caveat in row.caveats if caveat.flagged}
    for code, caveat in caveats.items():
        yield caveat, listed([_row_name(row) for row in rows if code in row.flags])


def _flagged(rows: Sequence[Row], stopped: Sequence[str]) -> Iterator[str]:
    for caveat, names in _flags(rows):
        yield f"{caveat.heading} ({caveat.code}): {names}."
    if stopped:
        yield f"The run stopped early for {listed(stopped)}."


def _next_steps(families: Sequence[FamilyCard], rows: Sequence[Row], stopped: Sequence[str]) -> Iterator[str]:
    empty = [_row_name(row) for row in rows if not row.trials]
    resume = "Run the same command again to resume."
    if not rows:
        yield f"No trial has been scored. {resume}"
    elif empty:
        yield f"No trial has been scored for {listed(empty)}. {resume}"
    elif stopped:
        yield resume
    for family in families:
        yield from _no_threshold(family)
    for caveat, names in sorted(_flags(rows), key=lambda flag: flag[0].code):
        if caveat.next_step:
            yield caveat.next_step.replace("{rows}", names)
    unsettled = [family for family in families if any(map(_narrowable, family.differences))]
    used_up = [family.family for family in unsettled if all(map(_asked_every_question, family.rows))]
    if used_up:
        yield f"To settle the open pairs on {listed(used_up)}, add questions: every one has been asked."
    close = [family.family for family in unsettled if family.family not in used_up]
    if close:
        yield (
            f"To settle the open pairs on {listed(close)}, raise --trials: "
            "four times as many make an interval about half as wide."
        )
    has_duel = any(family.decisions for family in families)
    if len({row.source.label for row in rows}) == 1 and not (empty or has_duel):
        yield "To compare, run another player with the same --out."


def _no_threshold(family: FamilyCard) -> Iterator[str]:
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
            f"On {family.family}, no threshold was found for {listed(names)}, "
            f"as it seems to lie {side} the levels tried. {advice}"
        ).strip()


def _narrowable(difference: Difference) -> bool:
    return not difference.resolved and difference.quantity.estimate.value is not None


def _asked_every_question(row: Row) -> bool:
    return row.source.condition.design.shuffled and row.measures.get("questions") == row.source.listed


def _row_name(row: Row) -> str:
    return f"{row.source.label} on {row.source.condition.family}"
