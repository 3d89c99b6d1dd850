"""What guessing earns on `inventory` cases, and how evenly they are spread."""

from collections import Counter, defaultdict

from ogive.families.inventory.grading import answer_of
from ogive.families.inventory.plans import Answer
from ogive.families.inventory.questions import offered_defects, read_prompt, written
from ogive.families.inventory.reading import mark
from ogive.families.inventory.strata import DOMAIN_MIX, HAND, TYPE_MIX


def best_constant(cases):
    """The mean score of the best fixed reply for each answer type, chosen with hindsight."""
    by_type = defaultdict(list)
    for case in cases:
        by_type[case.tags["answer_type"]].append(case)
    return sum(_best_total(own) for own in by_type.values()) / len(cases)


def _best_total(cases):
    keys = [answer_of(case) for case in cases]
    # A reply of several names earns at most what its names earn alone, less the wrong ones' cost.
    singles = [
        Answer([name], defect=key.defect) for key in keys if isinstance(key.value, list) for name in key.value
    ]

    def score(reply, case):
        question, kind = read_prompt(case.brief.prompt)
        return mark(f"ANSWER: {reply}", kind, answer_of(case), offered_defects(question)).score

    return max(sum(score(reply, case) for case in cases) for reply in set(map(written, keys + singles)))


def imbalance(cases):
    """The furthest that any stratum of a tier's hand is from its share, in questions."""
    wanted = {"answer_type": TYPE_MIX, "domain": DOMAIN_MIX, "island": dict.fromkeys("AB", HAND // 2)}
    counts = {tag: Counter(case.tags[tag] for case in cases) for tag in wanted}
    return {
        tag: max(abs(counts[tag][name] - share) for name, share in mix.items()) for tag, mix in wanted.items()
    }
