"""Duels between simulated players: how often the verdict is wrong, and how soon a loss is found."""

import argparse
import math
from collections import deque
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from random import Random

import numpy as np

from benchmarks.tables import against_target
from ogive.stats.curve import fit_curve
from ogive.stats.curve_comparison import threshold_difference
from ogive.stats.duel import Duel
from ogive.stats.duel_choices import PairSearch, max_awaited
from testkit.observers import LOG_DIAL, adaptive

IN_FLIGHT = 8
DIAL_CAP = 600  # The default of most families.
LOSS = 0.35
SHALLOW = replace(LOG_DIAL, scales=(0.45, 1.0))
COUNTS = (30, 60, 100, 200, 300)


def on_items(random, gap, margin, cap, disagree=0.25):
    duel, weights = Duel(margin), [(disagree + gap) / 2, (disagree - gap) / 2, 1 - disagree]
    for new, old in random.choices([(1, 0), (0, 1), (1, 1)], weights, k=cap):
        if margin or new != old:  # Without a margin, a tie changes nothing.
            duel.tell(new, old)
        if duel.verdict:
            break
    return duel


def on_dial(new, old, random, cap, margin=None):
    """As a run plays it, with levels chosen while earlier pairs are awaited."""
    duel, search, awaited = Duel(margin), PairSearch(**LOG_DIAL.dial), deque()
    while duel.verdict is None and duel.pairs < cap:
        while len(awaited) < max_awaited(duel.pairs, IN_FLIGHT):
            awaited.append(search.propose())
        level = awaited.popleft()
        results = [random.random() < side.rate(level) for side in (new, old)]
        duel.tell(*results)
        for passed in results:
            search.tell(level, passed)
    return duel


def with_threshold(observer, threshold):
    return replace(observer, midpoint=observer.midpoint + math.log(threshold / observer.threshold))


def error_lines(runs):
    random, differ = Random(0), ("better", "worse")

    def line(name, duels, wrong):
        verdicts = [duel.verdict for duel in duels]
        share = np.mean([verdict in wrong for verdict in verdicts])
        erred = against_target(f"{share:.1%}", met=share <= 0.05)
        return f"| {name} | {len(verdicts):,} | {erred} | {verdicts.count(None) / len(verdicts):.0%} |"

    def items(gap, margin, cap):
        return (on_items(random, gap, margin, cap) for _ in range(runs))

    yield "| Players and cap | Runs | Wrong verdict | Undecided |\n|---|---|---|---|"
    yield line("Equal, 800 items", items(0, None, 800), differ)
    yield line("Equal, 800 items, margin 0.1", items(0, 0.1, 800), differ)
    yield line("Worse by just the margin of 0.1, 800 items", items(-0.1, 0.1, 800), ("better", "equivalent"))
    equal = (on_dial(each, each, stream, 100) for each, stream in LOG_DIAL.draw(runs // 4))
    yield line("Equal on a dial, 100 pairs", equal, differ)
    equal = (on_dial(each, each, stream, DIAL_CAP, 0.25) for each, stream in LOG_DIAL.draw(runs // 10, 1))
    yield line(f"Equal on a dial, {DIAL_CAP} pairs, margin 0.25", equal, differ)
    crossing = (
        on_dial(with_threshold(replace(each, scale=3 * each.scale), each.threshold), each, stream, DIAL_CAP)
        for each, stream in LOG_DIAL.draw(runs // 10, 2)
    )
    yield line(f"Equal thresholds, one slope three times the other, {DIAL_CAP} pairs", crossing, differ)


def fixed_finds(new, old, random):
    """Whether two separate searches resolve the loss, after each count of trials."""
    plays = [adaptive(LOG_DIAL.dial, side, random, max(COUNTS), IN_FLIGHT) for side in (new, old)]
    found = []
    for count in COUNTS:
        gap, _ = threshold_difference(*(fit_curve(each[:count], **LOG_DIAL.dial) for each in plays))
        found.append(gap.high is not None and gap.high < 0)
    return found


def loss_lines(runs):
    yield f"| Curves | Method | {' | '.join(map(str, COUNTS))} | Median | Mean |"
    yield f"|{'---|' * (len(COUNTS) + 4)}"
    for name, population in (("Scales 0.1 to 0.6", LOG_DIAL), ("Scales 0.45 to 1", SHALLOW)):
        sides = [
            (with_threshold(old, (1 - LOSS) * old.threshold), old, random)
            for old, random in population.draw(runs, 3)
        ]
        duels = [on_dial(*each, DIAL_CAP) for each in sides]
        found = [[duel.verdict == "worse" and duel.pairs <= count for count in COUNTS] for duel in duels]
        pairs = [duel.pairs for duel in duels]
        yield f"| {name} | Duel | {shares(found)} | {np.median(pairs):.0f} | {np.mean(pairs):.0f} |"
        yield f"| | Two searches | {shares([fixed_finds(*each) for each in sides])} | | |"


def shares(found):
    return " | ".join(f"{share:.0%}" for share in np.mean(found, axis=0))


def table(lines, runs):
    return "\n".join(lines(runs))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000)
    runs = parser.parse_args().runs
    with ProcessPoolExecutor(2) as pool:
        errors, losses = pool.map(table, (error_lines, loss_lines), (runs, runs // 16))
    lines = [
        "## Duels\n",
        "The verdict is looked at after every pair, and may be wrong in at most 5% of runs. On items the",
        f"players disagree on a quarter. The dial runs from 10 to 2,000, with {IN_FLIGHT} in flight.\n",
        errors,
        f"\nHow often a {LOSS:.0%} loss of threshold is found within so many trials a side, in",
        f"{runs // 16} runs. Two searches are fitted and compared once, as on the card, at a fixed count.",
        "A duel also pays for the pairs that are under way at its verdict. The target for a duel is 100.\n",
        losses,
    ]
    print("\n".join(lines))


if __name__ == "__main__":
    main()
