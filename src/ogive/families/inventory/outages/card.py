"""The family's part of the card: its strata, and how far a player's "none" can be trusted."""

from collections.abc import Iterable, Sequence

from ogive.core.family import Played
from ogive.core.findings import Cell, Estimate, Findings, Section, Table
from ogive.core.transcripts import Trial
from ogive.families.inventory.outages.scale import scale_of
from ogive.families.inventory.outages.tasks import TASKS
from ogive.families.inventory.strata import Tier
from ogive.stats.trial_means import mean_of_trials

_STRATA = {"tier": tuple(tier.label for tier in Tier), "task": tuple(TASKS)}


def findings(played: Played) -> Findings:
    trials = played.trials
    measures = {
        "tiers": _pass_rates(trials, "tier"),
        "tasks": _pass_rates(trials, "task"),
        "tool_calls": _mean(trials, "calls", bounded=False),
        "within_budget": _mean(trials, "within_budget"),
        "none_when_right": _said_none(trials, rightly=True),
        "none_when_wrong": _said_none(trials, rightly=False),
    }
    return Findings(measures=measures)


def section(players: Sequence[Played]) -> Section:
    players = [played for played in players if played.trials]
    if not players:
        return Section()
    return Section((_breakdown(players, "tier"), _breakdown(players, "task"), _conduct(players)))


def _breakdown(players: Sequence[Played], tag: str) -> Table:
    rows: tuple[tuple[Cell, ...], ...] = tuple(
        (played.player, *_pass_rates(played.trials, tag).values()) for played in players
    )
    caption = "Over the levels that each player met. Compare along a row, and compare players by threshold."
    return Table(f"Pass rate by {tag}", ("player", *_STRATA[tag]), rows, caption, shares=_STRATA[tag])


def _conduct(players: Sequence[Played]) -> Table:
    shares = ("within budget", "said none, where there is none", "said none, where there is an answer")
    rows = tuple(
        (
            played.player,
            _mean(played.trials, "calls", bounded=False),
            _mean(played.trials, "within_budget"),
            _said_none(played.trials, rightly=True),
            _said_none(played.trials, rightly=False),
        )
        for played in players
    )
    caption = "A player that says none equally often in both columns is giving up, and has proved nothing."
    return Table("Tool calls, and answers of none", ("player", "calls", *shares), rows, caption, shares)


def _pass_rates(trials: Sequence[Trial], tag: str) -> dict[str, Estimate]:
    return {name: mean_of_trials([it for it in trials if it.tags[tag] == name]) for name in _STRATA[tag]}


def _said_none(trials: Sequence[Trial], *, rightly: bool) -> Estimate:
    offered = (
        trial
        for trial in trials
        if TASKS[trial.tags["task"]].may_be_none and scale_of(round(trial.level)).offers_none
    )
    return _mean((trial for trial in offered if trial.tags["answer_is_none"] == rightly), "said_none")


def _mean(trials: Iterable[Trial], name: str, *, bounded: bool = True) -> Estimate:
    measured = [trial for trial in trials if name in trial.measures]
    return mean_of_trials(measured, measure=lambda trial: float(trial.measures[name]), bounded=bounded)
