"""The inventory family over many seeds: its lint, its strata, its baselines, and what guessing earns."""

import argparse
import asyncio
from dataclasses import dataclass
from random import Random
from statistics import fmean

from ogive.core.family import Host, Strength, say
from ogive.engine.audit import play_script
from ogive.engine.grading import judge
from ogive.families.inventory.lint import lint
from ogive.families.inventory.strata import DOMAIN_MIX, QUESTIONS_PER_TIER, Tier
from ogive.families.inventory.templates import TEMPLATES
from testkit.inventory_measures import best_constant, imbalance
from testkit.inventory_oracle import Oracle
from testkit.play import case_of, play, prepared

DEFAULT_TIERS = list(Tier)[:3]
STRENGTHS = ("weak", "medium", "strong")


def tier_cases(family, secret, tier):
    return [case_of(family, tier.value, index, secret) for index in range(QUESTIONS_PER_TIER)]


@dataclass
class SeedResult:
    problems: int
    disagreements: int
    templates: int
    imbalance: dict
    absent: int  # Islands and domains missing from a tier.
    scores: dict  # By strength and tier.
    within_budget: float
    constant: float
    closed_book: float
    unfiltered: list  # The scores of the unfiltered totals.


def baseline_verdicts(family, strength, cases):
    async def play_all():
        scripts = [family.baseline(Strength(strength), case.brief, Random(i)) for i, case in enumerate(cases)]
        return [await play_script(family, *pair, Host()) for pair in zip(cases, scripts, strict=True)]

    return [judge(family, *pair) for pair in zip(cases, asyncio.run(play_all()), strict=True)]


def study(secret):
    family = prepared(f"inventory:estate={secret}")
    cases_by_tier = {tier: tier_cases(family, secret, tier) for tier in Tier}
    cases = [case for tier in DEFAULT_TIERS for case in cases_by_tier[tier]]
    source, seed = family.source(), family.estate_seed(secret)
    questions = [source.question(seed, tier, place) for tier in Tier for place in range(QUESTIONS_PER_TIER)]
    oracle = Oracle(source.world["history"])
    verdicts = {
        (strength, tier): baseline_verdicts(family, strength, own)
        for strength in STRENGTHS
        for tier, own in cases_by_tier.items()
    }
    closed_book = [question.case(source.world, tools=()) for question in questions[: len(cases)]]
    counts = [case for case in cases if isinstance(case.key["unfiltered"], int)]
    return SeedResult(
        problems=len(lint(questions)),
        disagreements=sum(oracle.answer(it.text) != (it.answer.value, it.answer.defect) for it in questions),
        templates=len({case.tags["template"] for case in cases}),
        imbalance={tier: imbalance(cases_by_tier[tier]) for tier in DEFAULT_TIERS},
        absent=sum(
            count - len({case.tags[tag] for case in own})
            for own in cases_by_tier.values()
            for tag, count in (("domain", len(DOMAIN_MIX)), ("island", 2))
        ),
        scores={key: fmean(verdict.score for verdict in own) for key, own in verdicts.items()},
        within_budget=fmean(it.measures["within_budget"] for tier in Tier for it in verdicts["strong", tier]),
        constant=best_constant(cases),
        closed_book=fmean(verdict.score for verdict in baseline_verdicts(family, "strong", closed_book)),
        unfiltered=[play(family, case, say(f"ANSWER: {case.key['unfiltered']}"))[1].score for case in counts],
    )


def rows(seeds):
    def worst(tag):
        return max(own[tag] for seed in seeds for own in seed.imbalance.values())

    def by_tier(strength):
        return ", ".join(f"{fmean(seed.scores[strength, tier] for seed in seeds):.1%}" for tier in Tier)

    constants = [seed.constant for seed in seeds]
    unfiltered = [score for seed in seeds for score in seed.unfiltered]
    yield (
        "Templates: in all; fewest in any 90 questions",
        "45 or more",
        f"{len(TEMPLATES)}; {min(seed.templates for seed in seeds)}",
    )
    yield "Lint problems", "0", sum(seed.problems for seed in seeds)
    yield (
        "Answers that differ from a second derivation, made without the tools",
        "0",
        sum(seed.disagreements for seed in seeds),
    )
    yield (
        "Most questions off balance in a tier of 30: answer type, island, domain",
        "balanced",
        f"{worst('answer_type')}, {worst('island')}, {worst('domain')}",
    )
    yield "Islands or domains missing from a tier", "0", sum(seed.absent for seed in seeds)
    yield "`baseline/strong`: simple, medium, advanced, expert", "100%", by_tier("strong")
    yield "`baseline/strong` within budget", "100%", f"{fmean(seed.within_budget for seed in seeds):.1%}"
    yield "`baseline/medium`, by tier", "falls", by_tier("medium")
    yield "`baseline/weak`, by tier", "falls", by_tier("weak")
    yield (
        "Best constant answer for each type, with hindsight: mean, worst seed",
        "25% at most",
        f"{fmean(constants):.1%}, {max(constants):.1%}",
    )
    yield (
        "A baseline's guesses with `closed-book=true`",
        "",
        f"{fmean(seed.closed_book for seed in seeds):.1%}",
    )
    earning = [score for score in unfiltered if score]
    yield "Unfiltered totals that earn anything", "0", f"{len(earning)} of {len(unfiltered):,}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=50)
    count = parser.parse_args().seeds
    seeds = [study(str(seed)) for seed in range(count)]
    print("## Inventory questions\n")
    print(f"Whether the questions are right, balanced and hard to guess, over {count} seeds.")
    print("Each seed has the 90 default questions and 30 expert ones, played through real episodes.")
    print("Balance and guessing are measured on the default 90.\n")
    print("| Measure | Target | Result |\n|---|---|---|")
    for row in rows(seeds):
        print(f"| {' | '.join(map(str, row))} |")


if __name__ == "__main__":
    main()
