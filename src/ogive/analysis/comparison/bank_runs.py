"""Runs whose items a bank chose. Their raw means are near one half for everyone, and are never compared."""

from collections.abc import Sequence
from dataclasses import replace

from ogive.analysis.comparison.results import PlayerResult
from ogive.analysis.comparison.score_matrix import ScoreMatrix
from ogive.analysis.importers.table import Origin
from ogive.core.caveats import Caveat
from ogive.core.errors import UsageError

_ESTIMATED = Caveat(
    "estimated-scores",
    "Where a bank chose the questions, the score is an estimate for the whole file, compared unpaired.",
    "To settle a close pair, use run --against.",
)


def check_bank_runs(scores: ScoreMatrix) -> None:
    """Refuses whatever would take the items that were asked for a fair sample."""
    chosen = [run for run in scores.runs if run.by_bank]
    if not chosen or scores.spending:
        return
    problem = f"A bank chose the questions of {chosen[0].player}, so its mean on them is not its score."
    if not all(run.study_row for run in chosen):
        raise UsageError(f"{problem} Name the study's folder, which holds the bank, or use `ogive estimate`.")
    if any(run.table.origin is not Origin.OGIVE for run in scores.runs):
        raise UsageError(f"{problem} To set it beside another harness's results, use `ogive estimate`.")
    if scores.by or not scores.as_on_card:
        raise UsageError(f"{problem} Leave out --by, and the options that choose a column or a method.")
    if any(run.study_row and len(run.rows) < len(run.study_row.trials) for run in chosen):
        raise UsageError(f"{problem} Its estimate is for the whole file: leave out --where.")


def with_bank_scores(scores: ScoreMatrix, players: Sequence[PlayerResult]) -> list[PlayerResult]:
    found = []
    for run, player in zip(scores.runs, players, strict=True):
        if run.study_row and run.study_row.bank and not scores.spending:
            player = replace(player, mean=run.study_row.bank.score)
        found.append(player)
    return found


def bank_caveats(scores: ScoreMatrix) -> list[Caveat]:
    caveats = [_ESTIMATED]
    for run in scores.runs:
        if run.study_row and run.study_row.bank:
            flagged = [each for each in run.study_row.bank.caveats if each.flagged]
            caveats += [replace(each, sentence=f"{run.player}: {each.sentence}") for each in flagged]
    return caveats
