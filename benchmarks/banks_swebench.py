"""Item banks on results that the method was not developed on, through `ogive.Bank`."""

import re
from concurrent.futures import ProcessPoolExecutor

import numpy as np

import ogive
from benchmarks.public_results import swebench
from ogive.stats.bank.validation import random_variance
from testkit.banks import covers

SEEDS = 2
FOLDS = 10
COUNTS = (25, 50, 100)
_OTHER_NAMES = {"rag": "sweagent", "navie": "appmap", "frogmini": "frogboss"}


def maker(name):
    """The first word after the date."""
    word = re.match(r"\d+_([a-z]+)", name.lower())[1]
    return _OTHER_NAMES.get(word, word)


def splits(names, values):
    """Each way of holding out, with a mask of those held out for each bank."""
    makers = np.unique(list(map(maker, names)), return_inverse=True)[1]
    ranks = values.mean(axis=1).argsort(kind="stable").argsort()
    yield "A tenth of the agents", [np.arange(len(names)) % FOLDS == fold for fold in range(FOLDS)]
    yield "A tenth of the makers", [makers % FOLDS == fold for fold in range(FOLDS)]
    yield "The strongest 30%", [ranks >= round(0.7 * len(names))]


def measure(names, values, held_out):
    earlier = [
        {"player": names[player], "item": item, "score": score}
        for player in np.flatnonzero(~held_out)
        for item, score in enumerate(values[player].tolist())
    ]
    bank = ogive.Bank.fit(earlier)
    return [
        replay(bank.test(seed=SEEDS * player + seed), values[player])
        for player in np.flatnonzero(held_out).tolist()
        for seed in range(SEEDS)
    ]


def replay(test, results):
    """At each count: the squared error, that of random items, and whether it covers and is flagged."""
    found, truth = [], results.mean()
    for count in range(1, COUNTS[-1] + 1):
        item = test.ask()
        test.tell(item, results[int(item)])
        if count in COUNTS:
            estimate = test.estimate()
            errors = (estimate.value - truth) ** 2, random_variance(results, count)
            found.append((*errors, covers(estimate, truth), bool(test.flags)))
    return found


def table_line(split, replays):
    error, random, covered, flagged = np.mean(replays, axis=0).T
    savings = " / ".join(f"{each:.1f}" for each in random / error)
    coverage = " / ".join(f"{each:.1%}" for each in covered)
    return f"| {split} | {savings} | {coverage} | {flagged[COUNTS.index(50)]:.0%} |"


HEADING = f"""## Item banks on untouched results

{{}} agents on SWE-bench Verified's {{}} items, as gathered by Ge, Kryvosheieva, Fried, Girit and Hariharan
(`dariakryvosheieva/agent-psychometrics`, commit 62851ff8, MIT). They are not in this repository. The method
was finished before it was tried on them. The saving and the targets are as above, with {SEEDS} seeds.
An agent's maker is taken to be the first word of its name.

| Held out at a time | Saving at 25 / 50 / 100 | Coverage | `outside-bank` by 50 |
|---|---|---|---|"""


def main():
    names, values = swebench()
    print(HEADING.format(*values.shape))
    with ProcessPoolExecutor() as pool:
        for split, masks in splits(names, values):
            folds = pool.map(measure, [names] * len(masks), [values] * len(masks), masks)
            print(table_line(split, [each for fold in folds for each in fold]), flush=True)


if __name__ == "__main__":
    main()
