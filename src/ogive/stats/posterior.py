"""What the trials say of a falling curve, averaged over its possible shapes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ogive.stats.dial_range import Floats
from ogive.stats.level_counts import LevelCounts
from ogive.stats.shape_grid import CENTRE, ShapeGrid, coarse_grid, fine_grid
from ogive.stats.shapes import SHAPES, Parameters, Shape

_DRAWS = 1000
_WORTH_A_FINE_GRID = 0.002  # A shape's weight.
_LOG_NO_WEIGHT = -16.0  # One in nine million.
FAR = 1e6  # The position of a crossing that never comes.


@dataclass(frozen=True)
class Distribution:
    """Rising values, and the probability below each."""

    values: Floats
    below: Floats

    def quantiles(self, shares: ArrayLike) -> Floats:
        return np.interp(np.asarray(shares, dtype=np.float64), self.below, self.values)


@dataclass(frozen=True)
class Posterior:
    grids: Sequence[ShapeGrid]
    guess: float

    @cached_property
    def _log_joint(self) -> Floats:
        return np.array([grid.log_evidence + np.log(grid.shape.prior) for grid in self.grids])

    @cached_property
    def log_evidence(self) -> float:
        """The log probability of the trials, if the pass rate falls at all."""
        return float(np.logaddexp.reduce(self._log_joint))

    @cached_property
    def weights(self) -> Floats:
        return np.exp(self._log_joint - self.log_evidence)

    def only_crossing(self) -> "Posterior":
        """On condition that the curve has a threshold."""
        return Posterior([grid for grid in self.grids if not grid.shape.stays], self.guess)

    def marginal(self, axis: int) -> Distribution:
        return self._mixture([(grid.edges[axis], grid.marginal(axis)) for grid in self.grids])

    def crossing(self, skill: float) -> Distribution:
        """Of the position at which the curve falls to `skill`."""
        return self._mixture([_crossing(grid, skill) for grid in self.grids])

    def rates(self, positions: Floats) -> Floats:
        """Pass rates on equally likely curves: a row for each position, and a column for each curve."""
        return np.hstack(
            [grid.shape.pass_rate(positions[:, None], given, self.guess) for grid, given in self._draws]
        )

    @cached_property
    def _draws(self) -> list[tuple[ShapeGrid, Parameters]]:
        draws = []
        for grid, weight in zip(self.grids, self.weights, strict=True):
            count = round(weight * _DRAWS)
            cells = np.searchsorted(np.cumsum(grid.mass), (np.arange(count) + 0.5) / max(count, 1))
            draws.append((grid, grid.at_cells(cells)))
        return draws

    def _mixture(self, histograms: Sequence[tuple[Floats, Floats]]) -> Distribution:
        """From each shape's edges and masses."""
        histograms = [(_apart(edges), mass) for edges, mass in histograms]
        values = np.unique(np.concatenate([edges for edges, _ in histograms]))
        below = [
            np.interp(values, edges, np.concatenate(([0], np.cumsum(mass)))) for edges, mass in histograms
        ]
        return Distribution(values, self.weights @ below)


def _apart(edges: Floats) -> Floats:
    """A parameter that a shape holds fixed has cells of no width."""
    return edges + np.linspace(0, 1e-9, edges.size) if edges[0] == edges[-1] else edges


def _crossing(grid: ShapeGrid, skill: float) -> tuple[Floats, Floats]:
    if skill == 0.5 and not grid.shape.stays:
        return grid.edges[CENTRE], grid.marginal(CENTRE)
    if skill == 0.5:
        return np.array([1.0, 1.0]) * (FAR if grid.shape.stays == "above" else -FAR), np.ones(1)
    cells = np.arange(grid.mass.size)
    positions = np.clip(grid.shape.crossing(skill, grid.at_cells(cells)), -FAR, FAR)
    order = np.argsort(positions)
    # Each cell's mass is spread from the crossing before its own.
    return np.concatenate((positions[order[:1]], positions[order])), grid.mass.ravel()[order]


def rough_posterior(counts: LevelCounts, guess: float) -> Posterior:
    """Good for its evidence, and too coarse for intervals."""
    counts = counts.pooled()
    falling = Posterior([coarse_grid(shape, counts, guess) for shape in SHAPES if not shape.stays], guess)
    # A shape that the trials rule out is the slowest to fit, since its best curves lie at its limits.
    others = [
        coarse_grid(shape, counts, guess)
        for shape in SHAPES
        if shape.stays and _max_log_joint(shape, counts, guess) > falling.log_evidence + _LOG_NO_WEIGHT
    ]
    return Posterior([*falling.grids, *others], guess)


def _max_log_joint(shape: Shape, counts: LevelCounts, guess: float) -> float:
    """A bound for a shape with no threshold: each level gets its best rate on that side of one half."""
    half = (1 + guess) / 2
    low, high = (half, 1.0) if shape.stays == "above" else (guess, half)
    rates = np.clip(counts.passes / counts.trials, max(low, 1e-12), min(high, 1 - 1e-12))
    return float(counts.passes @ np.log(rates) + counts.failures @ np.log1p(-rates) + np.log(shape.prior))


def posterior_of(counts: LevelCounts, guess: float) -> Posterior:
    counts = counts.pooled()
    rough = rough_posterior(counts, guess)
    grids = [
        fine_grid(grid, counts, guess) if weight > _WORTH_A_FINE_GRID and not grid.shape.stays else grid
        for grid, weight in zip(rough.grids, rough.weights, strict=True)
    ]
    return Posterior(grids, guess)
