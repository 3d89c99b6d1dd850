"""Which rows of a table are replies that were cut off, or in which no answer could be found."""

from collections.abc import Callable, Iterator

import numpy as np

from ogive.analysis.importers import cell_values, column_names
from ogive.analysis.importers.column_layout import ScoredRun
from ogive.analysis.importers.table import Origin
from ogive.stats.standard_errors import Mask

_CUT = ("length", "max_tokens", "max_output_tokens", "model_length")
_ENDINGS = frozenset((*_CUT, *column_names.UNANSWERED))


def column_for(score: str) -> str:
    """The column in which an importer says that one of a log's scores had no answer to judge."""
    return f"{score} unanswered"


def is_no_answer(extracted: str) -> bool:
    return extracted.strip() in ("", "[invalid]")


def unanswered_rows(entry: ScoredRun) -> Mask:
    found = np.zeros(len(entry.run.rows), dtype=bool)
    for column, says_so in _signs(entry):
        if column is not None:
            labels = entry.run.labels(column)
            signs = set(filter(says_so, set(labels)))
            found |= [label in signs for label in labels]
    return found


def _signs(entry: ScoredRun) -> Iterator[tuple[int | None, Callable[[str], bool]]]:
    """Each column that could say so, with the test of one of its cells."""
    table = entry.run.table
    if table.origin is Origin.HARNESS:
        # Its other columns describe the item: a question may itself be marked `no_answer`.
        yield table.find(column_for(table.headers[entry.score])), _is_true
    elif table.origin is Origin.OGIVE:
        yield table.find("outcome"), _is_ending
    else:
        yield entry.score, _is_ending
        tests = {
            **dict.fromkeys(column_names.UNANSWERED, _is_true),
            **dict.fromkeys(column_names.ANSWERED, _is_false),
            **dict.fromkeys(column_names.EXTRACTED, is_no_answer),
            **dict.fromkeys(column_names.ENDING, _is_ending),
        }
        if not entry.wide:
            yield from ((column, tests[key]) for column, key in enumerate(table.keys) if key in tests)


def _is_true(label: str) -> bool:
    return cell_values.number(label, ".") == 1


def _is_false(label: str) -> bool:
    return cell_values.number(label, ".") == 0


def _is_ending(label: str) -> bool:
    return cell_values.key(label) in _ENDINGS
