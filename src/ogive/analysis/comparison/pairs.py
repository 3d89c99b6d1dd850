"""Each player's mean, and each pair's difference on the items that it shares."""

from collections.abc import Sequence
from dataclasses import replace

from ogive.analysis.comparison.results import Pair, PlayerResult
from ogive.analysis.comparison.score_matrix import ScoreMatrix
from ogive.core.findings import Estimate
from ogive.stats.means import mean_interval, widest
from ogive.stats.paired import EXACT_MCNEMAR, PADDED_T, compare_paired, differences, holm, significant
from ogive.stats.paired_passes import bonett_price
from ogive.stats.standard_errors import student


def player_results(scores: ScoreMatrix, *, wald: bool, with_adaptive: bool = False) -> list[PlayerResult]:
    """Each player's mean. `with_adaptive` gives adaptive runs one too, which is fair within one level."""
    results = []
    for place, run in enumerate(scores.runs):
        values, has, mean = scores.values[place], scores.present[place], None
        if with_adaptive or scores.spending or not run.adaptive:
            mean = mean_interval(values[has], scores.clusters_of(has), bounded=scores.bounded, plain=wald)
        items, unshared = int(has.sum()), int((has & ~scores.common).sum())
        failures = int((values[has] < 1).sum()) if scores.bounded and not scores.lower_is_better else 0
        unanswered = int(scores.unanswered[place].sum())
        results.append(PlayerResult(run.player, items, unshared, mean, failures, unanswered))
    return results


def paired(scores: ScoreMatrix, a: int, b: int, *, wald: bool) -> Pair:
    shared = scores.shared(a, b)
    first, second = scores.values[a, shared], scores.values[b, shared]
    test = compare_paired(first, second, scores.clusters_of(shared), bounded=scores.bounded, plain=wald)
    gaps = differences(first, second)
    pair = Pair(
        scores.players[a],
        scores.players[b],
        "score",
        test.diff,
        test.p,
        test.method,
        test.n,
        int(scores.present[a].sum()) - test.n,
        int(scores.present[b].sum()) - test.n,
        test.wins,
        test.losses,
        test.ties,
        unanswered_wins=int(scores.unanswered[b, shared][gaps > 0].sum()),
        unanswered_losses=int(scores.unanswered[a, shared][gaps < 0].sum()),
        measure=scores.name,
        share=scores.bounded,
        lower_is_better=scores.lower_is_better,
        score_diff=test.diff,
    )
    if test.method == EXACT_MCNEMAR:
        spread = bonett_price(test.wins, test.losses, test.n)
        return replace(pair, bonett_price=widest(float(gaps.mean()), [spread], -1.0, 1.0))
    if test.method.startswith(PADDED_T) and test.n > 1:
        plain = student(gaps)
        return replace(pair, plain_t=Estimate(plain.centre, *plain.ends), plain_t_p=plain.p)
    return pair


def holm_corrected(pairs: Sequence[Pair]) -> list[Pair]:
    adjusted = holm([pair.p for pair in pairs])
    return [replace(pair, p_holm=p, resolved=significant(p)) for pair, p in zip(pairs, adjusted, strict=True)]
