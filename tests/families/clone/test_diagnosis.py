from random import Random

import pytest

from ogive.families.clone.diagnosis import explain, missed
from ogive.families.clone.hidden_tool import HiddenTool
from ogive.families.clone.tree_sampler import TreeSampler

SYNTAX = {"rule_file": "R", "comment": "#", "keep": "!", "any": "*", "one": "?"}
BEHAVIOURS = {"ignore-case": True, "first-match-wins": True, "size-limit": 300, "keep-marker": ["PIN", 2]}


@pytest.fixture(scope="module")
def hidden():
    tool = HiddenTool("invented", SYNTAX, BEHAVIOURS)
    return [
        {"tree": tree, "skipped": tool.skipped(tree), "decided": tool.effects(tree), "staged": staged}
        for tree, staged in TreeSampler(Random(0), tool, {}, 1.5).hidden()
    ]


def answers_of(hidden, changes):
    behaviours = {name: value for name, value in {**BEHAVIOURS, **changes}.items() if value}
    return HiddenTool("invented", SYNTAX, behaviours).answers([entry["tree"] for entry in hidden])


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"ignore-case": None, "keep-marker": None},
        dict.fromkeys(BEHAVIOURS),
        {"size-limit": 301},
        {"size-limit": 299},
        {"keep-marker": ["PIN", 99]},
    ],
    ids=str,
)
def test_it_names_the_behaviours_that_are_absent_or_misjudged(hidden, changes):
    answers = answers_of(hidden, changes)
    assert missed(explain(hidden, answers), answers) == sorted(changes)


def test_the_example_is_the_smallest_failing_tree(hidden):
    answers = answers_of(hidden, {"size-limit": None})
    failing = [e["tree"] for e, answer in zip(hidden, answers, strict=True) if e["skipped"] != answer]
    cause = explain(hidden, answers)["size-limit"]
    assert cause["trees"] == len(failing)
    assert len(cause["smallest"].splitlines()) == min(map(len, failing))
    assert "bytes) <- should be skipped" in cause["smallest"]


def test_a_stray_error_is_laid_to_no_behaviour(hidden):
    answers = [entry["skipped"] for entry in hidden]
    number = next(n for n, entry in enumerate(hidden) if entry["decided"] and entry["skipped"])
    answers[number] = []
    assert list(explain(hidden, answers)) == ["unexplained"]


@pytest.mark.parametrize("answer", [[], "it crashed"])
def test_a_hopeless_submission_is_not_said_to_have_missed_little(hidden, answer):
    answers = [answer] * len(hidden)
    assert missed(explain(hidden, answers), answers) is None
