"""Which level or item is most likely to tell two players apart."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ogive.stats.dial_range import Floats
from ogive.stats.search import Search


class PairSearch(Search):
    """Told both players' results, it stays where they pass half between them, and so differ most.

    It spends no pairs on the curve's shape, as the search for one threshold does.
    """

    def _check(self, mass: NDArray[np.float32], in_flight: Sequence[float], may_be_flat: bool) -> None:
        return None

    def _is_placed(self, marginal: Floats, mean: float) -> bool:
        return False
