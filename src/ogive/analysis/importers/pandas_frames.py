"""A pandas frame as records, with whatever its index and its levels of columns say."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from ogive.analysis.importers import cell_values, column_names
from ogive.core.errors import UsageError


def pandas_records(frame: Any) -> list[Mapping[Any, Any]]:
    names = _column_names(frame.columns)
    columns = {name: frame.iloc[:, place].tolist() for place, name in enumerate(names)}
    from_index = {}
    for level in range(frame.index.nlevels):
        name = _index_name(frame, level, names)
        if name is not None and name not in columns:
            from_index[name] = frame.index.get_level_values(level).tolist()
    columns = from_index | columns
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _column_names(columns: Any) -> list[str]:
    """A pivot table may have a level such as `score` above its players, which names none of them."""
    levels = [columns.get_level_values(level).tolist() for level in range(columns.nlevels)]
    filled = [place for place, label in enumerate(levels[-1]) if label != ""]
    if any(len({level[place] for place in filled}) > 1 for level in levels[:-1]):
        raise UsageError(
            "The frame has several levels of columns. Choose one measure, as in frame['score'], "
            "or give one row for each result."
        )
    # After `reset_index`, the former index is named in the top level alone.
    names = [str(top if last == "" else last) for top, last in zip(levels[0], levels[-1], strict=True)]
    for name, uses in Counter(names).items():
        if uses > 1:
            raise UsageError(f"The frame has {uses} columns named {name!r}. Rename or drop all but one.")
    return names


def _index_name(frame: Any, level: int, columns: list[str]) -> str | None:
    """The column that a level of the index becomes, or None where it only numbers the rows."""
    index, keys = frame.index, set(map(cell_values.key, columns))
    if index.names[level] is not None:
        return str(index.names[level])
    if index.nlevels > 1:
        return f"level_{level}"
    if not keys.isdisjoint(column_names.ITEM):
        return None
    if index.inferred_type != "integer":
        return "item"
    # Beside a column of players, numbers may be mere positions, and pairing by them would be a guess.
    named_by_first_column = frame.shape[1] and frame.iloc[:, 0].infer_objects().dtype.kind not in "biuf"
    if named_by_first_column or not keys.isdisjoint(column_names.PLAYER):
        return None
    return ""  # As `to_csv` writes it, so that a table with a column for each player takes it as its items.
