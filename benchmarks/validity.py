"""Whether a threshold's interval holds the truth, or the row says why it has none, whatever the player.

`make validity` runs this, writes its section of the figures, and fails if a target is missed.
"""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product

from benchmarks.figures_page import write_section
from testkit.truths import SCHEDULES, TRUTHS
from testkit.validity import MAX_FALSE_DIFFERENCES, MAX_FLAGGED, MIN_RIGHT, cell

SIZES = (30, 100, 1000)
MAX_WIDENING = 1.15
# The widths of the intervals of release a426d6b, with its own search, on the same 400 logistic players.
# Each is a share of the dial, in the order of DESIGNS.
RELEASED_MEANS = (0.2229, 0.0853, 0.0212, 0.2388, 0.1276, 0.0390, 0.4420, 0.0977, 0.0220)
RELEASED_MEDIANS = (0.1813, 0.0684, 0.0180, 0.2254, 0.1185, 0.0367, 0.3585, 0.0738, 0.0189)
DESIGNS = list(product(SCHEDULES, SIZES))


def measured(runs, place):
    found = cell(*place, runs)
    print(*place, found, file=sys.stderr)
    return found


class Table:
    def __init__(self):
        self.lines, self.misses = [], 0

    def header(self, first, *last):
        names = [first, *(f"{schedule}, {size:,}" for schedule, size in DESIGNS), *last]
        self.lines += ["", f"| {' | '.join(names)} |", "|---" * len(names) + "|"]

    def row(self, name, texts):
        self.lines.append(f"| {name} | {' | '.join(texts)} |")

    def judged(self, text, met):
        self.misses += not met
        return text if met else f"**{text}**"


def tabulated(cells, runs):
    table = Table()
    table.lines += [
        "## Validity\n",
        f"The share of {runs} seeded runs in which the interval holds the true threshold, or the row gives",
        f"no figure and names the cause. The target is {MIN_RIGHT:.0%}, and a miss is in bold. For a flat",
        "player, only an interval that is open at both ends holds it. The last column is how often a player",
        f"differs from a second run of itself, over the row's {runs // 2 * len(DESIGNS):,} pairs. Its target",
        f"is at most {MAX_FALSE_DIFFERENCES:.0%}. `testkit/truths.py` defines the players. To save time,",
        "a search that has one trial in flight plays each choice 7 times after its first 100 trials.",
    ]
    table.header("Truth", "False differences")
    for name in TRUTHS:
        row = [cells[name, *design] for design in DESIGNS]
        differ = sum(each.differs for each in row) / len(row)
        texts = [table.judged(f"{each.right:.1%}", each.right >= MIN_RIGHT) for each in row]
        table.row(name, [*texts, table.judged(f"{differ:.1%}", differ <= MAX_FALSE_DIFFERENCES)])

    table.lines += ["", "What that costs where nothing is wrong. An open end counts as the end of the dial."]
    table.header("Measure")
    for name in ("logistic", "unrelated faults"):
        shares = [cells[name, *design].flagged for design in DESIGNS]
        texts = [table.judged(f"{share:.1%}", share <= MAX_FLAGGED) for share in shares]
        table.row(f"{name}: flagged (at most {MAX_FLAGGED:.0%})", texts)
    logistic = [cells["logistic", *design] for design in DESIGNS]
    for name, widths, released in (
        ("median", [each.median_width for each in logistic], RELEASED_MEDIANS),
        ("mean", [each.width for each in logistic], RELEASED_MEANS),
    ):
        ratios = [now / then for now, then in zip(widths, released, strict=True)]
        texts = [table.judged(f"{ratio:.2f}", ratio <= MAX_WIDENING) for ratio in ratios]
        table.row(f"logistic: {name} width over the first release's (at most {MAX_WIDENING})", texts)
    return table


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=400)
    runs = parser.parse_args().runs
    places = list(product(TRUTHS, SCHEDULES, SIZES))
    with ProcessPoolExecutor() as pool:
        cells = dict(zip(places, pool.map(partial(measured, runs), places), strict=True))
    table = tabulated(cells, runs)
    text = "\n".join(table.lines)
    print(text)
    if runs >= parser.get_default("runs"):
        write_section("validity", text, "make validity")
    if table.misses:
        sys.exit(f"{table.misses} figures miss their target.")


if __name__ == "__main__":
    main()
