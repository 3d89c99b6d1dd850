"""Each player's mean, and each pair's difference on the items that it shares."""

from collections.abc import Sequence
from dataclasses import replace

from ogive.analysis.comparison.results import Pair, PlayerResult
from ogive.analysis.comparison.score_matrix import ScoreMatrix
from ogive.core.findings import Estimate
from ogive.stats.means import mean_interval
from ogive.stats.paired import PADDED_T, compare_paired, differences, holm, significant
from ogive.stats.standard_errors import student


def player_results(scores: ScoreMatrix, *, wald: bool, with_adaptive: bool = False) -> list[PlayerResult]:
    """Each player's mean. `with_adaptive` gives adaptive runs one too, which is fair within one level."""
    results = []
    for run, values, has in zip(scores.runs, scores.values, scores.present, strict=True):
        mean = None
        if with_adaptive or scores.spending or not run.adaptive:
            mean = mean_interval(values[has], scores.clusters_of(has), bounded=scores.bounded, plain=wald)
        results.append(PlayerResult(run.player, int(has.sum()), int((has & ~scores.common).sum()), mean))
    return results


def paired(scores: ScoreMatrix, a: int, b: int, *, wald: bool) -> Pair:
    shared = scores.shared(a, b)
    first, second = scores.values[a, shared], scores.values[b, shared]
    test = compare_paired(first, second, scores.clusters_of(shared), bounded=scores.bounded, plain=wald)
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
    )
    if test.method.startswith(PADDED_T) and test.n > 1:
        plain = student(differences(first, second))
        return replace(pair, plain_t=Estimate(plain.centre, *plain.ends), plain_t_p=plain.p)
    return pair


def holm_corrected(pairs: Sequence[Pair]) -> list[Pair]:
    adjusted = holm([pair.p for pair in pairs])
    return [replace(pair, p_holm=p, resolved=significant(p)) for pair, p in zip(pairs, adjusted, strict=True)]
