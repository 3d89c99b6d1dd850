"""The family's part of the card. No block but a private one shows a question or a tenant's name."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean

from ogive.core.caveats import Caveat
from ogive.core.family import Played
from ogive.core.findings import Cell, Estimate, Findings, Section, Table
from ogive.core.text import counted
from ogive.core.transcripts import Trial
from ogive.families.inventory.judge import share_a_maker
from ogive.families.inventory.strata import DOMAIN_MIX, AnswerType, Tier
from ogive.stats.trial_means import mean_of_trials, paired_differences

CLUSTER = "template"
_MIN_CLUSTERS = 3
_ORDER = [*(tier.label for tier in Tier), *AnswerType, *DOMAIN_MIX]


def findings(played: Played, judge: str | None) -> Findings:
    trials, caveats = played.trials, []
    measures = {
        "tiers": {tier: _score(own) for tier, own in _by(trials, "tier").items()},
        "tool_calls": _mean(trials, "calls", bounded=False),
        "within_budget": _mean(trials, "within_budget"),
        "entity_coverage": _mean(trials, "coverage"),
        "answer_chars": _mean(trials, "answer_chars", bounded=False),
    }
    if judge:
        measures["judge"] = _mean(trials, "judge")
        unjudged = sum(trial.measures.get("judge") is None for trial in trials)
        if unjudged:
            note = f"The judge gave no opinion on {counted(unjudged, 'trial')}, left out of its mean."
            caveats.append(Caveat("unjudged", note))
        if share_a_maker(played.player, judge):
            note = "The judge shares a maker with this player, and may favour it. The score uses no judge."
            caveats.append(Caveat("same-maker-judge", note, "Name another maker's judge.", flagged=True))
    unfiltered = sum(bool(trial.measures.get("gave_unfiltered")) for trial in trials)
    if unfiltered:
        note = f"It gave the unfiltered total, where a filtered one was asked, {counted(unfiltered, 'time')}."
        caveats.append(Caveat("unfiltered-total", note))
    return Findings(measures=measures, caveats=caveats)


def section(players: Sequence[Played], judge: str | None) -> Section:
    players = [played for played in players if played.trials]
    if not players:
        return Section()
    caption = "Mean score, with partial credit. Intervals treat a template's questions as one cluster."
    blocks = [
        replace(_breakdown(players, "tier", "Score by tier"), caption=caption, terminal=True),
        _effort(players),
        _coverage(players, judge),
        _breakdown(players, "answer_type", "Score by answer type", across=False),
        _breakdown(players, "domain", "Score by domain", across=False),
        _breakdown(players, "island", "Score by island", across=False),
    ]
    trials = {played.player: played.trials for played in players}
    unsolved, agreement = _unsolved(players)
    caveats = [agreement] if len(players) > 1 else []
    tenants = _by((trial for own in trials.values() for trial in own), "tenant")
    if len(players) > 1 and len(tenants) >= _MIN_CLUSTERS:
        blocks.append(_by_tenant(trials))
    elif len(players) > 1:
        note = f"Differences are clustered by template. Clustering by tenant needs {_MIN_CLUSTERS} tenants."
        caveats.append(Caveat("few-tenants", note))
    shown = tuple(block for block in (*blocks, unsolved) if block.rows)
    return Section(shown, caveats=caveats)


def _by(trials: Iterable[Trial], tag: str) -> dict[str, list[Trial]]:
    groups = defaultdict(list)
    for trial in trials:
        if trial.tags.get(tag):
            groups[trial.tags[tag]].append(trial)
    order = sorted(groups, key=lambda name: (_ORDER.index(name) if name in _ORDER else len(_ORDER), name))
    return {name: groups[name] for name in order}


def _score(trials: Sequence[Trial]) -> Estimate:
    return mean_of_trials(trials, CLUSTER)


def _read(name: str, trial: Trial) -> float | None:
    value = trial.measures.get(name)
    return None if value is None else float(value)


def _mean(trials: Sequence[Trial], name: str, *, bounded: bool = True) -> Estimate:
    return mean_of_trials(trials, CLUSTER, measure=partial(_read, name), bounded=bounded)


def _breakdown(players: Sequence[Played], tag: str, title: str, *, across: bool = True) -> Table:
    """Scores by a tag's values, which run across the table, or down it where there are many."""
    strata = tuple(_by((trial for played in players for trial in played.trials), tag))
    groups = {played.player: _by(played.trials, tag) for played in players}

    def cell(player: str, stratum: str) -> Cell:
        return _score(groups[player][stratum]) if stratum in groups[player] else None

    if across:
        rows = tuple((player, *(cell(player, stratum) for stratum in strata)) for player in groups)
        return Table(title, ("player", *strata), rows, shares=strata)
    rows = tuple((stratum, *(cell(player, stratum) for player in groups)) for stratum in strata)
    return Table(title, (tag.replace("_", " "), *groups), rows, shares=tuple(groups))


def _effort(players: Sequence[Played]) -> Table:
    tiers = tuple(_by((trial for played in players for trial in played.trials), "tier"))

    def row(played: Played) -> tuple[Cell, ...]:
        own = _by(played.trials, "tier")
        calls = (_mean(own.get(tier, ()), "calls", bounded=False) for tier in tiers)
        overall = _mean(played.trials, "calls", bounded=False)
        return (played.player, *calls, overall, _mean(played.trials, "within_budget"))

    budgets = ", ".join(f"{tier.budget} ({tier.label})" for tier in Tier if tier.label in tiers)
    return Table(
        "Tool calls",
        ("player", *tiers, "overall", "within budget"),
        tuple(map(row, players)),
        f"Mean calls for a question, right or wrong. The budgets are {budgets}.",
        shares=("within budget",),
        terminal=True,
    )


def _coverage(players: Sequence[Played], judge: str | None) -> Table:
    def row(played: Played) -> tuple[Cell, ...]:
        named = [trial for trial in played.trials if trial.measures.get("coverage") is not None]
        cells = (played.player, _mean(named, "coverage"), _mean(named, "answer_chars", bounded=False))
        return (*cells, _mean(played.trials, "judge")) if judge else cells

    title, columns = "Entity coverage", ["player", "coverage", "reply characters"]
    if judge:
        title += " and the judge's score"
        columns.append("judge")
    return Table(
        title,
        tuple(columns),
        tuple(map(row, players)),
        "Coverage is the share of the expected names that a reply mentions anywhere. It rises with the "
        "reply's length, right or wrong, so it can compare runs of one player but cannot rank players.",
        shares=("coverage", "judge"),
    )


def _by_tenant(trials: dict[str, Sequence[Trial]]) -> Table:
    rows = tuple(
        (pair.a, pair.b, pair.quantity.estimate, "yes" if pair.resolved else "no")
        for pair in paired_differences(trials, "tenant")
    )
    caption = "Questions about one tenant share their data. With few tenants these intervals are wide."
    columns = ("a", "b", "a minus b", "resolved")
    return Table("Paired differences, clustered by tenant", columns, rows, caption, shares=("a minus b",))


def _unsolved(players: Sequence[Played]) -> tuple[Table, Caveat]:
    """The questions that every player met and none ever passed, and a note on how many tell them apart."""
    cases: dict[str, dict[str, list[Trial]]] = defaultdict(lambda: defaultdict(list))
    for played in players:
        for trial in played.trials:
            cases[trial.case][played.player].append(trial)
    shared = [
        [trial for own in met.values() for trial in own] for met in cases.values() if len(met) == len(players)
    ]
    lost = sorted(
        (trials for trials in shared if not any(it.passed for it in trials)), key=lambda it: it[0].level
    )
    won = sum(all(trial.passed for trial in trials) for trials in shared)
    tags = ("question", "tier", "domain", "answer_type")
    rows = tuple(
        (*map(trials[0].tags.get, tags), fmean(t.score or 0 for t in trials), players[0].player, trials[0].id)
        for trials in lost
    )
    columns = ("question", "tier", "domain", "answer type", "mean score", "player", "trial")
    caption = (
        "Read these first: a question that defeats every player may be at fault itself. The trial is one "
        "example."
    )
    table = Table("Questions that defeat everyone", columns, rows, caption, ("mean score",), private=True)
    note = (
        f"Of {counted(len(shared), 'question')} that every player met, {won:,} were passed by all and "
        f"{len(lost):,} by none."
    )
    return table, Caveat("shared-questions", note)
