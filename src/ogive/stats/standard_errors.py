"""How far a sample's mean may lie from the truth: plain, clustered and bootstrapped standard errors."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ogive.stats.student_t import critical_t

Floats: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]
Scores: TypeAlias = Sequence[float] | Floats
Clusters: TypeAlias = Sequence[Hashable] | NDArray[Any]

Z95 = critical_t(math.inf)
MIN_CLUSTERS = 3
_RESAMPLES = 999
_MAX_BOOTSTRAPPED = 1000  # Past this many values the bootstrap adds little to the t interval.


@dataclass(frozen=True)
class MeanError:
    """A mean whose error follows Student's t, or the normal distribution if `df` is infinite."""

    centre: float
    se: float
    df: float = math.inf

    @property
    def critical(self) -> float:
        return critical_t(self.df)

    @property
    def ends(self) -> tuple[float, float]:
        half = self.critical * self.se
        return self.centre - half, self.centre + half

    @property
    def p(self) -> float:
        """The two-sided p-value for a true mean of zero."""
        if self.se == 0:
            return float(self.centre == 0)
        t = abs(self.centre) / self.se
        if math.isinf(self.df):
            return math.erfc(t / math.sqrt(2))
        from scipy.special import stdtr

        return float(2 * stdtr(self.df, -t))


def student(values: Floats) -> MeanError:
    """The textbook t interval of two or more values."""
    n = len(values)
    return MeanError(float(values.mean()), float(values.std(ddof=1)) / math.sqrt(n), n - 1)


def wald(values: Floats) -> MeanError:
    """Mean ± 1.96 standard errors."""
    return replace(student(values), df=math.inf)


def bootstrapped(values: Floats) -> MeanError:
    """The t interval, widened to the symmetric bootstrap-t interval where skew makes that wider."""
    plain, n = student(values), len(values)
    # Equal values have a standard error of rounding noise, and not of 0.
    if np.allclose(values, values[0], rtol=1e-12, atol=0) or n > _MAX_BOOTSTRAPPED:
        return plain
    # Sorted and turned to a positive mean, so that the order of rows, or of two players, changes nothing.
    standard = np.sort((values - plain.centre) / math.copysign(plain.se, plain.centre))
    weights = _resampling_weights(n)
    means = weights @ standard
    variances = (weights @ standard**2 - means**2) / (n - 1)
    varied = variances > 1e-9
    critical = float(np.quantile(np.abs(means[varied]) / np.sqrt(variances[varied]), 0.95))
    return replace(plain, se=plain.se * max(1.0, critical / plain.critical))


@lru_cache(maxsize=4)
def _resampling_weights(n: int) -> Floats:
    picks = np.random.default_rng(0).integers(n, size=(_RESAMPLES, n)) + n * np.arange(_RESAMPLES)[:, None]
    return np.bincount(picks.ravel(), minlength=_RESAMPLES * n).reshape(_RESAMPLES, n) / n


def clustered(values: Floats, clusters: Clusters) -> MeanError | None:
    """The CR2 standard error with Satterthwaite degrees of freedom, or None with too few clusters."""
    codes = _numbered(clusters)
    sizes = np.bincount(codes)
    if len(sizes) < MIN_CLUSTERS:
        return None
    n, mean = len(values), float(values.mean())
    inflation = 1 / (1 - sizes / n)
    variance = inflation @ np.bincount(codes, values - mean) ** 2 / n**2
    leverage = inflation * sizes**2 / n
    df = n**2 / (sizes @ sizes + leverage.sum() ** 2 - leverage @ leverage)
    return MeanError(mean, math.sqrt(variance), float(df))


def _numbered(clusters: Clusters) -> NDArray[np.intp]:
    if isinstance(clusters, np.ndarray):
        return np.unique(clusters, return_inverse=True)[1]
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(cluster, len(numbers)) for cluster in clusters], dtype=np.intp)


def is_pass_fail(values: Floats) -> bool:
    return bool(((values == 0) | (values == 1)).all())


def is_graded(values: Floats) -> bool:
    return bool(((values >= 0) & (values <= 1)).all())
