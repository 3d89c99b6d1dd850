"""The line that says how foreign files were understood, so that a misreading shows at once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ogive.analysis.importers.player_runs import PlayerRun
from ogive.analysis.importers.sources import ImportOptions
from ogive.analysis.importers.table import Origin
from ogive.core.text import counted, listed_briefly

_MAX_NAMED = 4


class Reading(NamedTuple):
    run: PlayerRun
    items: Sequence[str] | None  # None where its rows are levels or trials, and name no item.
    score: int | None  # The column, or None where each player has its own.


def announce(readings: Sequence[Reading], options: ImportOptions) -> None:
    if options.on_read:
        for line in _lines(readings):
            options.on_read(line)


def _lines(readings: Sequence[Reading]) -> Iterator[str]:
    """One for each format, however many files it has."""
    formats = defaultdict(list)
    for reading in readings:
        if reading.run.table.origin is not Origin.OGIVE:
            formats[reading.run.table.format].append(reading)
    for name, alike in formats.items():
        players = dict.fromkeys(reading.run.player for reading in alike)
        who = f"{counted(len(players), 'player')} ({listed_briefly(players, most=_MAX_NAMED)})"
        size = counted(sum(len(reading.run.rows) for reading in alike), "row")
        items = _count_items(alike)
        if items:
            size = counted(items, "item")
        scores = listed_briefly(dict.fromkeys(map(_score, alike)), "; ", most=_MAX_NAMED)
        yield f"Read {name} results: {who}, {size}, scored by {scores}."


def _count_items(readings: Sequence[Reading]) -> int:
    """Results that name no family belong to the one that the others name."""
    by_family: defaultdict[str, set[str]] = defaultdict(set)
    for reading in readings:
        if reading.items:
            by_family[reading.run.family].update(reading.items)
    if len(by_family) == 1 or len(by_family.keys() - {""}) > 1:
        return sum(map(len, by_family.values()))
    return len(set().union(*by_family.values()))


def _score(reading: Reading) -> str:
    table = reading.run.table
    name = "each player's column" if reading.score is None else table.headers[reading.score]
    if table.verdicts:
        return f"{name} = {' or '.join(sorted(table.pass_words))}"
    return name
