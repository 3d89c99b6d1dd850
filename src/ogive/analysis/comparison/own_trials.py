"""Compares ogive's own trials by the card's rule, so that a study gets one verdict wherever it is read."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ogive.analysis.comparison.results import Pair
from ogive.analysis.comparison.score_matrix import ScoreMatrix
from ogive.analysis.differences import player_differences
from ogive.analysis.importers.exported_trials import trials_of
from ogive.analysis.importers.player_runs import PlayerRun
from ogive.analysis.importers.table import Origin
from ogive.analysis.table_curves import FitOptions, fit_run
from ogive.core.errors import UsageError
from ogive.core.family import Played, ScheduleName
from ogive.core.findings import Difference, Estimate, Quantity
from ogive.core.transcripts import Trial
from ogive.stats.bank.differences import ESTIMATED_SCORE
from ogive.stats.curve import Curve


class OwnTrials(NamedTuple):
    played: Played
    curve: Curve | None  # None with no scored trial, or where the family has no dial.


def own_trials(scores: ScoreMatrix) -> list[OwnTrials]:
    """Each player's, or none unless the scores are those of ogive's own trials of one family."""
    own = all(run.table.origin is Origin.OGIVE for run in scores.runs)
    if not (own and scores.family and scores.name == "score"):
        return []
    trials = _with_common_contents([trials_of(run) for run in scores.runs])
    return list(map(_own_trials, scores.runs, trials))


def _with_common_contents(runs: list[list[Trial]]) -> list[list[Trial]]:
    """An export of the first release has no contents, so its cases take those that another source gives."""
    known = {trial.case: trial.content for run in runs for trial in run if trial.content != trial.case}

    def completed(trial: Trial) -> Trial:
        content = known.get(trial.case, trial.content)
        return trial if content == trial.content else replace(trial, content=content)

    return [list(map(completed, run)) for run in runs]


def _own_trials(run: PlayerRun, trials: list[Trial]) -> OwnTrials:
    schedule: ScheduleName = "adaptive" if run.adaptive else "sweep"
    played = Played(run.player, schedule, [trial for trial in trials if trial.outcome.scored])
    if run.study_row:
        played = replace(played, listed=run.study_row.listed)
    if run.by_bank and run.study_row:
        played = replace(played, schedule="bank", estimated_score=run.study_row.played().estimated_score)
    has_dial = run.design.curve if run.design else run.adaptive
    return OwnTrials(played, fit_run(run, FitOptions()) if has_dial and played.trials else None)


def card_pairs(scores: ScoreMatrix, own: Sequence[OwnTrials], pairs: Sequence[Pair]) -> list[Pair]:
    """The pairs of scores, with the card's differences in their place unless the user asked for others."""
    differences = _differences(scores, own)
    # Under an adaptive schedule only thresholds say anything, whatever was asked for.
    forced = scores.adaptive and any(each.on == "threshold" for each in differences)
    if not (scores.as_on_card or forced):
        gaps = {(each.a, each.b): each.threshold_diff for each in differences}
        return [replace(pair, threshold_diff=gaps.get((pair.a, pair.b))) for pair in pairs]
    by_pair = defaultdict(list)
    for each in differences:
        by_pair[each.a, each.b].append(each)
    by_bank = {run.player for run in scores.runs if run.by_bank}
    found = []
    for pair in pairs:
        decided = [_with_difference(pair, each) for each in by_pair[pair.a, pair.b]]
        if by_bank & {pair.a, pair.b}:
            like = Difference(pair.a, pair.b, Quantity(ESTIMATED_SCORE, pair.diff, share=True))
            found += [replace(each, score_diff=each.diff) for each in decided or [_untested(pair, like)]]
        else:
            found += decided or [_untested(pair, differences[0]) if differences else pair]
    return found


def _differences(scores: ScoreMatrix, own: Sequence[OwnTrials]) -> tuple[Difference, ...]:
    run = scores.runs[0]
    family = run.study_row.family if run.study_row else run.known_family
    curves = {each.played.player: each.curve for each in own if each.curve}
    players, cluster = [each.played for each in own], run.design.cluster if run.design else None
    try:
        return player_differences(players, curves, family if scores.as_on_card else None, cluster)
    except KeyError as error:
        if all(each.study_row for each in scores.runs):
            raise
        raise UsageError(
            f"{scores.family} compares players by the column {error}, which some rows lack. "
            "Export the study again, or compare mean scores with --score score."
        ) from None


def _with_difference(pair: Pair, difference: Difference) -> Pair:
    pair = replace(
        pair,
        diff=difference.quantity.estimate,
        p=difference.p,
        p_holm=difference.p_holm,
        resolved=difference.resolved,
        method=difference.method,
        threshold_diff=difference.threshold_diff,
    )
    if difference.on == "score":
        return replace(pair, score_diff=pair.diff)
    return replace(
        pair,
        on=difference.on,
        measure=difference.quantity.label,
        share=difference.quantity.share,
        lower_is_better=difference.spending,
        bonett_price=None,
        plain_t=None,
        plain_t_p=None,
    )


def _untested(pair: Pair, like: Difference) -> Pair:
    """A pair that the card leaves out, in the terms of one that it has."""
    unknown = replace(like.quantity, estimate=Estimate(None, None, None))
    method = "too few comparable trials" if pair.n else pair.method
    return _with_difference(pair, Difference(pair.a, pair.b, unknown, method=method, on=like.on))
