"""Item banks on real results, with players held out."""

import re
import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from benchmarks import bank_ideas
from benchmarks.public_results import crux, zebra
from ogive.stats.bank.adaptive import AdaptiveTest, subset
from ogive.stats.bank.model import ItemModel
from ogive.stats.bank.validation import random_variance
from testkit.banks import bank_of, covers, play

SEEDS = 2
COUNTS = (25, 50, 100)
PRECISION = 0.12
SKILL_SEEDS = 6
_MAKERS = {
    "llama": "meta",
    "athene": "meta",
    "gem": "google",
    "gpt": "openai",
    "o1": "openai",
    "mix": "mistral",
}


def maker(name):
    known = [owner for word, owner in _MAKERS.items() if word in name.lower()]
    return known[0] if known else re.match("[a-z]+", name.lower())[0]


def splits(names, values):
    """Each way of holding out, with a mask of those held out for each bank."""
    makers, ranks = np.array(list(map(maker, names))), np.nanmean(values, axis=1).argsort().argsort()
    yield "each maker", [makers == each for each in np.unique(makers)]
    yield "the strongest 30%", [ranks >= round(0.7 * len(names))]
    yield "each player", list(np.eye(len(names), dtype=bool))


def measure(values, held_out):
    """By name, a figure for each held-out player and seed. Its score is over the items that it has."""
    whole, found = bank_of(values[~held_out]), defaultdict(list)
    for player in np.flatnonzero(held_out):
        results = values[player]
        present = ~np.isnan(results)
        bank = whole.with_items([item for item, has in zip(whole.items, present, strict=True) if has])
        model, truth = ItemModel.of(bank), results[present].mean()
        for seed in range(SEEDS):
            test, stopped = AdaptiveTest(bank, f"{player}/{seed}", model), None
            for count in range(20, COUNTS[-1] + 1):
                estimate = play(test, results, count)
                if estimate.high - estimate.low <= PRECISION:
                    stopped = stopped or estimate
                if count in COUNTS:
                    found["error", count].append((estimate.value - truth) ** 2)
                    found["random", count].append(random_variance(results[present], count))
                    found["covered", count].append(covers(estimate, truth))
                    found["flagged", count].append(bool(test.outside))
            found["covered", "stopped"].append(covers(stopped or estimate, truth))
        fixed = AdaptiveTest.from_subset(bank, {item: results[int(item)] for item in subset(bank, 50)}, model)
        found["error", "subset"].append((fixed.estimate().value - truth) ** 2)
        found["covered", "subset"].append(covers(fixed.estimate(), truth))
        for idea, error in bank_ideas.idea_errors(
            model, values[~held_out][:, present], results[present], player
        ).items():
            found["idea", idea].append(error**2)
    return found


def joined(first, second):
    """The players that two sets share, with their results on both."""
    rows = [dict(zip(*each, strict=True)) for each in (first, second)]
    names = [name for name in rows[0] if name in rows[1]]
    return names, np.array([np.concatenate([each[name] for each in rows]) for name in names])


def skill_savings(values, masks):
    """With further skills, and without."""
    errors, random = [], []
    for held_out in masks:
        whole = ItemModel.of(bank_of(values[~held_out], validate=False))
        for player in np.flatnonzero(held_out):
            present = ~np.isnan(values[player])
            model, results = whole.only(present), values[player, present]
            random.append(random_variance(results, bank_ideas.COUNT))
            for seed in range(SKILL_SEEDS):
                variants = model, bank_ideas.without_skills(model)
                played = [bank_ideas.play(each, results, [player, seed]) for each in variants]
                errors.append([each.estimate(2.0).value - results.mean() for each in played])
    return np.mean(random) / np.mean(np.square(errors), axis=0)


def skills_on_a_mixed_set():
    names, values = joined(crux(), zebra())
    print(f"""
Further skills are meant for a set that mixes kinds of question. This is the saving at 50 items on
both sets as one, for the {len(names)} models that they share, with {SKILL_SEEDS} seeds.

| Held out | With further skills | Without |
|---|---|---|""")
    for split, masks in splits(names, values):
        with_skills, without = skill_savings(values, masks)
        print(f"| {split.capitalize()} | {with_skills:.1f} | {without:.1f} |")


def main():
    sources, lines, ideas = {"CRUX": crux(), "ZebraLogic": zebra()}, [], defaultdict(list)
    sizes = ", and ".join(
        f"{len(values)} models on {data}'s {values.shape[1]:,} items" for data, (_, values) in sources.items()
    )
    with ProcessPoolExecutor() as pool:
        for data, (names, values) in sources.items():
            for split, masks in splits(names, values):
                parts = list(pool.map(measure, [values] * len(masks), masks))
                mean = {key: np.mean([each for part in parts for each in part[key]]) for key in parts[0]}
                savings = " / ".join(f"{mean['random', n] / mean['error', n]:.1f}" for n in COUNTS)
                coverage = " / ".join(f"{mean['covered', n]:.1%}" for n in COUNTS)
                fixed = f"{mean['random', 50] / mean['error', 'subset']:.1f}, {mean['covered', 'subset']:.0%}"
                others = f"{mean['flagged', 50]:.0%} | {mean['covered', 'stopped']:.0%} | {fixed}"
                lines.append(f"| {data}, {split} | {savings} | {coverage} | {others} |")
                print(lines[-1], file=sys.stderr)
                for kind, idea in mean:
                    if kind == "idea":
                        ideas[idea].append(f"{mean['random', 50] / mean[kind, idea]:.1f}")
    print(f"""## Item banks on real results

ZeroEval's public results, which are not in this repository: {sizes}.
Each bank is calibrated, with its cross-validation, without the players held out, and each
of those is then replayed with {SEEDS} seeds. The *saving* is the exact squared error of as many random items,
drawn without replacement, over the bank's. At 50 items the targets are a saving of 4 with coverage of 92% to
98%, and for the strongest 30%, a saving of 1 with 90%. The method was developed on these data, and two of its
constants were set on CRUX by maker, so that row flatters it. With so few players, a saving is rough.

| Data, and who is held out | Saving at 25 / 50 / 100 | Coverage | `outside-bank` by 50 | Coverage at \
`--precision {PRECISION}` | A fixed 50: saving, coverage |
|---|---|---|---|---|---|""")
    print("\n".join(lines))
    print("""
The saving at 50 items with one part changed, in the order of the rows above. It is on one other seed,
and the first line shows how much that alone changes.
""")
    print("| Method | CRUX | ZebraLogic |\n|---|---|---|")
    for idea, savings in ideas.items():
        print(f"| {idea} | {' / '.join(savings[:3])} | {' / '.join(savings[3:])} |")
    skills_on_a_mixed_set()


if __name__ == "__main__":
    main()
