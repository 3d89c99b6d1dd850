"""Scores that are words of the table's own, where the user has said which of them mean a pass."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import compress

from ogive.analysis.importers import cell_values, column_names
from ogive.analysis.importers.table import Origin, SourceTable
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
    # Every result may be a failure, and then only its header shows the column.
    headers: Sequence[str] = column_names.SCORE
    if not known and table.origin is Origin.USER:
        headers = (*headers, *_USUAL_HEADERS)
    columns = []
    for column, found in enumerate(words):
        is_named = table.keys[column] in headers and any(word[:1].isalpha() for word in found)
        if is_named or not found.isdisjoint(known):
            columns.append(column)
    return columns


def with_verdicts(table: SourceTable, columns: Sequence[int]) -> SourceTable:
    """Has these columns read as passes and failures, with a note of the words that fail."""
    if not table.pass_words or _scored_in_numbers(table, columns):
        return table
    table = replace(table, verdicts=frozenset(columns))
    failures: Counter[str] = Counter()
    for column in columns:
        failed = Counter(compress(table.labels(column), (table.numbers(column) == 0).tolist()))
        for word, count in failed.items():
            failures[cell_values.word_key(word)] += count
    if len(failures) < 2 and not any(map(cell_values.is_missing, failures)):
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
    distinct = list(dict.fromkeys(tables))
    for table in distinct:
        wanted |= table.pass_words
        for column in table.verdicts:
            found |= _words(table, column)
    if wanted and not any(table.verdicts for table in distinct):
        raise UsageError(
            f"No result is {min(wanted)!r}: the scores are numbers. Leave out --pass, or name another column."
        )
    if found and wanted - found:
        raise UsageError(
            f"No result is {min(wanted - found)!r}. The results are: {listed_briefly(sorted(found))}. "
            "Give --pass one of them, or name another column."
        )


def _scored_in_numbers(table: SourceTable, columns: Sequence[int]) -> bool:
    """Whether the words are meant for another source, and would fail every result of this one."""
    if any(_is_number(word) or cell_values.number(word, ".") == 0 for word in table.pass_words):
        return False
    found = {word for column in columns for word in _words(table, column)}
    return bool(found) and all(map(_is_number, found))


def _is_number(word: str) -> bool:
    return word in ("true", "false") or (cell_values.is_number(word) and any(map(str.isdigit, word)))


def _words(table: SourceTable, column: int) -> set[str]:
    words = set(map(cell_values.word_key, table.names(column).values))
    return {word for word in words if word in table.pass_words or not cell_values.is_missing(word)}
