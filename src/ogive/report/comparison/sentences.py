"""A comparison in words. No sentence says that two players are equal: data cannot show that."""

from collections.abc import Iterator, Sequence

from ogive.analysis.comparison.results import Breakdown, Comparison, Pair, UnansweredLosses
from ogive.core.text import counted, first_few
from ogive.report.comparison.amounts import amount_text, difference_text, pair_unit

_MAX_NAMED = 3


def player_heading(player: str, family: str) -> str:
    return f"{player} on {family}" if family else player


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
    return f"{text} {unanswered_text(comparison)}".strip()


def _tested(comparison: Comparison, pairs: list[Pair]) -> str:
    resolved = [pair for pair in pairs if pair.resolved]
    if len(pairs) == 1:
        sentences = [_pair_verdict(pairs[0])]
    elif not resolved:
        sentences = [f"None of the {len(pairs):,} differences is resolved."]
    else:
        count = f"All {len(pairs):,}" if resolved == pairs else f"{len(resolved):,} of {len(pairs):,}"
        sentences = [f"{count} differences {'is' if len(resolved) == 1 else 'are'} resolved."]
        if len(resolved) <= _MAX_NAMED:
            sentences += [_pair_verdict(pair) for *_, pair in comparison.ranked_pairs if pair.resolved]
        elif len(comparison.measures) == 1:
            sentences.append(_leader(comparison))
    sentences += _corrections(comparison)
    if resolved != pairs and len(comparison.measures) == 1:
        sentences.append(_limit(comparison, pairs))
    return " ".join(sentences)


def _corrections(comparison: Comparison) -> Iterator[str]:
    """Where Holm's correction changes the verdict."""
    lost = [pair.better_first() for *_, pair in comparison.ranked_pairs if pair.lost_to_correction]
    why = "would be resolved alone, but not after Holm's correction for the number of pairs"
    if len(lost) > _MAX_NAMED:
        yield f"{len(lost):,} differences {why}."
        return
    for pair in lost:
        yield f"{pair.a} minus {pair.b} is {difference_text(pair)}, which {why}."


def unanswered_text(comparison: Comparison) -> str:
    """Who loses mostly by giving no answer, if anyone does."""
    found = comparison.unanswered
    if not found:
        return ""
    counts = [_unanswered(each) for each in found[:_MAX_NAMED]]
    if len(found) > _MAX_NAMED:
        counts.append(f"likewise {first_few([each.player for each in found[_MAX_NAMED:]])}")
    return (
        f"Replies that were cut off or could not be parsed account for {'; '.join(counts)}. "
        "That may be the token cap or the answer format, and not skill."
    )


def _unanswered(lost: UnansweredLosses) -> str:
    items = f"loses to {lost.rival}" if lost.rival else "fails"
    return f"{lost.unanswered:,} of the {lost.losses:,} items that {lost.player} {items}"


def _why_untested(comparison: Comparison) -> str:
    if comparison.on == "threshold":
        return "The thresholds lie off the levels tried, or have too few trials."
    if any(pair.n for pair in comparison.pairs):
        return f"There are {next(pair.method for pair in comparison.pairs if pair.n)}."
    return "The players share no items."


def _pair_verdict(pair: Pair) -> str:
    pair = pair.higher_first()
    amount = difference_text(pair)
    if not pair.resolved:
        return f"{pair.a} minus {pair.b} is {amount}, which may be noise."
    if pair.lower_is_better:
        return f"{pair.b} is lower than {pair.a} by {amount}."
    return f"{pair.a} is ahead of {pair.b} by {amount}."


def _limit(comparison: Comparison, pairs: Sequence[Pair]) -> str:
    """What the open pairs could be hiding. It is no floor: a smaller gap is only found less often."""
    resolution, unit = comparison.quality.resolution, pair_unit(pairs[0])
    if not resolution:
        return "These data could well miss a true difference of any size."
    subject = "these data" if len(pairs) == 1 else "a typical open pair"
    text = f"A true difference under {amount_text(resolution, unit)} could well be missed by {subject}"
    sizes = (abs(pair.diff.value) for pair in pairs if pair.resolved and pair.diff.value is not None)
    smaller = sum(size < resolution for size in sizes)
    if smaller:
        return f"{text}, though {counted(smaller, 'smaller gap')} {'is' if smaller == 1 else 'are'} resolved."
    return f"{text}."


def _leader(comparison: Comparison) -> str:
    leader = comparison.ranked[0].player
    close = [pair.b for *_, pair in comparison.ranked_pairs if pair.a == leader and not pair.resolved]
    if close:
        return f"{leader} ranks first, but is not resolved from {first_few(close)}."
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
        size = amount_text(found.resolution, pair_unit(comparison.pairs[0]))
        many = ", allowing for the number of pairs" if len(comparison.pairs) > 1 else ""
        yield "resolution", f"A typical pair would show a true difference of {size} four times in five{many}."
    if found.discriminating:
        best = first_few([each.item for each in found.discriminating], 5)
        yield "discriminating", f"The items that tell the players apart are {best}."
    backward = [each.item for each in reversed(found.discriminating) if each.backward]
    if backward:
        yield "backward", f"The weaker players do better on {first_few(backward, 5)}. Check the answer key."
    added = [(player, items) for player, items in found.added.items() if items]
    for player, items in sorted(added, key=lambda pair: (-len(pair[1]), pair[0]))[:5]:
        yield "added", f"{counted(len(items), 'item')} became informative with {player}: {first_few(items)}."
    for breakdown in comparison.breakdowns:
        if len(breakdown.order) > 1:
            yield breakdown.column, _order(breakdown)


def _order(breakdown: Breakdown) -> str:
    order = f"the order of {breakdown.column} is"
    groups = first_few(breakdown.order, 10)
    if not breakdown.reversals:
        return f"From the highest score down, {order} the same for every player: {groups}."
    clear = [f"{r.player} ({r.higher} over {r.lower})" for r in breakdown.reversals if r.resolved]
    noisy = [f"{r.player} ({r.higher} over {r.lower})" for r in breakdown.reversals if not r.resolved]
    sentences = [f"From the highest score down, {order} usually {groups}."]
    if clear:
        sentences.append(f"It is clearly reversed for {first_few(clear)}.")
    if noisy:
        sentences.append(f"It differs, within noise, for {first_few(noisy)}.")
    return " ".join(sentences)
