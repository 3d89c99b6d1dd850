import re
from statistics import fmean

import pytest

import ogive
from ogive.families.registry import load_family
from testkit.play import case_of
from testkit.recall import look_up


@pytest.mark.parametrize(("hops", "level"), [(1, 2), (1, 300), (2, 4), (3, 7), (5, 400)])
def test_the_key_is_where_the_prompts_chain_ends(hops, level):
    for index in range(20):
        case = case_of(load_family(f"recall:hops={hops}"), level, index)
        assert look_up(case.brief.prompt) == (case.key["answer"], hops)
        codes = re.findall(r"\d+", case.brief.prompt)
        assert case.brief.prompt.count("\nThe code") + 1 == level
        assert len(set(codes)) == len(codes) >= 2


def test_the_top_level_has_a_key_for_every_line():
    family = load_family("recall")
    prompt = case_of(family, family.dial.high).brief.prompt
    assert len(set(re.findall(r"of the (.+) is", prompt))) == 80_000


def test_the_answer_may_stand_anywhere():
    positions = [case_of(load_family("recall"), 11, index).tags["position"] for index in range(400)]
    assert len(set(positions)) == 11
    assert fmean(positions) == pytest.approx(0.5, abs=0.05)


def test_a_reply_may_mention_other_lines_but_must_choose():
    (case,) = ogive.sample("recall", 3, seed=1)
    lines = case["prompt"].splitlines()[:3]
    right = next(line for line in lines if str(case["key"]["answer"]) in line)
    other = next(line for line in lines if line != right)
    passing = [right, f"{right} {right}", f"{right}\n\nA similar line: {other}", f"{other}\nSo: {right}"]
    code = case["key"]["answer"]
    passing += [f"{right[:-1]}, as in line 2.", f"one key -> another -> {code}", f"Step 2 gives {code}."]
    assert [ogive.reward("recall", case, reply) for reply in passing] == [1] * len(passing)
    failing = [other, f"{right}\n{other}", f"- {other}\n- {right}", case["prompt"]]
    rival = right.replace(str(code), "111111")
    failing += [f"{other}\n{right[:-1]}", f"The code is {code}.\n{rival} {other}"]
    failing += [re.sub(r"\d+", r"**\g<0>**", f"{other}\n{right}")]
    assert [ogive.reward("recall", case, reply) for reply in failing] == [0] * len(failing)


def test_a_dial_with_no_room_is_refused():
    with pytest.raises(ogive.UsageError, match="must be above the 20 lines"):
        load_family("recall:hops=10,high=20")
