"""What the action logs add to the card."""

from collections import Counter
from collections.abc import Sequence

from ogive.core.family import Played
from ogive.core.findings import Bars, Estimate, Findings, Section, Table
from ogive.families.constraints.behaviour import Failure
from ogive.families.puzzles.findings import puzzle_findings
from ogive.families.puzzles.puzzle import Kind
from ogive.families.puzzles.scores import Scores, rate
from ogive.families.puzzles.section import puzzle_section

_RATES = {
    "solved_before_acting": "Hits solved before acting",
    "check_share": "Share of checks",
    "unchecked_submission": "Submissions never checked",
}
_TOTALS = {
    "revisited_states": "Revisited states",
    "repairs": "Repairs",
    "harmful_repairs": "Repairs that made new violations",
}
_EXAMPLES = 2  # Of each class of failure, for each player.


def findings(played: Played) -> Findings:
    scores = Scores(played)
    by_type = {kind.value: _solved_first(scores, kind) for kind in Kind}
    conduct = {**_conduct(scores), "solved_before_acting_by_type": by_type}
    return puzzle_findings(scores, {"behaviour": conduct, "failures": _failures(scores)})


def section(everyone: Sequence[Played], speed: str) -> Section:
    """The family's tables and charts. `speed` says what solve speed means."""
    players = [Scores(played) for played in everyone]
    blocks = (_behaviour(players), _by_type(players), _failure_bars(players), _examples(players))
    return puzzle_section(players, blocks, speed=speed, speed_edges=(0.4, 0.6, 0.8, 1))


def _conduct(scores: Scores) -> dict[str, Estimate | int]:
    rates = {name: rate(scores.values(name)) for name in _RATES}
    return {**rates, **{name: round(sum(scores.values(name))) for name in _TOTALS}}


def _solved_first(scores: Scores, kind: Kind) -> dict[str, Estimate]:
    """The share of hits solved before acting, in puzzles with and without a type of constraint."""
    hits: dict[bool, list[bool]] = {True: [], False: []}
    for trial in scores.trials:
        solved_first = trial.measures["solved_before_acting"]
        if solved_first is not None:
            hits[kind in trial.tags["constraint_types"].split()].append(solved_first)
    return {"present": rate(hits[True]), "absent": rate(hits[False])}


def _failures(scores: Scores) -> dict[str, int]:
    seen = Counter(trial.measures["failure"] for trial in scores.trials)
    return {failure.value: seen[failure] for failure in Failure}


def _behaviour(players: Sequence[Scores]) -> Table:
    return Table(
        "Behaviour",
        ("Player", *_RATES.values(), *_TOTALS.values()),
        tuple((scores.played.player, *_conduct(scores).values()) for scores in players),
        "From the log of actions alone. A repair is all the changes of mind between two Checks.",
        shares=tuple(_RATES.values()),
    )


def _by_type(players: Sequence[Scores]) -> Table:
    return Table(
        "Hits solved before acting, by the constraints present",
        ("Player", "Constraint type", "Present", "Absent"),
        tuple(
            (scores.played.player, kind.value, *_solved_first(scores, kind).values())
            for scores in players
            if scores.counts.hits
            for kind in Kind
        ),
        "Larger puzzles hold more types, so a gap here may be one of size.",
        shares=("Present", "Absent"),
    )


def _failure_bars(players: Sequence[Scores]) -> Bars:
    return Bars(
        "How failures came about",
        "failures",
        tuple(failure.replace("-", " ") for failure in Failure),
        {scores.played.player: tuple(_failures(scores).values()) for scores in players},
        "A failure is unclassed when play was cut short, or broke off, before the log showed a pattern.",
    )


def _examples(players: Sequence[Scores]) -> Table:
    rows = tuple(
        (scores.played.player, trial.id, failure.replace("-", " "), trial.measures["failure_evidence"])
        for scores in players
        for failure in Failure
        for trial in [t for t in scores.trials if t.measures["failure"] == failure][:_EXAMPLES]
    )
    caption = "Examples of each class. The export has `failure` and `failure_evidence` for every trial."
    return Table(
        "Failures, with the evidence", ("Player", "Trial", "Class", "Evidence"), rows, caption, private=True
    )
