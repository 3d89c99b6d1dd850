"""The family's part of the card: whether each pack separates the players, and else their time and cost."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple, TypeAlias

from ogive.core.caveats import Caveat
from ogive.core.family import Played
from ogive.core.findings import Cell, Difference, Estimate, Findings, Quantity, Section, Table
from ogive.core.text import counted
from ogive.core.transcripts import Trial
from ogive.stats.means import mean_interval
from ogive.stats.paired import holm_resolved
from ogive.stats.trial_means import paired_differences
from ogive.stats.unpaired import mean_difference, rate_difference

_Runs: TypeAlias = Mapping[str, Sequence[Trial]]
"""The trials of one pack, by player."""


class _Measure(NamedTuple):
    label: str
    of: Callable[[Trial], float | None]
    share: bool = False

    def values(self, trials: Sequence[Trial]) -> list[float]:
        return [value for value in map(self.of, trials) if value is not None]

    def mean(self, trials: Sequence[Trial]) -> Estimate:
        return mean_interval(self.values(trials), bounded=self.share)


def _tokens(trial: Trial) -> float | None:
    read, written = trial.usage.input_tokens, trial.usage.output_tokens
    return None if read is None or written is None else read + written


_PASSES = _Measure("pass rate", lambda trial: float(trial.passed), share=True)
_TIME = _Measure("seconds", lambda trial: trial.seconds)
_COST = _Measure("dollars", lambda trial: trial.cost_usd)
_TOKENS = _Measure("tokens", _tokens)


def findings(played: Played) -> Findings:
    packs = {}
    for pack, runs in _by_pack([played]).items():
        trials = runs[played.player]
        packs[pack] = {
            "runs": len(trials),
            "passes": sum(trial.passed for trial in trials),
            "pass_rate": _PASSES.mean(trials),
            "seconds": _TIME.mean(trials),
            "cost_usd": _COST.mean(trials),
        }
    return Findings(measures={"packs": packs})


def section(players: Sequence[Played]) -> Section:
    packs = _by_pack(players)
    return Section(
        tuple(table for table in (_summary(packs), _failures(packs)) if table.rows),
        caveats=tuple(_not_separating(pack, runs) for pack, runs in _tied(packs).items()),
    )


def differences(players: Sequence[Played]) -> tuple[Difference, ...]:
    """Over all the packs if there are several, in passes on each, and in effort on those that tie."""
    packs = _by_pack(players)
    overall = paired_differences({p.player: p.trials for p in players}) if len(packs) > 1 else ()
    by_pack = _differences(packs, lambda runs: [_PASSES]) + _differences(_tied(packs), _efforts)
    return (*overall, *(difference for _, difference in by_pack))


def _tied(packs: Mapping[str, _Runs]) -> dict[str, _Runs]:
    """The packs on which no two players differ in passes."""
    separating = {pack for pack, each in _differences(packs, lambda runs: [_PASSES]) if each.resolved}
    return {pack: runs for pack, runs in packs.items() if len(runs) > 1 and pack not in separating}


def _by_pack(players: Sequence[Played]) -> dict[str, _Runs]:
    versions: dict[tuple[str, str], dict[str, list[Trial]]] = {}
    for played in players:
        for trial in played.trials:
            runs = versions.setdefault((trial.tags["pack"], trial.tags["edition"]), {})
            runs.setdefault(played.player, []).append(trial)
    # Players who met a pack before and after an edit did not meet the same task.
    editions = Counter(name for name, _ in versions)
    return {
        name if editions[name] == 1 else f"{name} ({edition})": versions[name, edition]
        for name, edition in sorted(versions)
    }


def _efforts(runs: _Runs) -> list[_Measure]:
    priced = all(_COST.values(trials) for trials in runs.values())
    return [_TIME, _COST if priced else _TOKENS]


def _differences(
    packs: Mapping[str, _Runs], measures: Callable[[_Runs], list[_Measure]]
) -> list[tuple[str, Difference]]:
    """Every pair on every pack, corrected for all of these tests."""
    names, found = [], []
    for pack, runs in packs.items():
        for measure in measures(runs):
            values = {player: measure.values(trials) for player, trials in runs.items()}
            compare, method = (rate_difference, "exact Fisher") if measure.share else (mean_difference, "t")
            for a, b in combinations([player for player in values if values[player]], 2):
                estimate, p = compare(values[a], values[b])
                quantity = Quantity(f"{measure.label} on {pack}", estimate, measure.share)
                found.append(Difference(a, b, quantity, p=p, method=method, spending=not measure.share))
                names.append(pack)
    return list(zip(names, holm_resolved(found), strict=True))


def _not_separating(pack: str, runs: _Runs) -> Caveat:
    passed = [trial.passed for trials in runs.values() for trial in trials]
    if all(passed):
        why = f"all {len(passed)} runs passed"
    elif any(passed):
        why = (
            f"{sum(passed)} of {counted(len(passed), 'run')} passed, and chance could explain whose they were"
        )
    else:
        why = f"none of the {len(passed)} runs passed"
    note = f"{pack} does not separate the players: {why}. Time and cost are compared instead."
    if not all(passed):
        note += " They include failed runs, and failing sooner is not doing better."
    return Caveat("pack-does-not-separate", note)


def _summary(packs: Mapping[str, _Runs]) -> Table:
    def row(pack: str, player: str, trials: Sequence[Trial]) -> tuple[Cell, ...]:
        means = (measure.mean(trials) if measure.values(trials) else None for measure in measures)
        return pack, player, f"{sum(trial.passed for trial in trials)} of {len(trials)}", *means

    measures = (_TIME, _COST, _TOKENS)
    return Table(
        "Passes, time and cost by pack",
        ("pack", "player", "passed", *(measure.label for measure in measures)),
        tuple(row(pack, player, trials) for pack, runs in packs.items() for player, trials in runs.items()),
        "Means for one run, passed or not. Time is the episode's own, without the checks.",
        terminal=True,
    )


def _failures(packs: Mapping[str, _Runs]) -> Table:
    rows = [
        (pack, player, check, f"{count} of {len(trials)}")
        for pack, runs in packs.items()
        for player, trials in runs.items()
        for check, count in Counter(c for t in trials for c in t.measures.get("failed_checks", ())).items()
    ]
    return Table("Failed checks", ("pack", "player", "check", "runs"), tuple(rows), private=True)
