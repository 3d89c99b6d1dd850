"""Planning a comparison: of items, effect and power, any two give the third."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from ogive.analysis.comparison.align import align
from ogive.analysis.comparison.item_quality import pilot_test
from ogive.analysis.comparison.loading import CompareRequest, by_family, load_entries
from ogive.analysis.importers.sources import Source
from ogive.core.errors import UsageError
from ogive.stats.power import PairedTest
from ogive.stats.standard_errors import MIN_CLUSTERS


@dataclass(frozen=True)
class PowerPlan:
    test: PairedTest
    items: int | None  # None where no number is enough.
    effect: float | None  # None where the items are too few for any.
    power: float

    @property
    def discordance(self) -> float:
        """The test's, or the effect if that is larger: players cannot differ by more than they disagree."""
        if self.test.exact and self.effect:
            return max(self.test.discordance, self.effect)
        return self.test.discordance


def plan(test: PairedTest, items: int | None, effect: float | None) -> PowerPlan:
    if items and effect:
        return PowerPlan(test, items, effect, test.chance(items, effect))
    if effect:
        return PowerPlan(test, test.items_needed(effect), effect, test.power)
    return PowerPlan(test, items, test.detectable(items or 0), test.power)


def median_pilot_test(sources: Sequence[Source], request: CompareRequest) -> PairedTest:
    """The test of the pilot's median pair, by how much its players disagree."""
    (family, entries), *others = by_family(load_entries(sources, request), request).items()
    if others:
        raise UsageError(f"The pilot has several families. Choose one, as in --where family={family}.")
    scores = align(family, entries, request)
    if not scores.bounded or scores.adaptive:
        raise UsageError(
            "A pilot needs scores from 0 to 1 on a fixed set of items. See --score and --out-of."
        )
    if scores.clusters and len(scores.clusters.groups) < MIN_CLUSTERS:
        raise UsageError(f"The pilot has too few clusters by {scores.clusters.name}. Use --cluster none.")
    index_pairs = combinations(range(len(scores.players)), 2)
    tests = [pilot_test(scores, a, b)[1] for a, b in index_pairs if scores.shared(a, b).any()]
    if not any(test.discordance for test in tests):
        raise UsageError("No two players of the pilot disagree on a shared item. Give --discordance instead.")
    return sorted(tests, key=lambda test: test.discordance * test.design_effect)[len(tests) // 2]
