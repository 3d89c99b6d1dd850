"""One estate and its questions, made once for all the tests."""

from functools import cache

from ogive.families.inventory.strata import QUESTIONS_PER_TIER
from testkit.play import case_of, prepared

SEED = "1"


@cache
def family():
    return prepared(f"inventory:estate={SEED}")


def api():
    return family().source().api


def history():
    return family().source().world["history"]


def cases(tiers=(1, 2, 3), count=QUESTIONS_PER_TIER):
    return [case_of(family(), tier, index, SEED) for tier in tiers for index in range(count)]


def first(answer_type):
    return next(case for case in cases() if case.tags["answer_type"] == answer_type)
