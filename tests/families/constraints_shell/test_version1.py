"""The puzzles and the prompt of version 1."""

import pytest

from ogive.families.puzzles.puzzle import Puzzle
from ogive.families.puzzles.wording import describe
from testkit.play import case_of
from testkit.puzzle_checker import key_is_right


@pytest.mark.parametrize("level", range(1, 11))
def test_puzzles_have_their_levels_size_and_a_right_key(version1, level):
    case = case_of(version1, level, index=level)
    puzzle = Puzzle.from_json(case.world["puzzle"])
    assert len(puzzle.entities) == 10 + 5 * level
    assert 4 <= len(puzzle.properties) <= 8 and 20 <= len(puzzle.constraints) <= 300
    assert level > 6 or key_is_right(describe(puzzle), case.key)


@pytest.mark.parametrize("level", [6, 10])
def test_hard_conflicts_name_six_entities(find, version1, level):
    case = find(level, family=version1, solvable=False)
    rules = case.world["puzzle"]["constraints"]
    assert len({entity for number in case.key["core"] for entity in rules[number - 1][1]}) >= 6


def test_the_default_twenty_are_twelve_solvable_on_one_prompt(version1):
    cases = [case_of(version1, 1, index) for index in range(version1.design.trials)]
    assert sum(case.key["solvable"] for case in cases) == 12
    assert {case.brief.prompt.splitlines()[0] for case in cases} == {"Explore the following system."}
    assert version1.describe_limits(900, 1000) == ""
