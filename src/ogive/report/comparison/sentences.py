"""A comparison in words. No sentence says that two players are equal: data cannot show that."""

from collections.abc import Iterator, Sequence

from ogive.analysis.comparison.results import Breakdown, Comparison, Pair
from ogive.core.findings import Estimate
from ogive.core.number_format import estimate_text
from ogive.core.text import clip, counted

_MAX_NAMED = 3


def in_points(comparison: Comparison) -> bool:
    return comparison.on == "score" and comparison.scores.bounded


def measure_name(comparison: Comparison) -> str:
    return "threshold" if comparison.on == "threshold" else comparison.scores.name


def score_text(score: Estimate, *, share: bool) -> str:
    """A score and its interval. Shares get one decimal, so that a column lines up."""
    if not share or score.value is None:
        return estimate_text(score)
    if score.low is None or score.high is None:
        return f"{score.value:z.1%}"
    return f"{score.value:z.1%} [{score.low * 100:z.1f}, {score.high * 100:z.1f}]"


def gap_text(gap: Estimate, *, points: bool) -> str:
    """A difference and its interval. One of percentages is in points, and so has no % sign."""
    return score_text(gap, share=points).replace("%", "")


def amount_text(comparison: Comparison, amount: Estimate | float) -> str:
    """A difference with its unit, as in "9.1 points [3.0, 15.2]"."""
    estimate = amount if isinstance(amount, Estimate) else Estimate(amount, None, None)
    value, bracket, interval = gap_text(estimate, points=in_points(comparison)).partition(" [")
    unit = "points" if in_points(comparison) else f"in {measure_name(comparison)}"
    return f"{value} {unit}{bracket}{interval}"


def p_text(p: float | None, *, significant: bool) -> str:
    if p is None:
        return ""
    if p < 0.001:
        return "<0.001"
    if significant:
        p = min(p, 0.049)  # Never rounded up to 0.050, which would read as not significant.
    return f"{p:.3f}"


def player_heading(player: str, family: str) -> str:
    return f"{player} on {family}" if family else player


def listed(names: Sequence[str], max_names: int = _MAX_NAMED) -> str:
    text = ", ".join(clip(name, 60) for name in names[:max_names])
    if len(names) > max_names:
        text += f" and {len(names) - max_names:,} more"
    return text


def heading(comparison: Comparison) -> str:
    scores = comparison.scores
    return scores.family or f"Mean {scores.name} on {counted(len(scores.items), 'item')}"


def verdict(comparison: Comparison) -> str:
    pairs, ranked = comparison.pairs, comparison.ranked
    if not pairs:
        return f"There is only one player, {ranked[0].player}, so nothing to compare. Add another source."
    tested = [pair for pair in pairs if pair.p is not None]
    if not tested:
        return "No difference can be tested on these data. " + _why_untested(comparison)
    text = _tested(comparison, tested)
    if len(tested) < len(pairs):
        text += f" {counted(len(pairs) - len(tested), 'pair')} could not be tested."
    return text


def _tested(comparison: Comparison, pairs: list[Pair]) -> str:
    resolved = [pair for pair in pairs if pair.resolved]
    if len(pairs) == 1:
        return _pair_verdict(comparison, pairs[0])
    if not resolved:
        return f"None of the {len(pairs):,} differences is resolved. {_limit(comparison, 'These data')}"
    count = f"All {len(pairs):,}" if resolved == pairs else f"{len(resolved):,} of {len(pairs):,}"
    verb = "is" if len(resolved) == 1 else "are"
    sentences = [f"{count} differences {verb} resolved."]
    if len(resolved) <= _MAX_NAMED:
        sentences += [_pair_verdict(comparison, p) for p in comparison.ranked_pairs.values() if p.resolved]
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


def _pair_verdict(comparison: Comparison, pair: Pair) -> str:
    pair = pair.better_first()
    amount = amount_text(comparison, pair.diff)
    if not pair.resolved:
        return f"{pair.a} minus {pair.b} is {amount}, which may be noise. {_limit(comparison, 'These data')}"
    if comparison.scores.lower_is_better:
        return f"{pair.b} is lower than {pair.a} by {amount}."
    return f"{pair.a} is ahead of {pair.b} by {amount}."


def _limit(comparison: Comparison, subject: str) -> str:
    resolution = comparison.quality.resolution
    if not resolution and in_points(comparison):
        resolution = 1.0  # Not even the whole scale.
    if not resolution:
        return f"{subject} cannot resolve a difference, with these players."
    return f"{subject} cannot resolve below {amount_text(comparison, resolution)}, with these players."


def _leader(comparison: Comparison) -> str:
    leader = comparison.ranked[0].player
    close = [pair.b for pair in comparison.ranked_pairs.values() if pair.a == leader and not pair.resolved]
    if close:
        return f"{leader} ranks first, but is not resolved from {listed(close)}."
    ranks = comparison.ranked[0].ranks
    if ranks and ranks[0] > 1:
        return f"{leader} has the best mean, but trails another player on the items that they share."
    return f"{leader} ranks first, clear of all the others."


def item_facts(comparison: Comparison) -> Iterator[tuple[str, str]]:
    """Facts about the items, each under a short name."""
    found = comparison.quality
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
        best = listed([each.item for each in found.discriminating], 5)
        yield "discriminating", f"The items that tell the players apart are {best}."
    backward = [each.item for each in reversed(found.discriminating) if each.backward]
    if backward:
        yield "backward", f"The weaker players do better on {listed(backward, 5)}. Check the answer key."
    added = [(player, items) for player, items in found.added.items() if items]
    for player, items in sorted(added, key=lambda pair: (-len(pair[1]), pair[0]))[:5]:
        yield "added", f"{counted(len(items), 'item')} became informative with {player}: {listed(items)}."
    for breakdown in comparison.breakdowns:
        if len(breakdown.order) > 1:
            yield breakdown.column, _order(breakdown)


def _order(breakdown: Breakdown) -> str:
    order = f"the order of {breakdown.column} is"
    groups = listed(breakdown.order, 10)
    if not breakdown.reversals:
        return f"From the highest score down, {order} the same for every player: {groups}."
    clear = [f"{r.player} ({r.higher} over {r.lower})" for r in breakdown.reversals if r.resolved]
    noisy = [f"{r.player} ({r.higher} over {r.lower})" for r in breakdown.reversals if not r.resolved]
    sentences = [f"From the highest score down, {order} usually {groups}."]
    if clear:
        sentences.append(f"It is clearly reversed for {listed(clear)}.")
    if noisy:
        sentences.append(f"It differs, within noise, for {listed(noisy)}.")
    return " ".join(sentences)
