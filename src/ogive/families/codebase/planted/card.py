"""The planted bugs' part of the card: how far players got at each level, passed or not."""

from collections.abc import Sequence

from ogive.core.family import Played
from ogive.core.findings import Cell, Findings, Section, Table
from ogive.core.transcripts import Trial
from ogive.stats.means import mean_interval


def _shares_cleared(trials: Sequence[Trial]) -> list[float]:
    known = [trial.measures for trial in trials if trial.measures.get("symptoms_cleared") is not None]
    return [each["symptoms_cleared"] / each["symptoms"] for each in known]


def _passed_only_the_shown(trials: Sequence[Trial]) -> int:
    return _shares_cleared([trial for trial in trials if not trial.passed]).count(1.0)


def findings(played: Played) -> Findings:
    return Findings(
        measures={
            "cleared_symptoms_but_failed": _passed_only_the_shown(played.trials),
            "tampered": sum(bool(trial.measures.get("tampered")) for trial in played.trials),
        }
    )


def section(players: Sequence[Played]) -> Section:
    rows = tuple(
        _row(played.player, level, [trial for trial in played.trials if trial.level == level])
        for played in players
        for level in sorted({trial.level for trial in played.trials})
    )
    table = Table(
        "Progress by level",
        ("player", "level", "bugs", "passed", "symptoms cleared", "cleared all, but failed", "seconds"),
        rows,
        "A symptom is a failing test that the player was given. Its share leaves out trials whose "
        "symptoms could not all run. A trial that clears every symptom and fails has fixed too little, or "
        "broken something else.",
        shares=("symptoms cleared",),
    )
    return Section((table,) if rows else ())


def _row(player: str, level: float, trials: Sequence[Trial]) -> tuple[Cell, ...]:
    shares = _shares_cleared(trials)
    return (
        player,
        f"{level:g}",
        trials[0].tags["bugs"],
        f"{sum(trial.passed for trial in trials)} of {len(trials)}",
        mean_interval(shares, bounded=True) if shares else None,
        _passed_only_the_shown(trials),
        mean_interval([trial.seconds for trial in trials], bounded=False),
    )
