"""Scores that are words of the table's own, where the user has said which of them mean a pass."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ogive.analysis.importers import cell_values
from ogive.analysis.importers.table import SourceTable
from ogive.core.caveats import Caveat
from ogive.core.errors import UsageError
from ogive.core.text import listed_briefly

_USUAL_HEADERS = ("status", "verdict", "grade", "outcome")


def verdict_columns(table: SourceTable) -> list[int]:
    """The columns that hold a word for a pass, and those that share a word with them."""
    if not table.pass_words:
        return []
    words = [_words(table, column) for column in range(len(table.columns))]
    known = {word for found in words if not found.isdisjoint(table.pass_words) for word in found}
    if not known:  # Every result in this table may be a failure.
        return [column for column, key in enumerate(table.keys) if key in _USUAL_HEADERS]
    return [column for column, found in enumerate(words) if not found.isdisjoint(known)]


def with_verdicts(table: SourceTable, columns: Sequence[int]) -> SourceTable:
    """Has these columns read as passes and failures, with a note of the words that fail."""
    if not table.pass_words:
        return table
    table = replace(table, verdicts=frozenset(columns))
    failures: Counter[str] = Counter()
    for column in columns:
        cells = zip(table.labels(column), table.numbers(column).tolist(), strict=True)
        failures.update(word.casefold() for word, score in cells if score == 0)
    if len(failures) < 2:
        return table
    listed = listed_briefly(f"{word} ({count:,})" for word, count in failures.most_common())
    cure = "Give --pass again for another word that passes, and empty a cell that is no result."
    return table.with_caveats(
        Caveat("failing-words", f"{table.path.name}: taken as failures: {listed}.", cure)
    )


def check_pass_words(tables: Iterable[SourceTable]) -> None:
    """Refuses a word that no result has, since a typing mistake would fail every one of them."""
    wanted: set[str] = set()
    found: set[str] = set()
    for table in dict.fromkeys(tables):
        wanted |= table.pass_words
        for column in table.verdicts:
            found |= _words(table, column) | (set(map(str.casefold, table.labels(column))) & table.pass_words)
    if wanted - found:
        raise UsageError(
            f"No result is {min(wanted - found)!r}. The results are: {listed_briefly(sorted(found))}. "
            "Give --pass one of them, or name another column."
        )


def _words(table: SourceTable, column: int) -> set[str]:
    return {word.casefold() for word in set(table.labels(column)) if not cell_values.is_missing(word)}
