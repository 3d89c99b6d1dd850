"""Every player's score on every item, sorted and coarsened to be drawn."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ogive.analysis.comparison.results import Comparison
from ogive.stats.standard_errors import Floats

SHADES = 5
MISSING = -1


@dataclass(frozen=True)
class ItemMap:
    """Rows follow the ranking. Columns run from the items with the highest scores to the lowest."""

    columns: Sequence[Sequence[str]]  # Each one's items.
    shades: NDArray[np.int_]  # From 0 for the lowest score to SHADES - 1 for the highest, or MISSING.
    min_score: float
    max_score: float


def item_map(comparison: Comparison, max_columns: int) -> ItemMap:
    scores = comparison.scores
    played = np.flatnonzero(scores.present.any(axis=0))
    values = scores.values[list(comparison.ranking)][:, played]
    order = np.lexsort([*-np.nan_to_num(values[::-1]), -np.nanmean(values, axis=0).round(9)])
    columns = np.array_split(order, min(len(order), max_columns))
    means = np.column_stack([_row_means(values[:, column]) for column in columns])
    low, high = 0.0, 1.0
    if not scores.bounded:
        low, high = float(np.nanmin(means)), float(np.nanmax(means))
    shares = (means - low) / (high - low or 1)
    # Only the very lowest and highest get the end shades, so that full marks stand out.
    between = 1 + np.floor(np.nan_to_num(shares) * (SHADES - 2))
    shades = np.where(np.isnan(means), MISSING, np.where(shares == 0, 0, between)).astype(int)
    items = [[scores.items[place] for place in played[column]] for column in columns]
    return ItemMap(items, shades, low, high)


def differing_scores(comparison: Comparison) -> tuple[list[str], list[list[float | None]]]:
    """The items on which some two players differ, and each ranked player's scores on them, or None."""
    values = comparison.scores.values[list(comparison.ranking)]
    differing = np.flatnonzero(np.fmax.reduce(values) > np.fmin.reduce(values))
    distinct, places = np.unique(values[:, differing], return_inverse=True)
    plain = [_plain(value) for value in distinct.tolist()]
    rows = places.reshape(len(values), len(differing)).tolist()
    items = [comparison.scores.items[place] for place in differing.tolist()]
    return items, [[plain[place] for place in row] for row in rows]


def _plain(score: float) -> float | None:
    """Without rounding error, which the test of a pair also counts as a tie."""
    if np.isnan(score):
        return None
    return int(score) if score.is_integer() else float(f"{score:.12g}")


def _row_means(values: Floats) -> Floats:
    counts = (~np.isnan(values)).sum(axis=1)
    return np.where(counts > 0, np.nansum(values, axis=1) / np.maximum(counts, 1), np.nan)
