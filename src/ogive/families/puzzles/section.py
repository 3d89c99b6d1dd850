"""The card's section on all the players of a puzzle family."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import astuple
from itertools import pairwise

from ogive.core.caveats import Caveat
from ogive.core.findings import Bars, Block, Cell, Point, Scatter, Section, Table
from ogive.core.text import counted
from ogive.families.puzzles.scores import WEIGHTS, Scores, composite, rate


def puzzle_section(
    players: Sequence[Scores], blocks: Sequence[Block], *, speed: str, speed_edges: Sequence[float]
) -> Section:
    """The shared blocks around the family's own. `speed` is a sentence that defines solve speed."""
    shared = (
        _detection(players),
        _decision(players),
        _scatter(players),
        _accuracy(players),
        _levels(players),
    )
    everything = (*shared, _speeds(players, speed_edges, speed), *blocks, _composite(players))
    return Section(everything, caveats=_unequal_puzzles([scores for scores in players if scores.comparable]))


def _unequal_puzzles(players: Sequence[Scores]) -> tuple[Caveat, ...]:
    if len({frozenset(trial.case for trial in scores.trials) for scores in players}) < 2:
        return ()
    note = "The players did not all meet the same puzzles, and a difference uses only those that both met."
    if len({frozenset(scores.by_level) for scores in players}) > 1:
        note += " They met different levels too, so their own d', accuracy and composite do not compare."
    return (Caveat("unequal-puzzles", note),)


def _detection(players: Sequence[Scores]) -> Table:
    return Table(
        "Signal detection",
        ("Player", "d'", "c", "Hits", "Misses", "False alarms", "Correct rejections"),
        tuple(
            (s.played.player, s.detection.d_prime, s.detection.criterion, *astuple(s.counts)) for s in players
        ),
        "A hit solves a solvable puzzle, a correct rejection gives up on an unsolvable one, and anything "
        "else is an error.",
        terminal=True,
    )


def _decision(players: Sequence[Scores]) -> Table:
    return Table(
        "The decision alone",
        ("Player", "d'", "c", "No decision", "d' at worst", "d' at best"),
        tuple(
            (
                s.played.player,
                s.decision.d_prime,
                s.decision.criterion,
                sum(s.undecided.values()),
                *(s.decision_bounds or (None, None)),
            )
            for s in players
        ),
        "Submitting against giving up, whether or not the submission was right. A positive c leans to "
        "giving up. The bounds count every missing decision as wrong, and as right.",
        terminal=True,
    )


def _scatter(players: Sequence[Scores]) -> Scatter:
    known = [s for s in players if s.detection.d_prime.value is not None]
    return Scatter(
        "Sensitivity and bias",
        "Criterion c",
        "Sensitivity d'",
        tuple(Point(s.played.player, s.detection.criterion, s.detection.d_prime) for s in known),
        "Higher tells the classes apart better. Right of 0 the rate of misses is above that of false alarms. "
        "A player with no error, or no pass, has no point.",
    )


def _accuracy(players: Sequence[Scores]) -> Table:
    shares = ("Accuracy", "Balanced accuracy")
    return Table(
        "Accuracy and speed",
        ("Player", *shares, "Highest level with no error", "No error through level", "Solve speed"),
        tuple(
            (
                s.played.player,
                s.accuracy,
                s.detection.balanced_accuracy,
                _level(s.highest_clean_level),
                _level(s.clean_through),
                rate(s.values("speed")),
            )
            for s in players
        ),
        "Balanced accuracy weighs the two classes equally, so always giving up earns 50%.",
        shares,
    )


def _level(level: float | None) -> Cell:
    return "none" if level is None else round(level)


def _levels(players: Sequence[Scores]) -> Table:
    names = tuple(s.played.player for s in players)
    levels = sorted({level for s in players for level in s.by_level})
    rows = tuple((_level(level), *(rate(s.by_level.get(level, [])) for s in players)) for level in levels)
    return Table("Accuracy by level", ("Level", *names), rows, shares=names)


def _speeds(players: Sequence[Scores], edges: Sequence[float], caption: str) -> Bars:
    middle = (f"{low:g} to under {high:g}" for low, high in pairwise(edges))
    top = "1" if edges[-1] == 1 else f"{edges[-1]:g} or more"
    bands = (f"under {edges[0]:g}", *middle, top)
    series = {}
    for scores in players:
        seen = Counter(bisect_right(edges, speed) for speed in scores.values("speed"))
        series[scores.played.player] = tuple(seen[band] for band in range(len(bands)))
    return Bars("Solve speed", "hits", bands, series, caption)


def _composite(players: Sequence[Scores]) -> Table:
    parts = {s.played.player: s.components for s in players if s.components}
    if parts:
        parts["Ceiling"] = {name: max(each[name] for each in parts.values()) for name in WEIGHTS}
    fewest = min((len(s.trials) for s in players if s.components), default=0)
    few = f" A row rests on as few as {counted(fewest, 'puzzle')}." if fewest else ""
    shares = tuple(f"{name.capitalize()} ({weight})" for name, weight in WEIGHTS.items())
    return Table(
        "Composite (descriptive)",
        ("Player", "Composite", *shares),
        tuple((name, round(composite(each), 1), *each.values()) for name, each in parts.items()),
        "A weighted sum from 0 to 100. Its weights are a convention and it has no interval, so rank by d'. "
        f"The ceiling takes each component's best observed value.{few}",
        shares,
    )
