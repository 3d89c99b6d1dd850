from random import Random

from ogive.families.codebase.planted.guest.mutations import OMISSIONS, SWAPS
from ogive.families.codebase.planted.levels import LEVELS, TOP, top_with
from ogive.families.codebase.planted.planting import bugs_per_symptom, choose, mean_distance, shares
from ogive.families.codebase.planted.pool import Bug

MANY_TESTS = [f"t.py::test_{number}" for number in range(1200)]
TESTS = MANY_TESTS[:200]


def pool(size, tests=TESTS):
    random = Random(0)
    for line in range(size):
        running = random.sample(range(len(tests) - 50), 6)
        caught_by = [tests[test] for test in running[: random.randint(2, 6)]]
        mask = hex(sum(1 << test for test in running))
        yield Bug(
            "code.py", f"f{line // 2}", line, "", random.choice(SWAPS + OMISSIONS), caught_by, line % 20, mask
        )


BUGS = list(pool(2000))


def test_every_bug_has_a_shown_symptom_and_a_withheld_one():
    for number in range(1, top_with(3) + 1):
        level = LEVELS[number]
        tests = TESTS if level.per_symptom else MANY_TESTS
        planting = choose(list(pool(2000, tests)), tests, level, f"seed {number}", avoided=TESTS[:5])
        shown = {*planting.symptoms, *planting.passing}
        assert len({bug.line for bug in planting.bugs}) == len(planting.bugs) == level.bugs
        assert len({bug.function for bug in planting.bugs}) == level.bugs
        assert shown.isdisjoint([*planting.withheld, *TESTS[:5]]) and planting.passing
        for bug in planting.bugs:
            assert bug.kind in level.kinds and level.nearest <= bug.distance <= level.farthest
            assert {*bug.caught_by} & {*planting.symptoms} and {*bug.caught_by} & {*planting.withheld}
            assert not any(int(bug.run_by, 16) >> tests.index(test) & 1 for test in planting.passing)


def test_higher_levels_have_farther_symptoms_with_more_bugs_behind_each():
    low, middle, high = ([choose(BUGS, TESTS, LEVELS[level], "seed")] for level in (2, 7, 12))
    assert mean_distance(low) < mean_distance(middle) < mean_distance(high)
    assert bugs_per_symptom(low) < bugs_per_symptom(middle) < bugs_per_symptom(high)


def test_two_cases_of_several_packs_share_about_as_few_bugs_as_chance_allows():
    one, other = ({bug.line for bug in choose(BUGS, TESTS, LEVELS[13], seed).bugs} for seed in "ab")
    assert len(one & other) < 0.2 * LEVELS[13].bugs


def test_packs_share_a_levels_bugs_by_their_size():
    parts = shares([BUGS[:200], BUGS[:700], BUGS], LEVELS[TOP])
    assert sum(part.bugs for part in parts) == LEVELS[TOP].bugs
    assert [round(part.bugs / parts[0].bugs) for part in parts[::2]] == [1, 10]
    assert shares([BUGS], LEVELS[5]) == [LEVELS[5]]


def test_the_seed_decides_the_bugs_and_a_small_pool_gives_none():
    first, again, other = (choose(BUGS, TESTS, LEVELS[5], seed) for seed in "aab")
    assert first == again != other
    assert choose(BUGS[:14], TESTS, LEVELS[5], "a") is None


def test_at_high_levels_bugs_share_a_symptom_only_once_the_tests_run_out():
    for seed in "abc":
        planting = choose(BUGS, TESTS, LEVELS[TOP]._replace(bugs=60), seed)
        assert len(planting.symptoms) == len(planting.bugs) == 60
    crowded = choose(BUGS, TESTS, LEVELS[13], "a")
    assert len(crowded.symptoms) < len(crowded.bugs) == LEVELS[13].bugs
