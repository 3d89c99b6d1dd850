"""The posterior of threshold, scale and lapse, on a grid that closes in on wherever the data put it."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from ogive.stats.level_counts import LevelCounts
from ogive.stats.logistic import Floats, lapse_prior, pass_rate, scale_prior, threshold_prior

THRESHOLD, LOG_SCALE, LAPSE = AXES = range(3)

_PRIORS = (threshold_prior, scale_prior, lapse_prior)
_LIMITS = ((-6.0, 7.0), (math.log(1e-6), math.log(50)), (0.0, 0.45))
_COARSE_CELLS = (21, 11, 7)
_FINAL_CELLS = (61, 21, 9)
_MAX_ROUNDS = 24
_USUAL_LEVELS = 24  # The counts of cells above are for this many levels or more.
_MIN_EFFECTIVE_CELLS = 0.8  # The fewest cells that must share the mass, as a share of one side of the grid.
_MIN_GAIN = 1.3  # Rounds go on while each spreads the mass over this many times more cells.
_NEGLIGIBLE = 3e-5
_DRAWS = 2000


@dataclass(frozen=True)
class Posterior:
    edges: tuple[Floats, ...]  # Of the cells, along each axis.
    mass: Floats
    peak: float  # The highest log likelihood plus log prior.
    resolved: bool  # False where the grid was too coarse, and the mass has been spread to suit it.

    def marginal(self, axis: int) -> Floats:
        mass: Floats = self.mass.sum(axis=tuple(other for other in AXES if other != axis))
        return mass

    def quantiles(self, axis: int, shares: ArrayLike) -> Floats:
        below = np.concatenate(([0], np.cumsum(self.marginal(axis))))
        return np.interp(np.asarray(shares, dtype=np.float64), below, self.edges[axis])

    def rates(self, positions: Floats, guess: float) -> Floats:
        """Pass rates on equally likely curves: a row for each position, and a column for each curve."""
        cells = np.searchsorted(np.cumsum(self.mass), (np.arange(_DRAWS) + 0.5) / _DRAWS)
        indices = np.unravel_index(cells, self.mass.shape)
        threshold, log_scale, lapse = (_centres(self.edges[axis])[indices[axis]] for axis in AXES)
        return pass_rate(positions[:, None], threshold, log_scale, lapse, guess)


def posterior_of(counts: LevelCounts, guess: float) -> Posterior:
    counts = counts.pooled()
    # Few levels cost little, and leave a thin ridge that needs finer cells.
    fineness = max(_USUAL_LEVELS / max(counts.levels.size, 2), 1) ** (1 / 3)
    coarse, final = ([round(count * fineness) for count in cells] for cells in (_COARSE_CELLS, _FINAL_CELLS))
    posterior = _evaluate(_first_edges(), counts, guess)
    for _ in range(_MAX_ROUNDS):
        previous, posterior = posterior, _evaluate(_closer_edges(posterior, coarse), counts, guess)
        gain = _effective_cells(posterior.mass) / _effective_cells(previous.mass)
        if previous.resolved and posterior.resolved and gain < _MIN_GAIN:
            break
    return _evaluate(_closer_edges(posterior, final), counts, guess)


def _effective_cells(mass: Floats) -> float:
    """How many equal cells would share the mass as widely."""
    return float(1 / np.square(mass).sum())


def _centres(edges: Floats) -> Floats:
    return (edges[1:] + edges[:-1]) / 2


def _evaluate(edges: tuple[Floats, ...], counts: LevelCounts, guess: float) -> Posterior:
    # The longest axis goes last while computing, which is where numpy is fast.
    lapse, log_scale, threshold = np.ix_(*map(_centres, reversed(edges)))
    rates = pass_rate(counts.positions[:, None, None, None], threshold, log_scale, lapse, guess)
    shape, rates = rates.shape[1:], rates.reshape(counts.levels.size, math.prod(rates.shape[1:]))
    won, lost = counts.passes > 0, counts.failures > 0
    likelihood = counts.passes[won] @ np.log(rates[won]) + counts.failures[lost] @ np.log(1 - rates[lost])
    likelihood = likelihood.reshape(shape).T
    prior = (threshold_prior(threshold) + scale_prior(log_scale) + lapse_prior(lapse)).T
    volume = math.prod(np.ix_(*map(np.diff, edges)))
    mass, resolved = _tempered(likelihood, prior + np.log(volume))
    return Posterior(edges, mass, float((likelihood + prior).max()), resolved)


def _tempered(log_likelihood: Floats, log_prior_mass: Floats) -> tuple[Floats, bool]:
    """The cells' masses, with the data discounted until a fair number of cells share them.

    A peak narrower than the cells would otherwise fall on whichever cell happened to lie closest.
    """
    trust = 1.0
    while True:
        log_mass = trust * log_likelihood + log_prior_mass
        mass = np.exp(np.maximum(log_mass - log_mass.max(), -200))
        mass /= mass.sum()
        if _effective_cells(mass) >= _MIN_EFFECTIVE_CELLS * mass.size ** (1 / 3) or trust < 1e-18:
            return mass, trust == 1
        trust /= 2


@cache
def _first_edges() -> tuple[Floats, ...]:
    fine = [np.linspace(low, high, 400) for low, high in _LIMITS]
    return tuple(
        _divide(fine[axis], np.exp(_PRIORS[axis](_centres(fine[axis]))), _COARSE_CELLS[axis], power=0.7)
        for axis in AXES
    )


def _closer_edges(posterior: Posterior, cells: list[int]) -> tuple[Floats, ...]:
    return tuple(
        _close_in(posterior.edges[axis], posterior.marginal(axis), _LIMITS[axis], cells[axis])
        for axis in AXES
    )


def _close_in(edges: Floats, mass: Floats, limits: tuple[float, float], cells: int) -> Floats:
    """New edges around the cells that hold mass, with room on each side for a peak that was missed."""
    live = np.flatnonzero(mass > _NEGLIGIBLE)
    edges = edges[live[0] : live[-1] + 2]
    widths = np.diff(edges)
    density = mass[live[0] : live[-1] + 1] / widths
    roomy = np.clip(np.concatenate(([edges[0] - widths[0]], edges, [edges[-1] + widths[-1]])), *limits)
    return _divide(roomy, np.concatenate(([density[0] / 8], density, [density[-1] / 8])), cells)


def _divide(edges: Floats, density: Floats, cells: int, power: float = 0.3) -> Floats:
    """Cells that are narrow where the density is high. A low power keeps some of them for the tails."""
    worth = np.concatenate(([0], np.cumsum(density**power * np.diff(edges))))
    return np.interp(np.linspace(0, worth[-1], cells + 1), worth, edges)
