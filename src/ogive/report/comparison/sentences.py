"""A comparison in words. No sentence says that two players are equal: data cannot show that."""

from collections.abc import Iterator, Sequence

from ogive.analysis.comparison.results import Breakdown, Comparison, LengthEffect, Pair
from ogive.core.findings import Estimate
from ogive.core.numbers import estimate_text, number_text
from ogive.core.text import clip, counted

_MOST_NAMED = 3


def in_points(comparison: Comparison) -> bool:
    return comparison.on == "score" and comparison.scores.bounded


def measure_name(comparison: Comparison) -> str:
    return "threshold" if comparison.on == "threshold" else comparison.scores.name


def gap_text(gap: Estimate, *, points: bool) -> str:
    """A difference of percentages is in points, and so has no % sign."""
    return estimate_text(gap, share=points).replace("%", "")


def amount_text(comparison: Comparison, amount: Estimate | float) -> str:
    """A difference with its unit, as in "9.1 points [3.0, 15.2]"."""
    estimate = amount if isinstance(amount, Estimate) else Estimate(amount, None, None)
    value, bracket, interval = gap_text(estimate, points=in_points(comparison)).partition(" [")
    unit = "points" if in_points(comparison) else f"in {measure_name(comparison)}"
    return f"{value} {unit}{bracket}{interval}"


def p_text(p: float | None) -> str:
    return "" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def listed(names: Sequence[str], most: int = _MOST_NAMED) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(clip(name, 60) for name in names[:most]) + more


def verdict(comparison: Comparison) -> str:
    pairs, ranked = comparison.pairs, comparison.ranked
    if not pairs:
        return f"There is only one player, {ranked[0].player}, so nothing to compare. Add another source."
    if all(pair.p is None for pair in pairs):
        return "No difference can be tested on these data. " + _why_untested(comparison)
    resolved = [pair for pair in pairs if pair.resolved]
    if len(pairs) == 1:
        return _ahead(comparison, pairs[0]) if resolved else _null(comparison, pairs[0])
    if not resolved:
        return f"None of the {len(pairs):,} differences is resolved. {_limit(comparison, 'These data')}"
    count = f"All {len(pairs):,}" if resolved == pairs else f"{len(resolved):,} of {len(pairs):,}"
    sentences = [f"{count} differences {'is' if len(resolved) == 1 else 'are'} resolved."]
    if len(resolved) <= _MOST_NAMED:
        sentences += [_ahead(comparison, pair) for pair in comparison.ranked_pairs.values() if pair.resolved]
    else:
        sentences.append(_leader(comparison))
    if resolved != pairs:
        sentences.append(_limit(comparison, "For the rest, these data"))
    return " ".join(sentences)


def _why_untested(comparison: Comparison) -> str:
    if comparison.on == "threshold":
        return "The thresholds lie off the levels tried, or have too few trials."
    if any(pair.n for pair in comparison.pairs):
        return f"There are {next(pair.method for pair in comparison.pairs if pair.n)}."
    return "The players share no items."


def _ahead(comparison: Comparison, pair: Pair) -> str:
    if comparison.scores.lower_is_better:
        higher = pair.led()
        return f"{higher.b} is lower than {higher.a} by {amount_text(comparison, higher.diff)}."
    pair = pair.led()
    return f"{pair.a} is ahead of {pair.b} by {amount_text(comparison, pair.diff)}."


def _null(comparison: Comparison, pair: Pair) -> str:
    pair = pair.led()
    return (
        f"{pair.a} less {pair.b} is {amount_text(comparison, pair.diff)}, which may be noise. "
        f"{_limit(comparison, 'These data')}"
    )


def _limit(comparison: Comparison, subject: str) -> str:
    if (resolution := comparison.health.resolution) is None:
        return f"{subject} cannot resolve a difference of any size, with these players."
    return f"{subject} cannot resolve below {amount_text(comparison, resolution)}, with these players."


def _leader(comparison: Comparison) -> str:
    leader = comparison.ranked[0].player
    close = [
        pair.b for (first, _), pair in comparison.ranked_pairs.items() if not first and not pair.resolved
    ]
    if close:
        return f"{leader} ranks first, but is not resolved from {listed(close)}."
    if (ranks := comparison.ranked[0].ranks) and ranks[0] > 1:
        return f"{leader} has the best mean, but trails another player on the items that they share."
    return f"{leader} ranks first, clear of all the others."


def health(comparison: Comparison) -> Iterator[tuple[str, str]]:
    """Facts about the items, each under a short name."""
    found = comparison.health
    saturation = found.saturation
    if comparison.on == "threshold" or len(comparison.players) < 2 or not saturation.items:
        return
    solved = ""
    if saturation.solved_by_all is not None:
        solved = f"{saturation.solved_by_all:,} solved by all, {saturation.solved_by_none:,} by none; "
    shared = counted(saturation.items, "shared item")
    yield "saturation", f"Of {shared}: {solved}scores differ on {saturation.informative:,}."
    if found.resolution is not None:
        size = amount_text(comparison, found.resolution)
        many = ", allowing for the number of pairs" if len(comparison.pairs) > 1 else ""
        yield "resolution", f"A typical pair would show a true difference of {size} four times in five{many}."
    if found.discriminating:
        yield "discriminating", listed([each.item for each in found.discriminating], 5) + "."
    if backward := [each.item for each in reversed(found.discriminating) if (each.correlation or 0) < -0.3]:
        yield "backward", f"The weaker players do better on {listed(backward, 5)}."
    adders = sorted(
        (pair for pair in found.added.items() if pair[1]), key=lambda pair: (-len(pair[1]), pair[0])
    )
    for player, items in adders[:5]:
        yield "added", f"{counted(len(items), 'item')} became informative with {player}: {listed(items)}."
    for breakdown in comparison.breakdowns:
        if len(breakdown.order) > 1:
            yield breakdown.column, _order(breakdown)


def _order(breakdown: Breakdown) -> str:
    order = listed(breakdown.order, 10)
    if not breakdown.reversals:
        return f"From the highest score down, every player has the order {order}."
    clear = [f"{r.player} ({r.higher} over {r.lower})" for r in breakdown.reversals if r.resolved]
    noisy = [f"{r.player} ({r.higher} over {r.lower})" for r in breakdown.reversals if not r.resolved]
    sentences = [f"From the highest score down, the usual order is {order}."]
    if clear:
        sentences.append(f"It is clearly reversed for {listed(clear)}.")
    if noisy:
        sentences.append(f"It differs, within noise, for {listed(noisy)}.")
    return " ".join(sentences)


def notes(comparison: Comparison) -> list[str]:
    length = comparison.health.length
    return [*([_length_warning(length)] if length and length.warning else []), *comparison.notes]


def _length_warning(length: LengthEffect) -> str:
    correlations = {
        "between players on an item": length.between_players,
        "between items": length.between_items,
    }
    found = " and ".join(
        f"{number_text(round(r, 2))} {what}" for what, r in correlations.items() if r is not None
    )
    return (
        f"Warning: the score follows reply length (correlation {found}). "
        "Check that it is not measuring how much a player writes."
    )
