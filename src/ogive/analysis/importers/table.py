"""A table that remembers where each cell came from, so that a message can point at it."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ogive.analysis.importers import cell_values
from ogive.analysis.importers.cell_values import DecimalMark, Value
from ogive.analysis.importers.coded_column import Coded, coded
from ogive.core.caveats import Caveat
from ogive.core.errors import UsageError
from ogive.core.text import clip, listed_briefly
from ogive.stats.standard_errors import Floats

if TYPE_CHECKING:
    from ogive.analysis.study import StudyRow

_MAX_LISTED = 20
_ALSO_VERDICTS = ("invalid", "none")  # Elsewhere they mean missing. Beside `valid` or `full` they fail.


class Origin(Enum):
    """Who wrote a table, and so how far its column names can be trusted to mean what ours do."""

    USER = auto()
    HARNESS = auto()
    OGIVE = auto()


@dataclass(frozen=True, eq=False)
class SourceTable:
    path: Path
    headers: Sequence[str]
    columns: Sequence[Sequence[Value]]
    lines: Sequence[int]  # Where each row starts.
    unit: str = "line"  # What those numbers count.
    delimiter: str = ""
    decimal: DecimalMark | None = None  # As the user stated it.
    pass_words: frozenset[str] = frozenset()  # The user's, as `word_key` spells them.
    verdicts: frozenset[int] = frozenset()  # The columns in which those are 1, and other words 0.
    origin: Origin = Origin.USER
    format: str = "tabular"  # Or the program that wrote it.
    typed_in: bool = False  # Whether people edit such files, and may add titles and remarks.
    nested: frozenset[str] = frozenset()  # The headers of columns that were objects or lists, or inside them.
    main_score: str = ""  # The header of the column that its format scores.
    score_names: Sequence[str] = ()  # All the scores of a harness.
    usual_rows: Mapping[str, str] = field(default_factory=dict)  # As --where, for columns that it omits.
    seed: str | None = None  # A study's.
    study_rows: Mapping[str, "StudyRow"] = field(default_factory=dict)  # A study's, by condition.
    caveats: tuple[Caveat, ...] = ()
    _labels: dict[int | None, list[str]] = field(default_factory=dict, init=False)
    _names: dict[int, Coded[str]] = field(default_factory=dict, init=False)
    _cells: dict[int, Coded[Value]] = field(default_factory=dict, init=False)
    _numbers: dict[int, Floats] = field(default_factory=dict, init=False)
    _percentages: dict[int, bool] = field(default_factory=dict, init=False)

    @cached_property
    def keys(self) -> list[str]:
        return [cell_values.key(header) for header in self.headers]

    def find(self, *names: str) -> int | None:
        """The column that has the first of these names."""
        for name in names:
            found = [column for column, key in enumerate(self.keys) if key == cell_values.key(name)]
            if len(found) > 1:
                found = [column for column in found if self.headers[column] == name] or found
            if any(self.columns[column] != self.columns[found[0]] for column in found[1:]):
                places = " and ".join(str(column + 1) for column in found)
                raise UsageError(f"{self.path}: columns {places} are each named {name!r}. Rename one.")
            if found:
                return found[0]
        return None

    def require(self, name: str, option: str) -> int:
        """The column that the user named with an option."""
        column = self.find(name)
        if column is None:
            raise self.missing_error(f"column {name!r}", f"Give {option} one of them.")
        return column

    def missing_error(self, what: str, cure: str) -> UsageError:
        headers = dict.fromkeys(filter(None, (*self.score_names, *self.headers)))
        listed = listed_briefly(headers, most=_MAX_LISTED)
        return UsageError(f"{self.path} has no {what}. Its columns are: {listed}. {cure}")

    def error(self, row: int, column: int, problem: str) -> UsageError:
        return UsageError(f"{self.location(row, column)}: {problem}")

    def location(self, row: int, column: int) -> str:
        header = clip(self.headers[column], 40)
        return f"{self.path}, {self.unit} {self.lines[row]}, column {column + 1} ({header})"

    def with_caveats(self, *caveats: Caveat) -> "SourceTable":
        return replace(self, caveats=(*self.caveats, *caveats))

    def quoted(self, row: int, column: int) -> str:
        return repr(clip(cell_values.label(self.columns[column][row]), 40))

    def select_rows(self, rows: Sequence[int]) -> "SourceTable":
        if len(rows) == len(self.lines):
            return self
        columns = [[column[row] for row in rows] for column in self.columns]
        return replace(self, columns=columns, lines=[self.lines[row] for row in rows])

    def labels(self, column: int | None) -> list[str]:
        """Each cell as a name. A column that is not there is all blank."""
        if column not in self._labels:
            self._labels[column] = self.names(column).cells()
        return self._labels[column]

    def names(self, column: int | None) -> Coded[str]:
        """The same, coded."""
        if column is None:
            return Coded([""], np.zeros(len(self.lines), dtype=np.intp))
        if column not in self._names:
            cells = self.cells(column)
            self._names[column] = cells.renamed(list(map(cell_values.label, cells.values)))
        return self._names[column]

    def cells(self, column: int) -> Coded[Value]:
        if column not in self._cells:
            self._cells[column] = coded(self.columns[column])
        return self._cells[column]

    def numbers(self, column: int) -> Floats:
        """Each cell as a number, and NaN where it is missing."""
        if column not in self._numbers:
            if column in self.verdicts:
                words = self.names(column)
                self._numbers[column] = np.array(list(map(self._verdict, words.values)))[words.codes]
            else:
                cells = self.cells(column)
                self._numbers[column] = self._read_numbers(column, cells.values)[cells.codes]
        return self._numbers[column]

    def holds_numbers(self, column: int) -> bool:
        """Whether most of its filled cells are numbers or verdicts."""
        filled = [value for value in self.columns[column] if not cell_values.is_missing(value)]
        readable = set(filter(cell_values.is_number, set(filled)))
        return 2 * sum(value in readable for value in filled) >= max(len(filled), 1)

    def holds_percentages(self, column: int) -> bool:
        """Whether its numbers are read as shares of full marks."""
        if column not in self._percentages:
            self._percentages[column] = any(map(cell_values.is_percentage, self._header_and_cells(column)))
        return self._percentages[column]

    def holds_money(self, column: int) -> bool:
        return any(map(cell_values.is_money, self._header_and_cells(column)))

    def _header_and_cells(self, column: int) -> set[Value]:
        return {self.headers[column], *self.columns[column]}

    def _verdict(self, word: str) -> float:
        if cell_values.word_key(word) in self.pass_words:
            return 1.0
        if self.origin is Origin.USER and cell_values.word_key(word) in _ALSO_VERDICTS:
            return 0.0
        return math.nan if cell_values.is_missing(word) else 0.0

    def _read_numbers(self, column: int, values: Sequence[Value]) -> Floats:
        """Plain numbers are read at once. The others may depend on the rest of the column."""
        is_plain = np.fromiter(map(cell_values.is_plain_number, values), bool, len(values))
        others = list(compress(values, (~is_plain).tolist()))
        if self.decimal == "," or any(map(cell_values.is_percentage, [self.headers[column], *others])):
            is_plain[:], others = False, list(values)
        plain = list(compress(values, is_plain.tolist()))
        with_a_point = next((value for value in plain if isinstance(value, str) and "." in value), None)
        mark = self._decimal_mark(column, [*others, with_a_point])
        read = {value: self._number(column, value, mark) for value in others}
        read |= self._bare_percentages(column, read)
        numbers = np.empty(len(values))
        numbers[is_plain] = np.array(plain, dtype=float)
        numbers[~is_plain] = list(read.values())
        return numbers

    def _number(self, column: int, value: Value, mark: DecimalMark | None) -> float:
        if mark is None and cell_values.is_ambiguous(value):
            cure = "could hold thousands or decimals. Say which with --decimal point or --decimal comma."
            raise self._error_at(column, value, cure)
        read = cell_values.number(value, self.decimal or cell_values.decimal_mark(value) or mark or ".")
        if read is None:
            cure = "Write a number, a percentage, or pass or fail; leave it empty if it is missing."
            if not any(label[:1].isdigit() for label in self.names(column).values):
                cure += " If the scores are words, name the one that passes with --pass."
            raise self._error_at(column, value, f"is not a number. {cure}")
        return read

    def _error_at(self, column: int, value: Value, problem: str) -> UsageError:
        row = self.columns[column].index(value)
        return self.error(row, column, f"{self.quoted(row, column)} {problem}")

    def _decimal_mark(self, column: int, values: Iterable[Value]) -> DecimalMark | None:
        """The mark that the column's other cells use, or else the other columns, or else the default."""
        ambiguous = [str(value) for value in values if cell_values.is_ambiguous(value)]
        if self.decimal or not ambiguous:
            return self.decimal
        default: DecimalMark = "," if self.delimiter == ";" else "."
        fits_default = all(default in value for value in ambiguous)
        used = _marks(values)
        if not used and not (fits_default and self.delimiter in (",", "")):
            used = _marks(value for other in self.columns for value in set(other))
        if len(used) == 1:
            return used.pop()
        if not used and fits_default:
            return default
        return None

    def _bare_percentages(self, column: int, read: dict[Value, float]) -> dict[Value, float]:
        """The shares that numbers with no % sign stand for, under a header such as `Score (%)`."""
        bare = {
            value: amount
            for value, amount in read.items()
            if not cell_values.is_percentage(value) and not math.isnan(amount)
        }
        if "%" in self.headers[column] and (max(bare.values(), default=0) > 1):
            return {value: cell_values.percent(amount) for value, amount in bare.items()}
        if any(map(cell_values.is_percentage, read)):
            for value, amount in bare.items():
                if amount > 1:
                    raise self._error_at(column, value, "stands among percentages. Add its % sign.")
        return {}


def _marks(values: Iterable[Value]) -> set[DecimalMark]:
    return {mark for mark in map(cell_values.decimal_mark, values) if mark}
