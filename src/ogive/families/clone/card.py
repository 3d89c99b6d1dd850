"""The family's part of the card. Only private tables show a tree, or tie a behaviour to a trial."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import median

from ogive.core.caveats import Caveat
from ogive.core.family import Played
from ogive.core.findings import (
    Cell,
    Difference,
    Estimate,
    Findings,
    Point,
    Quantity,
    Scatter,
    Section,
    Table,
)
from ogive.core.text import counted
from ogive.core.transcripts import Outcome, Trial
from ogive.families.clone.hidden_tool import KINDS
from ogive.families.clone.reference_service import MAX_KEPT
from ogive.families.clone.tree_sampler import HIDDEN, SAMPLES

_SCORE = "hidden trees matched"
_CONFIDENT = 0.95  # A match rate on its own tests at which a player has reason to think it is done.


def findings(played: Played) -> Findings:
    from ogive.stats.trial_means import mean_of_trials

    trials = played.trials
    measures = {
        "hidden_match": mean_of_trials(trials),
        "own_match": mean_of_trials(trials, measure=_own_match),
        "pass_rate": mean_of_trials(trials, measure=lambda trial: float(trial.passed)),
        "median_probes": _median(trials, "probes"),
        "median_seconds_left": _median(trials, "seconds_left"),
        "behaviours_missed": dict(sorted(Counter(name for t in trials for name in _missed(t)).items())),
    }
    # Only a sweep gives every player the same levels. Elsewhere a mean would reflect the schedule.
    headline = Quantity(_SCORE, mean_of_trials(trials), share=True) if played.schedule == "sweep" else None
    return Findings(headline, measures, caveats=tuple(_caveats(trials)))


def section(players: Sequence[Played]) -> Section:
    summary = _summary(players, "that the player made up")
    tables = (summary, _behaviours(players), _theories(players), _runs(players), _smallest(players))
    return _section([_own_against_hidden(players)], tables)


def budgeted_section(players: Sequence[Played]) -> Section:
    """Where probes are rationed, and each case has behaviours of its own."""
    charts = (_score_against_probes(players), _own_against_hidden(players))
    summary = _summary(players, "that the player asked about, even a sample")
    tables = (summary, _by_level(players), _theories(players), _runs(players), _smallest(players))
    return _section(charts, tables)


def _section(charts: Sequence[Scatter], tables: Sequence[Table]) -> Section:
    return Section((*(chart for chart in charts if chart.points), *(table for table in tables if table.rows)))


def differences(players: Sequence[Played]) -> tuple[Difference, ...]:
    from ogive.stats.trial_means import paired_differences

    if any(played.schedule != "sweep" for played in players):
        return ()
    return paired_differences({p.player: p.trials for p in players}, label=_SCORE)


def _own_match(trial: Trial) -> float | None:
    return trial.measures.get("own_match")


def _hidden_match(trial: Trial) -> float | None:
    """What the submission matched, even where the trial scores nothing because a reply was cut off."""
    matched = trial.measures.get("hidden_matched")
    return None if matched is None else matched / HIDDEN


def _missed(trial: Trial) -> list[str]:
    return trial.measures.get("missed") or []


def _diagnosed(trials: Sequence[Trial]) -> list[Trial]:
    return [trial for trial in trials if trial.measures.get("missed") is not None]


def _median(trials: Sequence[Trial], measure: str) -> float | None:
    values = [trial.measures[measure] for trial in trials if trial.measures.get(measure) is not None]
    return median(values) if values else None


def _minutes(seconds: float | None) -> float | None:
    return None if seconds is None else round(seconds / 60, 1)


def _caveats(trials: Sequence[Trial]) -> Iterator[Caveat]:
    wrong = [trial for trial in trials if trial.outcome is Outcome.WRONG]
    events = {
        "misled-by-own-tests": (
            sum((_own_match(trial) or 0) >= _CONFIDENT for trial in wrong),
            f"it stopped with a wrong solution that matched at least {_CONFIDENT:.0%} of its own tests",
        ),
        "failing-a-sample": (
            sum(trial.measures.get("samples_matched", SAMPLES) < SAMPLES for trial in wrong),
            "it stopped while still failing a sample tree",
        ),
        "undiagnosed": (
            len(trials) - len(_diagnosed(trials)),
            "the solution was missing, mostly crashed or got too many files wrong, "
            "so no behaviour is counted as missed or found there",
        ),
    }
    for code, (count, event) in events.items():
        if count:
            yield Caveat(code, f"In {count} of {counted(len(trials), 'run')} {event}.")


def _own_against_hidden(players: Sequence[Played]) -> Scatter:
    from ogive.stats.trial_means import mean_of_trials

    tested = (replace(p, trials=[t for t in p.trials if _own_match(t) is not None]) for p in players)
    points = (
        Point(
            p.player,
            mean_of_trials(p.trials, measure=_own_match),
            mean_of_trials(p.trials, measure=_hidden_match),
        )
        for p in tested
        if p.trials
    )
    return Scatter(
        "Own tests against hidden trees",
        "share of its own tests matched",
        "share of hidden trees matched",
        tuple(points),
        f"Each final solution was also run on up to {MAX_KEPT} of the trees that its player made up and "
        "sent to the reference. Below the diagonal, those tests flattered it. Runs that made up no tree are "
        "left out.",
        diagonal=True,
    )


def _score_against_probes(players: Sequence[Played]) -> Scatter:
    points = (
        Point(player, Estimate(trial.measures["probes"], None, None), Estimate(trial.score, None, None))
        for player, trial in _every_run(players)
    )
    return Scatter(
        "Score against probes used",
        "probes used",
        "score",
        tuple(points),
        "A point for each run. The budget rises with the level, so the table compares level by level.",
    )


def _by_level(players: Sequence[Played]) -> Table:
    from ogive.stats.trial_means import mean_of_trials

    runs: defaultdict[tuple[float, str], list[Trial]] = defaultdict(list)
    for player, trial in _every_run(players):
        runs[trial.level, player].append(trial)
    rows = (
        (
            player,
            level,
            f"{sum(trial.passed for trial in trials)} of {len(trials)}",
            mean_of_trials(trials),
            _median(trials, "probes"),
            _median(trials, "reference_probes"),
            trials[0].measures["probe_budget"],
        )
        for (level, player), trials in sorted(runs.items())
    )
    return Table(
        "Score and probes, by level",
        ("player", "level", "passed", "score", "probes used", "reference prober", "budget"),
        tuple(rows),
        "The score is a mean, and probes are medians. The reference prober's were counted on the same cases.",
        shares=("score",),
        terminal=True,
    )


def _summary(players: Sequence[Played], which_trees: str) -> Table:
    def of_behaviours(measure: str, trials: Sequence[Trial]) -> str | None:
        count, hidden = (sum(trial.measures[name] for trial in trials) for name in (measure, "behaviours"))
        return f"{count} of {hidden}" if trials else None

    def row(player: str, trials: Sequence[Trial]) -> tuple[Cell, ...]:
        return (
            player,
            f"{sum(trial.passed for trial in trials)} of {len(trials)}",
            _median(trials, "probes"),
            of_behaviours("behaviours_triggered", trials),
            of_behaviours("behaviours_missed", _diagnosed(trials)),
            _minutes(_median(trials, "seconds_left")),
        )

    return Table(
        "How each player worked",
        ("player", "passed", "trees tried", "behaviours triggered", "behaviours missed", "minutes left"),
        tuple(row(played.player, played.trials) for played in players if played.trials),
        "Trees tried and minutes left are medians. A behaviour is triggered when it shows in a tree "
        f"{which_trees}, and missed when it explains failures on hidden trees.",
        terminal=True,
    )


def _behaviours(players: Sequence[Played]) -> Table:
    rows: list[tuple[Cell, ...]] = []
    for played in players:
        for name, count in Counter(name for trial in played.trials for name in _missed(trial)).most_common():
            met = [trial for trial in _diagnosed(played.trials) if name in trial.measures["triggered"]]
            unseen = sum(name in _missed(trial) and not trial.measures["triggered"][name] for trial in met)
            rows.append((played.player, KINDS[name].summary, f"{count} of {len(met)}", unseen))
    return Table(
        "Behaviours missed",
        ("player", "behaviour", "runs that missed it", "of those, never triggered it"),
        tuple(rows),
        "A run that never triggered a behaviour was not looking there. One that did had the evidence.",
    )


def _theories(players: Sequence[Played]) -> Table:
    alike: defaultdict[tuple[str, str], list[tuple[str, Trial]]] = defaultdict(list)
    for player, trial in _every_run(players):
        if trial.measures.get("theory") and trial.measures["hidden_matched"] < HIDDEN:
            alike[trial.case, trial.measures["theory"]].append((player, trial))
    rows = (
        (
            runs[0][1].level,
            ", ".join(f"{player} ×{n}" for player, n in Counter(player for player, _ in runs).items()),
            len({trial.measures["code"] for _, trial in runs}),
            runs[0][1].measures["hidden_matched"],
        )
        for runs in alike.values()
        if len(runs) > 1
    )
    return Table(
        "The same wrong theory",
        ("level", "runs", "different programs", f"matched of {HIDDEN}"),
        tuple(rows),
        "Runs on one case that failed, with identical answers on every hidden tree.",
        terminal=True,
    )


def _runs(players: Sequence[Played]) -> Table:
    rows = (
        (
            player,
            trial.id,
            trial.level,
            trial.measures.get("hidden_matched"),
            trial.measures.get("samples_matched"),
            _own_match(trial),
            trial.measures["probes"],
            _minutes(trial.measures["seconds_left"]),
        )
        for player, trial in _every_run(players)
    )
    counts = (f"matched of {HIDDEN}", f"samples of {SAMPLES}")
    return Table(
        "Each run",
        ("player", "trial", "level", *counts, "own tests", "trees tried", "minutes left"),
        tuple(rows),
        shares=("own tests",),
    )


def _smallest(players: Sequence[Played]) -> Table:
    rows = (
        (player, trial.id, name, cause["trees"], cause["smallest"])
        for player, trial in _every_run(players)
        for name, cause in trial.measures.get("causes", {}).items()
    )
    return Table(
        "Smallest failing trees",
        ("player", "trial", "behaviour", "trees failed", "smallest"),
        tuple(rows),
        "For each cause, the smallest hidden tree that failed: its files, with their contents.",
        private=True,
    )


def _every_run(players: Sequence[Played]) -> Iterator[tuple[str, Trial]]:
    return ((played.player, trial) for played in players for trial in played.trials)
