"""What the readers of other programs' logs share: the table, its notes, and the files beside a log."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any, TypeAlias

from ogive.analysis.importers import cell_values
from ogive.analysis.importers.json_records import scalars, table_of
from ogive.analysis.importers.table import Origin, SourceTable
from ogive.analysis.importers.unanswered import column_for
from ogive.core.caveats import Caveat
from ogive.core.errors import UsageError
from ogive.core.tables.json_records import read_records
from ogive.core.tables.text import STANDARD_INPUT, read_text
from ogive.core.text import counted, listed_briefly

Result: TypeAlias = dict[str, Any]  # With `player` and `item`, and optionally `family` and `condition`.

MALFORMED = (AttributeError, LookupError, TypeError, ValueError, OverflowError, RecursionError)
_ROUNDING = 1e-4
_RESERVED = ("outcome", "family", "condition")


def harness_table(
    path: Path, tool: str, results: Iterable[tuple[int, Result]], scores: Collection[str], main: str
) -> SourceTable:
    """`scores` are the fields that the tool scored, and `main` is its headline, or empty if unknown."""
    results = list(results)
    if main and "score" not in scores:
        for _, row in results:
            row["score"], row[column_for("score")] = row.setdefault(main), row.get(column_for(main))
    table = replace(table_of(path, results), origin=Origin.HARNESS, format=tool, score_names=tuple(scores))
    if main and len(scores) > 1:
        sentence = f"{tool}'s scores are {listed_briefly(scores, '; ')}."
        cure = f"Unless --score names one, {main} is used."
        table = table.with_caveats(Caveat("several-scores", sentence, cure))
    return replace(table, main_score=main)


@contextmanager
def reading(path: Path, tool: str) -> Iterator[None]:
    """Turns a missing or mistyped field into a message."""
    try:
        yield
    except UsageError:
        raise
    except MALFORMED as error:
        problem = f"lacks the field {error}" if isinstance(error, KeyError) else "has a field of another type"
        raise UsageError(
            f"{path} looks like {tool}'s results, but {problem}. Give the files as {tool} wrote them."
        ) from None


def read_beside(log: Path, name: str) -> list[dict[str, Any]]:
    """The records of a file in the same folder as a log, or none if there is no such file."""
    path = log.parent / name
    if log == STANDARD_INPUT or not path.is_file():
        return []
    return [record for _, record in read_records(path, read_text(path)[0])]


def differing_total(tool: str, rows: Sequence[Result], score: str, reported: Any, why: str) -> list[Caveat]:
    """A warning, if one player's mean over items is not the figure that the tool gave."""
    items = defaultdict(list)
    for row in rows:
        if row.get("outcome") not in cell_values.UNSCORED and not cell_values.is_missing(row.get(score)):
            items[row["item"]].append(cell_values.number(row[score], ".") or 0)
    if not items or not isinstance(reported, int | float):
        return []
    mean = fmean(map(fmean, items.values()))
    if not abs(mean - reported) > _ROUNDING:
        return []
    sentence = (
        f"Warning: {tool} reports {reported:.4g} as the {score} of {rows[0]['player']}, "
        f"and the mean over its items is {mean:.4g}."
    )
    return [Caveat("differs-from-tool", sentence, why)]


def counted_errors(tool: str, rows: Sequence[Result]) -> list[Caveat]:
    """Says how each player's results that ended in an error were counted, which is as the tool does."""
    kinds: defaultdict[tuple[str, bool], Counter[str]] = defaultdict(Counter)
    for row in rows:
        if row["errored"]:
            # Runs of one player may have the same count, and equal notes are shown once.
            player = f"{row['player']} in {row['condition']}" if row.get("condition") else row["player"]
            kinds[player, row.get("outcome") == "fault"][row["error"]] += 1
    caveats = []
    for (player, left_out), errors in kinds.items():
        found = (
            f"{counted(errors.total(), 'result')} of {player} ended in an error ({listed_briefly(errors)})"
        )
        if left_out:
            caveats.append(Caveat("errors-left-out", f"{found}: left out, as {tool} does."))
        else:
            sentence = f"Warning: {found}: counted as failed, as {tool} does."
            cure = "If the fault was not the player's, add --where errored=false."
            caveats.append(Caveat("scored-errors", sentence, cure))
    return caveats


def descriptions(fields: Mapping[str, Any]) -> Result:
    """An item's own fields as columns, less those whose names would split runs or leave results out."""
    return {name: value for name, value in scalars(fields).items() if cell_values.key(name) not in _RESERVED}


def by_run(rows: Iterable[Result]) -> list[list[Result]]:
    runs = defaultdict(list)
    for row in rows:
        runs[row["player"], row.get("family"), row.get("condition")].append(row)
    return list(runs.values())
