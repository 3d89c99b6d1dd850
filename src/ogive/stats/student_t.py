"""The critical value of Student's t. Importing scipy for it would take longer than writing a whole card."""

import math
from functools import lru_cache

_Z95 = 1.959963984540054


@lru_cache(maxsize=256)
def critical_t(df: float) -> float:
    """The value that |t| exceeds one time in twenty. Newton's method rises to it from the normal one."""
    if math.isinf(df):
        return _Z95
    if not df > 0:
        return math.nan
    t, step = _Z95, math.inf
    while step > 1e-9 * t:
        density = _density(t, df)
        step = (0.475 - t * density * _series(t, df)) / density
        t += step
    return t


def _density(t: float, df: float) -> float:
    log_scale = math.lgamma((df + 1) / 2) - math.lgamma(df / 2) - math.log(df * math.pi) / 2
    return math.exp(log_scale - (df + 1) / 2 * math.log1p(t * t / df))


def _series(t: float, df: float) -> float:
    """The probability from 0 to t, over t times the density there: the incomplete beta function's series."""
    x = t * t / (df + t * t)
    total, term, n = 1.0, 1.0, 0
    while term > 1e-17:
        term *= x * (df + 1 + 2 * n) / (3 + 2 * n)
        total += term
        n += 1
    return total
