"""What guessing earns on `inventory` cases, and how evenly they are spread."""

from collections import Counter, defaultdict

from ogive.families.inventory.grading import reference_answer
from ogive.families.inventory.plans.plan import Answer
from ogive.families.inventory.questions import format_answer, offered_defects, read_prompt
from ogive.families.inventory.reply_scoring import score_reply
from ogive.families.inventory.strata import DOMAIN_MIX, QUESTIONS_PER_TIER, TYPE_MIX


def best_constant(cases):
    """The mean score of the best fixed reply for each answer type, chosen with hindsight."""
    by_type = defaultdict(list)
    for case in cases:
        by_type[case.tags["answer_type"]].append(case)
    return sum(_best_total(own) for own in by_type.values()) / len(cases)


def _best_total(cases):
    keys = [reference_answer(case) for case in cases]
    # A reply of several names earns at most what its names earn alone, minus the wrong ones' cost.
    singles = [
        Answer([name], defect=key.defect) for key in keys if isinstance(key.value, list) for name in key.value
    ]

    def score(reply, case):
        question, kind = read_prompt(case.brief.prompt)
        return score_reply(f"ANSWER: {reply}", kind, reference_answer(case), offered_defects(question)).score

    return max(sum(score(reply, case) for case in cases) for reply in set(map(format_answer, keys + singles)))


def imbalance(cases):
    """The furthest that any stratum of a tier's 30 cases is from its share, in questions."""
    wanted = {
        "answer_type": TYPE_MIX,
        "domain": DOMAIN_MIX,
        "island": dict.fromkeys("AB", QUESTIONS_PER_TIER // 2),
    }
    counts = {tag: Counter(case.tags[tag] for case in cases) for tag in wanted}
    return {
        tag: max(abs(counts[tag][name] - share) for name, share in mix.items()) for tag, mix in wanted.items()
    }
