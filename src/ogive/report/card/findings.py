"""The plain sentence with which each section of the card opens."""

from collections import Counter

from ogive.analysis.card import CardData
from ogive.analysis.card_parts import FamilyCard, Row
from ogive.analysis.decision_sentences import verdict_sentence
from ogive.core.findings import Threshold
from ogive.core.number_format import estimate_text
from ogive.core.text import counted, listed
from ogive.core.transcripts import Outcome
from ogive.report import phrases

_MAX_DUELS = 3
_UNPLACED = ", which does not place its threshold"


def family_finding(family: FamilyCard) -> str:
    """Its duels' verdicts, or else its results, and then any flags that they come with."""
    sentences = list(map(verdict_sentence, family.decisions[-_MAX_DUELS:])) or [_results(family)]
    if len(family.decisions) > _MAX_DUELS:
        sentences.append(f"The summary has all {len(family.decisions):,} duels.")
    flags = list(dict.fromkeys(flag for row in family.rows for flag in row.flags))
    if flags:
        flagged = listed([row.source.label for row in family.rows if row.flags])
        sentences.append(f"Flagged ({', '.join(flags)}): {flagged}.")
    return " ".join(sentences)


def _results(family: FamilyCard) -> str:
    """Those at the two ends of the ranking. Only resolved differences are called differences."""
    if not family.rows_by_headline:
        return "No trial has been scored yet."
    alike = max(family.rows_by_headline.values(), key=len)
    placed = [row for row in alike if _has_result(row)]
    ends = placed if len(placed) > 1 else alike
    first, last = ends[0], ends[-1]
    if first is last:
        return f"{_result(first)}."
    results = f"{_result(first)}, and {_result(last)}"
    if results.count(_UNPLACED) == 2:
        results = f"{results.replace(_UNPLACED, '')}, which places no threshold"
    if len(placed) > 2:
        results += f", with {counted(len(placed) - 2, 'other')} ranked between"
    return f"{results}{_verdict(family)}."


def trials_finding(card: CardData) -> str:
    counts: Counter[Outcome] = Counter()
    for row in card.rows:
        counts.update(row.outcomes)
    failures = Counter({outcome: count for outcome, count in counts.items() if outcome.failed})
    unscored = sum(count for outcome, count in counts.items() if not outcome.scored)
    failed = f"{failures.total():,}" if failures.total() else "none"
    text = f"Of {counted(counts.total(), 'trial')}, {failed} failed"
    if len(+failures) > 1:
        ((commonest, count),) = failures.most_common(1)
        text += f" ({count:,} of them {commonest})"
    if unscored:
        text += f", and {unscored:,} {'has' if unscored == 1 else 'have'} no score"
    return f"{text}."


def methods_finding(card: CardData) -> str:
    scored = sum(row.trials for row in card.rows)
    excluded = sum(len(row.source.trials) for row in card.rows) - scored
    studies = counted(len(card.studies), "study", "studies")
    left_out = f"{excluded:,} more" if excluded else "none"
    return (
        f"These results rest on {counted(scored, 'scored trial')} from {studies}, with {left_out} excluded."
    )


def _has_result(row: Row) -> bool:
    estimate = row.headline.estimate
    if isinstance(estimate, Threshold):
        return estimate.value is not None or estimate.beyond is not None
    return (estimate.value, estimate.low, estimate.high) != (None, None, None)


def _result(row: Row) -> str:
    name, headline = row.source.label, row.headline
    text = phrases.quantity_text(row, headline)
    passed = f"{name} passed {row.outcomes[Outcome.PASS]:,} of {counted(row.trials, 'trial')}"
    if isinstance(headline.estimate, Threshold):
        return _threshold_result(row, passed)
    if row.source.condition.schedule == "bank":  # Its share of passes is no score.
        return f"{name} scores an estimated {text}" if _has_result(row) else f"{name} has no estimate"
    if not _has_result(row):
        return f"{passed}, which gives no {headline.label}"
    if headline.label == "mean score":
        return f"{name} scores {text}"
    if headline.share:
        return f"{name} scores {text} in {headline.label}"
    return f"{passed} and scores {text} in {headline.label}"


def _threshold_result(row: Row, passed: str) -> str:
    name, claim = row.source.label, phrases.claim(row, row.headline)
    if not _has_result(row) and row.fit and row.fit.flat_rate:
        return f"{name} passes {estimate_text(row.fit.flat_rate, share=True)} at any level"
    if not _has_result(row):
        return passed + _UNPLACED
    if claim.startswith("threshold"):  # At a rate that the user named.
        return f"{name} has its {row.headline.label} at {phrases.quantity_text(row, row.headline)}"
    for side in ("at", "above", "below"):
        claim = claim.replace(f"breaks {side} ", f"breaks {side} level ")
    return f"{name} {claim}"


def _verdict(family: FamilyCard) -> str:
    of_skill = [each for each in family.differences if not each.spending]
    resolved = [each for each in of_skill if each.resolved]
    if not resolved:
        return "; the data cannot tell them apart" if of_skill else ""
    measures = {each.quantity.label for each in resolved}
    text = f"; the gap in {measures.pop()} is resolved" if len(measures) == 1 else "; a gap is resolved"
    if sum(bool(row.trials) for row in family.rows) == 2:
        return text
    pairs, differing = ({frozenset((each.a, each.b)) for each in some} for some in (of_skill, resolved))
    return f"{text} for {len(differing):,} of {counted(len(pairs), 'pair')}"
