"""A column as its different values and a number for each row, so that NumPy can group a million rows."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Generic, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Places: TypeAlias = NDArray[np.intp]
_Value = TypeVar("_Value", bound=Hashable)


@dataclass(frozen=True)
class Coded(Generic[_Value]):
    values: list[_Value]  # Each once, in the order that the table first has them.
    codes: Places  # Each row's place among those.

    def __getitem__(self, row: int) -> _Value:
        return self.values[int(self.codes[row])]

    def cells(self) -> list[_Value]:
        return list(map(self.values.__getitem__, self.codes.tolist()))

    def where(self, test: Callable[[_Value], object]) -> NDArray[np.bool_]:
        """For each row, whether its value passes the test."""
        return np.fromiter(map(test, self.values), bool, len(self.values))[self.codes]

    def renamed(self, names: list[str]) -> "Coded[str]":
        """With a name in place of each value. Values that get the same name become one."""
        if names == self.values:
            return Coded(names, self.codes)
        merged = coded(names)
        return Coded(merged.values, merged.codes[self.codes])

    def select(self, rows: Places) -> "Coded[_Value]":
        """Those rows, which are in order, with only the values that they hold."""
        if rows.size == self.codes.size:
            return self
        kept, codes = np.unique(self.codes[rows], return_inverse=True)
        return Coded(list(map(self.values.__getitem__, kept.tolist())), codes)


def coded(cells: Sequence[_Value]) -> Coded[_Value]:
    first_rows: dict[_Value, int] = {}
    first_row = np.fromiter(map(first_rows.setdefault, cells, count()), np.intp, len(cells))
    new_values_so_far = np.cumsum(first_row == np.arange(len(cells)))
    return Coded(list(first_rows), new_values_so_far[first_row] - 1)


def rows_by_group(*columns: Coded[str]) -> list[Places]:
    """The rows that agree in all these columns, in the order that each group first appears."""
    codes = np.array([column.codes for column in columns])
    order = np.lexsort(codes)
    starts = np.flatnonzero(np.diff(codes[:, order]).any(axis=0)) + 1
    return sorted(np.split(order, starts), key=lambda rows: rows[0]) if order.size else []
