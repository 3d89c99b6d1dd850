"""Duels between real models' stored results."""

import sys
from collections import deque
from concurrent.futures import ProcessPoolExecutor
from itertools import combinations

import numpy as np

from benchmarks.public_results import crux, zebra
from ogive.core.duel_records import ScoreGap
from ogive.stats.bank.calibration import calibrate
from ogive.stats.bank.model import ItemModel
from ogive.stats.bank.telling_order import TellingOrder
from ogive.stats.duel import SequentialTest
from ogive.stats.duel_choices import max_awaited

IN_FLIGHT = 8
FOLDS = 5
# From and to, in points, and the most duels. Close pairs play every item, and take long.
GAPS = ((0, 3, 60), (3, 6, 40), (6, 10, 200), (10, 20, 100))


def crux_results():
    return crux(in_name_order=True)[1]


def zebra_results():
    """The models with nearly every result, on the items that they all have."""
    _, results = zebra()
    results = results[np.isnan(results).mean(axis=1) < 0.05]
    return results[:, ~np.isnan(results).any(axis=0)]


def held_out_pairs(results, random, splits):
    """A bank, and the results of two models that are not in it, the stronger first."""
    names = [str(number) for number in range(max(results.shape))]
    for _ in range(splits):
        for fold in np.array_split(random.permutation(len(results)), FOLDS):
            kept = np.delete(results, fold, axis=0)
            bank = ItemModel.of(calibrate(kept, names[: len(kept)], names[: kept.shape[1]], validate=False))
            for pair in combinations(results[fold], 2):
                yield bank, *sorted(pair, key=np.mean, reverse=True)


def in_random_order(bank, new, old, random):
    test = SequentialTest(None)
    for gap in random.permutation(new - old).tolist():
        test.add(ScoreGap(gap, gap))
    return test


def most_telling_first(bank, new, old, random):
    """As a run plays it, with items chosen while earlier pairs are awaited."""
    groups = random.permutation(len(new))[:, None]
    test, order, awaited = SequentialTest(None, chosen=True), TellingOrder(bank, groups, False), deque()
    while test.verdict is None and test.pairs < len(new):
        while len(awaited) < max_awaited(test.pairs, IN_FLIGHT):
            rank = order.choose(confirming=test.unconfirmed is not None)
            if rank is None:
                break
            order.take(rank)
            awaited.append((rank, order.unlike_bank))
        rank, unlike_bank = awaited.popleft()
        items = groups[rank]
        gap = float((new - old)[items[0]])
        test.add(ScoreGap(gap, gap, rank=rank, unlike_bank=unlike_bank))
        order.tell(items, new[items], old[items])
    return test


def line(name, duels, random):
    cells = [name, str(len(duels))]
    for play in (in_random_order, most_telling_first):
        tests = [play(*duel, random) for duel in duels]
        median = np.median([test.pairs if test.verdict else np.inf for test in tests])
        decided = np.mean([test.verdict is not None for test in tests])
        cells += [f"{median:.0f}" if np.isfinite(median) else "", f"{decided:.0%}"]
        cells.append(f"{np.mean([test.verdict == 'worse' for test in tests]):.1%}")
    print(cells, file=sys.stderr)
    return f"| {' | '.join(cells)} |"


def points_apart(pairs, low, high):
    return [each for each in pairs if low <= round(100 * (each[1] - each[2]).mean(), 6) < high]


def made_to_mislead(bank, stronger, weaker):
    """The stronger fails the easiest items until it is 5 points behind, and still wins the telling ones."""
    easiest = [item for item in np.argsort(-(bank.prior @ bank.chances)) if stronger[item]]
    damaged = stronger.copy()
    damaged[easiest[: round((stronger - weaker).sum() + 0.05 * len(weaker))]] = 0
    return bank, weaker, damaged


def crux_lines():
    random = np.random.default_rng(1)
    pairs = list(held_out_pairs(crux_results(), random, splits=7))
    return [
        line(f"CRUX, {low} to {high}", points_apart(pairs, low, high)[:count], random)
        for low, high, count in GAPS
    ]


def other_lines():
    random = np.random.default_rng(2)
    pairs = list(held_out_pairs(crux_results(), random, splits=2))
    misleading = [made_to_mislead(*each) for each in points_apart(pairs, 10, 20)[:50]]
    lines = [line("CRUX, 5, with the easiest items failed on purpose", misleading, random)]
    pairs = list(held_out_pairs(zebra_results(), random, splits=3))
    for low, high in ((0, 3), (3, 10)):
        lines.append(line(f"ZebraLogic, {low} to {high}", points_apart(pairs, low, high)[:40], random))
    return lines


def main():
    with ProcessPoolExecutor(2) as pool:
        parts = [pool.submit(lines) for lines in (crux_lines, other_lines)]
    lines = [
        "## Duels, replayed\n",
        "ZeroEval's public results on CRUX (800 items) and ZebraLogic (the models and items with few gaps).",
        f"A fifth of the models are held out of the bank at a time, and play each other with {IN_FLIGHT} in",
        "flight. A verdict is wrong if the whole set has the other sign. A median is left out where half are",
        "undecided. The target is 125 pairs with a bank, at 6 to 10 points on CRUX. The share of random",
        "items, and the rule by which they confirm a verdict, were chosen on CRUX. The results are not in",
        "this repository.\n",
        "| Points apart | Duels | Random: median pairs | Decided | Wrong "
        "| Bank: median pairs | Decided | Wrong |",
        f"|{'---|' * 8}",
        *(each for part in parts for each in part.result()),
    ]
    print("\n".join(lines))


if __name__ == "__main__":
    main()
