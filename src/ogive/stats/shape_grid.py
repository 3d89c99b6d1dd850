"""The posterior of one shape's parameters, on a grid that closes in on wherever the data put it."""

import math
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ogive.stats.bracket import best_gap
from ogive.stats.dial_range import Floats
from ogive.stats.level_counts import LevelCounts
from ogive.stats.shapes import Parameters, Shape, centre_prior, floor_prior, lapse_prior, scale_prior

CENTRE, LOG_SCALE, LAPSE, FLOOR = AXES = range(4)

_PRIORS = (centre_prior, scale_prior, lapse_prior, floor_prior)
_CENTRES, _LOG_SCALES = (-6.0, 7.0), (math.log(1e-6), math.log(50))
# Cells along each axis, for a shape without a floor and for one with.
_COARSE_CELLS = ((19, 9, 6, 1), (17, 8, 3, 6))
_FINE_CELLS = ((45, 15, 8, 1), (33, 11, 5, 8))
_FEW_TRIALS = 20
_MAX_ROUNDS = 24
_USUAL_LEVELS = 12  # The counts of cells above are for this many levels or more.
_MIN_EFFECTIVE_CELLS = 0.8  # The fewest cells that must share the mass, as a share of one side of the grid.
_MIN_GAIN = 2.0  # Rounds go on while each spreads the mass over this many times more cells.
_NEGLIGIBLE, _PRESSED = 1e-4, 0.1  # Masses of one cell along an axis.
_MAX_TRIALS_IN_SINGLE_PRECISION = 20_000
_BYTES_AT_ONCE = 2**20  # Arrays that fit the processor's cache are far quicker.


@dataclass(frozen=True)
class ShapeGrid:
    shape: Shape
    edges: tuple[Floats, ...]  # Of the cells, along each axis.
    mass: Floats
    log_evidence: float  # The log probability of the trials under this shape.
    resolved: bool  # False where the grid was too coarse, and the mass has been spread to suit it.

    def marginal(self, axis: int) -> Floats:
        mass: Floats = self.mass.sum(axis=tuple(other for other in AXES if other != axis))
        return mass

    @cached_property
    def effective_cells(self) -> float:
        return _effective_cells(self.mass)

    def at_cells(self, cells: NDArray[np.intp]) -> Parameters:
        """The parameters in the middle of some cells, which are numbered as in the flattened grid."""
        indices = np.unravel_index(cells, self.mass.shape)
        return Parameters(*(_middles(self.edges[axis])[indices[axis]] for axis in AXES))


def coarse_grid(shape: Shape, counts: LevelCounts, guess: float) -> ShapeGrid:
    cells = _cells(_COARSE_CELLS, shape, counts)
    grid = _evaluate(shape, _first_edges(shape), counts, guess)
    for _ in range(_MAX_ROUNDS):
        if grid.resolved and grid.effective_cells > grid.mass.size / 20:
            break
        edges = _closer_edges(grid, cells)
        if not grid.resolved:
            edges = (_with_best_gap(edges[CENTRE], counts, guess), *edges[1:])
        previous, grid = grid, _evaluate(shape, edges, counts, guess)
        if (
            previous.resolved
            and grid.resolved
            and grid.effective_cells < _MIN_GAIN * previous.effective_cells
        ):
            break
    return grid


def fine_grid(coarse: ShapeGrid, counts: LevelCounts, guess: float) -> ShapeGrid:
    edges = _closer_edges(coarse, _cells(_FINE_CELLS, coarse.shape, counts))
    return _evaluate(coarse.shape, edges, counts, guess)


def _limits(shape: Shape) -> tuple[tuple[float, float], ...]:
    return _CENTRES, _LOG_SCALES, shape.lapses, shape.floors


def _usual_cells(choices: tuple[tuple[int, ...], ...], shape: Shape) -> tuple[int, ...]:
    return choices[shape.floors[1] > 0]


def _cells(choices: tuple[tuple[int, ...], ...], shape: Shape, counts: LevelCounts) -> list[int]:
    if counts.trials.sum() < _FEW_TRIALS:
        return list(_usual_cells(choices, shape))
    # Few levels cost little, and leave a thin ridge that needs finer cells.
    fineness = max(_USUAL_LEVELS / max(counts.levels.size, 2), 1) ** (1 / 3)
    if counts.trials.sum() > _MAX_TRIALS_IN_SINGLE_PRECISION:
        fineness *= 1.4
    return [round(count * fineness) if count > 1 else 1 for count in _usual_cells(choices, shape)]


def _effective_cells(mass: Floats) -> float:
    """How many equal cells would share the mass as widely."""
    return float(1 / np.vdot(mass, mass))


def _middles(edges: Floats) -> Floats:
    return (edges[1:] + edges[:-1]) / 2


def _evaluate(shape: Shape, edges: tuple[Floats, ...], counts: LevelCounts, guess: float) -> ShapeGrid:
    precision: Any = np.float64 if counts.trials.sum() > _MAX_TRIALS_IN_SINGLE_PRECISION else np.float32
    centre, log_scale, lapse, floor = (_middles(each).astype(precision) for each in edges)
    # Lapses and floors go first while computing, so that numpy's inner loop is a long one.
    given = Parameters(
        np.repeat(centre, log_scale.size)[:, None].T,
        np.tile(log_scale, centre.size)[:, None].T,
        np.repeat(lapse, floor.size)[:, None, None],
        np.tile(floor, lapse.size)[:, None, None],
    )
    positions, passes, failures = np.array([counts.positions, counts.passes, counts.failures], precision)
    likelihood = np.zeros((given.lapse.size, given.centre.size), precision)
    levels_at_once = max(_BYTES_AT_ONCE // likelihood.nbytes, 1)
    for first in range(0, positions.size, levels_at_once):
        part = slice(first, first + levels_at_once)
        rates = shape.pass_rate(positions[part, None], given, guess)
        failing = 1 - rates
        likelihood += failures[part] @ np.log(np.maximum(failing, 1e-20, out=failing), out=failing)
        likelihood += passes[part] @ np.log(rates, out=rates)
    log_likelihood = likelihood.T.reshape([len(each) - 1 for each in edges]).astype(np.float64)
    log_prior = sum(np.ix_(*(_log_prior_mass(shape, axis, edges[axis]) for axis in AXES)))
    return _grid(shape, edges, log_likelihood + log_prior)


def _grid(shape: Shape, edges: tuple[Floats, ...], log_mass: Floats) -> ShapeGrid:
    """The masses are evened out until a fair number of cells share them.

    A peak narrower than the cells would otherwise fall on whichever cell happened to lie closest.
    """
    mass, log_evidence = _normalised(log_mass)
    power = 1.0
    while _effective_cells(mass) < _MIN_EFFECTIVE_CELLS * mass.size ** (1 / 3) and power > 1e-18:
        power /= 2
        mass, _ = _normalised(power * log_mass)
    return ShapeGrid(shape, edges, mass, log_evidence, power == 1)


def _normalised(log_mass: Floats) -> tuple[Floats, float]:
    """The masses, and the logarithm of their total."""
    top = log_mass.max()
    mass = np.exp(np.maximum(log_mass - top, -200))
    total = mass.sum()
    return mass / total, float(top + math.log(total))


def _log_prior_mass(shape: Shape, axis: int, edges: Floats) -> Floats:
    if edges[0] == edges[-1]:
        return np.zeros(1)
    points, below = _prior_table(axis, _limits(shape)[axis])
    return np.log(np.maximum(np.diff(np.interp(edges, points, below)), 1e-300))


@cache
def _prior_table(axis: int, limits: tuple[float, float]) -> tuple[Floats, Floats]:
    """Points along an axis, and the prior's mass below each."""
    points = np.linspace(*limits, 1001)
    below = np.concatenate(([0], np.cumsum(np.exp(_PRIORS[axis](_middles(points))))))
    return points, below / below[-1]


@cache
def _first_edges(shape: Shape) -> tuple[Floats, ...]:
    tables = [_prior_table(axis, _limits(shape)[axis]) for axis in AXES]
    cells = _usual_cells(_COARSE_CELLS, shape)
    return tuple(
        _divide(points, np.diff(below), cells[axis], power=0.7) for axis, (points, below) in enumerate(tables)
    )


def _closer_edges(grid: ShapeGrid, cells: list[int]) -> tuple[Floats, ...]:
    limits = _limits(grid.shape)
    return tuple(_close_in(grid.edges[axis], grid.marginal(axis), limits[axis], cells[axis]) for axis in AXES)


def _close_in(edges: Floats, mass: Floats, limits: tuple[float, float], cells: int) -> Floats:
    """New edges around the cells that hold mass, with room on each side for a peak that was missed."""
    if cells == 1:
        return edges
    live = np.flatnonzero(mass > _NEGLIGIBLE)
    edges = edges[live[0] : live[-1] + 2]
    widths = np.diff(edges)
    density = mass[live[0] : live[-1] + 1] / widths
    # Where the mass is pressed against an end, the peak may be well beyond it.
    room = np.maximum(widths[[0, -1]], (mass[live[[0, -1]]] > _PRESSED) * (edges[-1] - edges[0]) / 4)
    ends = max(edges[0] - room[0], limits[0]), min(edges[-1] + room[1], limits[1])
    roomy = np.concatenate((ends[:1], edges, ends[1:]))
    return _divide(roomy, np.concatenate(([density[0] / 8], density, [density[-1] / 8])), cells)


def _divide(edges: Floats, density: Floats, cells: int, power: float = 0.3) -> Floats:
    """Cells that are narrow where the density is high. A low power keeps some of them for the tails."""
    worth = np.concatenate(([0], np.cumsum(density**power * np.diff(edges))))
    divided: Floats = np.interp(np.arange(cells + 1) * (worth[-1] / cells), worth, edges)
    return divided


def _with_best_gap(centres: Floats, counts: LevelCounts, guess: float) -> Floats:
    """A sheer drop fits only between two neighbouring levels, which may be far closer than a cell's ends."""
    low, high = best_gap(counts, (1 + guess) / 2)
    if not _CENTRES[0] < low < high < _CENTRES[1]:
        return centres
    return np.union1d(centres, np.linspace(low, high, 6))
