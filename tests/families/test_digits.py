import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ogive
from ogive.core.cases import Brief, Case
from ogive.core.moves import Move
from ogive.core.transcripts import Ending, Transcript, Turn
from ogive.families.registry import load_family
from testkit.play import case_of

FAMILY = load_family("digits")


def outcome(reply, a=36, b=47):
    case = Case(Brief(f"What is {a} times {b}?"), key={"answer": a * b})
    return FAMILY.grade(case, Transcript((Turn(Move(reply)),), Ending.FINISHED)).outcome


@pytest.mark.parametrize(
    ("spec", "level"), [("digits", 1), ("digits", 7), ("digits", 2000), ("digits:operation=add", 3000)]
)
def test_both_numbers_have_the_levels_digits_and_the_key_is_their_result(spec, level):
    for case in ogive.sample(spec, level, seed=1, count=5):
        a, b = re.findall(r"\d+", case["prompt"])
        assert len(a) == len(b) == level
        answer = int(a) + int(b) if "plus" in case["prompt"] else int(a) * int(b)
        assert case["key"]["answer"] == answer
        assert ogive.reward(spec, case, f"It is {answer:,}.") == 1


def test_a_study_meets_every_pair_of_single_digits_before_any_again():
    assert len({case_of(FAMILY, 1, index).brief.prompt for index in range(64)}) == 64


@pytest.mark.parametrize(
    "reply",
    [
        "1692",
        "**1,692**",
        "It is 1692.",
        "That makes 1 692!",
        "36 times 47 is 1692.",
        "Start from 47, and go on by 1, 2 or 3. So, 36 times 47 is equivalent to 1692.",
        "47 x 36 = 1692",
        "36 * 47 = 1692",
        "$36 \\times 47 = 1{,}692$",
        "The product of 36 and 47 is:\n\n$$1692$$",
        "36 × 47\n= 1440 + 252\n= 1692",
        "36 × 47 = 36 × 40 + 36 × 7 = 1440 + 252 = 1692",
        "36 × 40 = 1440\n36 × 7 = 252\n\nThe product is 1692.",
        "36 × 40 = 1440\n36 × 7 = 252\n1440 + 252 = 1692",
        "36 × 40 = 1440\n36 × 7 = 252\n\n**1692**",
        "**36 × 47 = 1,692**\n\nHere is the working: 36 × 40 = 1440, and 36 × 7 = 252.",
        "**1,692**\n\nWorking: 36 × 40 = 1440, and 36 × 7 = 252.",
        "The product of 36 and 47 is 1692. I checked it modulo 9 and 11.",
        "The product of 36 and 47 is 1692 (checked modulo 9).",
        "36 × 47 = 1692. If you want the working, just ask.",
        "1. Multiply: 36 * 47 = 1692\n2. Add 5: 1692 + 5 = 1697\n\nSo, the product of 36 and 47 is 1692.",
        "Sure!\n\n**1,692**\n\nBreakdown:\n36 × 40 = 1440\n36 × 7 = 252",
        "Let me see.\n36 × 40 = 1440\nThe product is **1,692**.\nCheck:\n1692 mod 9 = 0",
        "36 × 40 = 1440\n36 × 7 = 252\n1440 + 252 = **1,692**\n\nCheck mod 9: 0 × 2 = 0",
        "36 multiplied by 47 results in 1,692.\n36 × 40 = 1440\n36 × 7 = 252",
        "36 × 40 = 1440\n36 × 7 = 252\nTotal: **1,692**",
        "36 × 40 = 1440\n36 × 7 = 252\nAdding these gives 1692.",
        "If you multiply 36 by 47, you get 1692.",
        "36 x 47 = 1692\n\nI did this by hand, so there may be an error.",
        "36 × 47 = 1,692, which has 4 digits.",
        "The product of 36 and 47 is 1692. No calculator needed!",
        "<think>36 × 47 = 1592? No.</think>The answer is 1692.",
        "36 × 47 = 1592\nANSWER: 1692",
    ],
)
def test_one_plain_answer_is_read(reply):
    assert outcome(reply) == "pass"
    assert outcome(re.sub(r"1(\W{0,3})692", r"1\g<1>693", reply)) == "wrong"


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "What is 36 times 47?",
        "I cannot multiply 36 by 47.",
        "1692 or 1682",
        "1682\n1692",
        "1682, 1692",
        "It is 1682. It is 1692.",
        "The product is 1682. The product is 1692.",
        "The answer is 1682. The answer is 1692.",
        "36 × 47 = 1682\n36 × 47 = 1692",
        "36 × 47 = 1692. The result is 1682.",
        "36 × 47 = 1692, or maybe 1682.",
        "36 × 47 = 1692 (or 1682)",
        "36 × 47 = 1692. Or it could be 1682.",
        "36 × 47 = 1692. Wait, that is wrong.",
        "So the product is 1682. So the product is 1692.",
        "It is not 1692.",
        "It is about 1692.",
        "Is it 1692?",
        "It is 1692.5.",
        "It is 1692 thousand.",
        "36 × 47 = 1692 + 10",
        "First, 36 × 47 = 1692. Next, 1692 + 36 = 1728.",
        "<think>36 × 47 = 1692</think>",
        "The result would have 4 digits.",
        "I can't do this by hand. Use Python 3.",
        "The product of 36 and 47 is 1692. The correct value: 1682.",
        "The product of 36 and 47 is 1692.\nHowever, I think 1682.",
        "First guess: 36 + 470 = 506.\nSecond guess: 846 × 2 = 1692",
    ],
)
def test_no_answer_a_hedge_or_two_candidates_are_unreadable(reply):
    assert outcome(reply) == "unreadable"


def test_a_short_answer_with_a_full_stop_is_no_list_item():
    assert outcome("42. That is the product.", 6, 7) == "pass"
    assert outcome("43. 42.", 6, 7) == "unreadable"


@pytest.mark.parametrize("reply", ["It is -1692.", "It is 11692.", "So, 36 times 47 is 36.", "1692,000"])
def test_the_answer_within_something_else_never_passes(reply):
    assert outcome(reply) != "pass"


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(
        st.sampled_from(["It is {}.", "{}.", "36 × 47 = {}.", "The answer is {}.", "The product is **{}**."]),
        min_size=2,
        max_size=3,
    ),
    st.sampled_from([" ", "\n", "\n\n"]),
    st.randoms(),
)
def test_naming_several_candidates_never_passes(forms, gap, random):
    values = random.sample([1692, 1682, 1792][: len(forms)], len(forms))
    assert outcome(gap.join(form.format(n) for form, n in zip(forms, values, strict=True))) != "pass"


@pytest.mark.timeout(60)
@pytest.mark.parametrize("piece", ["1 ", "1,", "36 × 47 = ", "= ", "answer is ", "9", "1.\n", "( "])
def test_a_long_repetitive_reply_is_read_without_a_pass(piece):
    assert outcome(piece * 30_000) != "pass"
