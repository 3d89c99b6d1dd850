import re
from itertools import pairwise, product
from random import Random

import pytest

from ogive.core.json_encoding import fingerprint
from ogive.core.moves import Move
from ogive.families.oracle.candidate_chains import CandidateChains
from ogive.families.oracle.messages import (
    read_budget,
    read_predictions,
    read_queries,
    read_results,
    write_answer,
)
from ogive.families.oracle.prompt import read_menu
from ogive.families.oracle.steps import STEPS_BY_TEXT, draw_chain, draw_menu
from ogive.families.oracle.version1 import Menu
from testkit.play import case_of, play, play_baseline, prepared

ORACLE = prepared("oracle")
VERSION_1 = prepared("oracle@1")
STRENGTHS = ("weak", "medium", "strong")

# Each step as a reader of the prompt would carry it out, written apart from the family's own tables.
READINGS = {
    r"add (\d+)": lambda v, k: v + k,
    r"if v is even, add (\d+)": lambda v, k: v if v % 2 else v + k,
    r"multiply by (\d+)": lambda v, k: v * k,
    r"replace v by v / 2 if v is even, or by \(v \+ (\d+)\) / 2 if v is odd": lambda v, k: (
        (v + v % 2 * k) // 2
    ),
    r"swap the tens digit and the ones digit .*": lambda v: int(f"{v:02}"[::-1]),
    r"if v is at most (\d+), replace v by (\d+) - v": lambda v, cut, k: v if v > cut else k - v,
    r"if v is at least (\d+), replace v by (\d+) - v": lambda v, cut, k: v if v < cut else k - v,
    r"replace the ones digit by the last digit of the sum of both digits .*": lambda v: with_ones(
        v, sum(divmod(v, 10))
    ),
    r"replace the ones digit d by (\d) - d .*": lambda v, k: with_ones(v, k - v % 10),
}


def with_ones(v, number):
    return int(f"{v:02}"[0] + str(number)[-1])


def table_of(text):
    for pattern, rule in READINGS.items():
        match = re.fullmatch(pattern, text)
        if match:
            return [rule(v, *map(int, match.groups())) % 100 for v in range(100)]
    raise AssertionError(f"No reading of {text!r}")


def every_chain(steps, depth):
    tables = [list(range(100))]
    for _ in range(depth):
        tables = [[step[v] for v in table] for table, step in product(tables, steps)]
    return tables


def agreed(tables, inputs):
    return {x: tables[0][x] for x in inputs if len({table[x] for table in tables}) == 1}


def replies(*texts):
    for text in texts:
        yield Move(text)


def full_search(family, case):
    return next(c for c in family.controls(case) if c.name.startswith("a full search")).script()


def test_every_step_is_one_to_one_and_does_what_its_text_and_examples_say():
    for text, step in STEPS_BY_TEXT.items():
        assert list(step.values) == table_of(text)
        assert sorted(step.values) == list(range(100))
        for before, after in re.findall(r"(\d+) becomes (\d+)", text):
            assert step.values[int(before)] == int(after)


@pytest.mark.parametrize("depth", range(1, 13))
def test_neighbouring_steps_differ_in_kind_and_half_of_the_steps_mix(depth):
    random = Random(depth)
    for _ in range(30):
        chain = draw_chain(random, draw_menu(random), depth)
        mixing = sum(bool(re.match("multiply|swap|replace v by v / 2", step.text)) for step in chain)
        assert len(chain) == depth
        assert abs(mixing - depth / 2) <= 0.5
        assert all(first.kind is not second.kind for first, second in pairwise(chain))


@pytest.mark.parametrize(("depth", "seed"), list(product(range(5), range(3))))
def test_chains_agree_with_brute_force(depth, seed):
    random = Random(seed)
    menu = draw_menu(random)
    fitting = every_chain([table_of(step.text) for step in menu], depth)
    truth, chains = random.choice(fitting), CandidateChains(menu, depth)
    for x in [0, 0, *random.sample(range(100), 4)]:
        chains.observe(x, truth[x])
        fitting = [table for table in fitting if table[x] == truth[x]]
        assert chains.count == len(fitting)
        assert chains.settled(range(100)) == agreed(fitting, range(100))
    chains.observe(0, (truth[0] + 1) % 100)
    chains.observe(1, truth[1])
    assert (chains.count, chains.settled(range(100))) == (0, {})


@pytest.mark.parametrize("depth", [1, 2, 3, 4])
def test_brute_force_finds_no_shorter_chain_and_confirms_the_queries_needed(depth):
    for index in range(6):
        case = case_of(ORACLE, depth, index)
        steps = [table_of(text) for text in re.findall(r"^[A-J]: (.+)$", case.brief.prompt, re.MULTILINE)]
        predictions = dict(zip(case.world["held_out"], case.key["predictions"], strict=True))
        assert len(steps) == 10
        for shorter in range(depth):
            assert all(agreed([table], predictions) != predictions for table in every_chain(steps, shorter))

        transcript, _ = play(ORACLE, case, full_search(ORACLE, case))
        results = read_results("\n".join(turn.observation.text for turn in transcript.turns))
        fitting, settled = every_chain(steps, depth), []
        for x, y in results:
            fitting = [table for table in fitting if table[x] == y]
            settled.append(agreed(fitting, predictions) == predictions)
        assert settled == [False] * (case.key["queries_needed"] - 1) + [True]


@pytest.mark.parametrize("depth", [1, 2, 3, 5, 6, 8, 9, 12])
def test_a_search_from_the_prompt_settles_a_case_with_four_queries_to_spare(depth):
    case = case_of(ORACLE, depth)
    values = list(range(100))
    for step in map(table_of, case.key["steps"]):
        values = [step[v] for v in values]
    assert (len(case.key["steps"]), values) == (depth, case.world["values"])
    assert set(case.key["steps"]) <= {step.text for step in read_menu(case.brief.prompt)}
    _, verdict = play(ORACLE, case, full_search(ORACLE, case))
    assert (verdict.outcome, verdict.measures["settled"]) == ("pass", 1)
    assert verdict.measures["queries"] == case.key["queries_needed"]
    assert f"You have {case.key['queries_needed'] + 4} queries" in case.brief.prompt


@pytest.mark.parametrize("depth", [1, 2, 3, 5, 6, 8, 9])
def test_baselines_stop_at_their_depth(depth):
    case = case_of(ORACLE, depth)
    passed = [play_baseline(ORACLE, case, strength)[1].outcome == "pass" for strength in STRENGTHS]
    assert passed == [depth <= 2, depth <= 5, depth <= 8]


@pytest.mark.parametrize("depth", [1, 2, 7])
def test_controls_end_as_expected(depth):
    case = case_of(ORACLE, depth)
    for control in ORACLE.controls(case):
        assert play(ORACLE, case, control.script())[1].outcome is control.expected, control.name


def test_asking_one_thing_again_is_uninformative_and_the_score_is_a_share():
    case = case_of(ORACLE, 4)
    held_out = case.world["held_out"]
    x = next(x for x in range(100) if x not in held_out)
    seven = dict(zip(held_out[:7], case.key["predictions"], strict=False))
    _, verdict = play(ORACLE, case, replies(f"QUERY: {x}\n" * 4, write_answer(seven)))
    assert (verdict.outcome, verdict.score) == ("wrong", 0.7)
    assert (verdict.measures["useful_queries"], verdict.measures["settled"]) == (0.25, 0)


def test_a_draft_or_an_answer_with_a_gap_does_not_end_the_episode():
    case = case_of(ORACLE, 1)
    right = dict(zip(case.world["held_out"], case.key["predictions"], strict=True))
    query = f"QUERY: {next(x for x in range(100) if x not in right)}"
    draft = f"{write_answer(dict.fromkeys(right, 0))}\nTo be sure:\n{query}"
    final = f"{query}\nThat settled it.\n{write_answer(right)}"
    transcript, verdict = play(ORACLE, case, replies(draft, write_answer(right) + " or 0", final))
    assert f"read for f({max(right)})." in transcript.turns[1].observation.text
    assert (verdict.outcome, verdict.measures["queries"]) == ("pass", 1)
    assert play(ORACLE, case, replies(draft))[1].outcome == "unreadable"


@pytest.mark.parametrize(("family", "budget"), [(ORACLE, 5), (VERSION_1, 15)])
def test_only_the_stated_number_of_queries_is_answered(family, budget):
    case = case_of(family, 1)
    allowed = [x for x in range(100) if x not in case.world["held_out"]]
    transcript, verdict = play(family, case, replies(*[f"QUERY: {', '.join(map(str, allowed))}"] * 5))
    assert read_budget(case.brief.prompt) == budget
    assert sum(turn.observation.text.count("f(") for turn in transcript.turns) == budget
    assert (verdict.outcome, len(transcript.turns)) == ("exhausted", 3)


def test_version_1_steps_do_what_the_prompt_says():
    menu = Menu((4,), (7,), (9,), (50,), (6,), (1, 2, 3), (10, 20, 30))
    at_67 = {name: table[67] for name, table in menu.steps().items()}
    expected = {
        "99 - v": 32,
        "halve": 33,
        "add 4": 71,
        "multiply by 7": 69,
        "if even add 9": 67,
        "if odd add 9": 76,
    }
    expected |= {"if below 50 add 6": 67, "if at least 50 add 6": 73}
    expected |= {"add [3, 1, 2][v mod 3]": 68, "add [10, 30, 20][v div 34]": 97}
    assert expected.items() <= at_67.items()


@pytest.mark.parametrize(
    ("depth", "released"),
    [
        (1, "f45a789a6acdd769"),
        (2, "8cbd9574a337b34d"),
        (3, "d011a6fe92f3e1c8"),
        (4, "ba1b65eca812ce41"),
        (5, "a76733ad5a7a9190"),
    ],
)
def test_version_1_gives_the_released_cases_observations_and_verdicts(depth, released):
    case = case_of(VERSION_1, depth)
    plays = [play(VERSION_1, case, full_search(VERSION_1, case))]
    plays += [play_baseline(VERSION_1, case, strength) for strength in STRENGTHS]
    seen = [([turn.observation.text for turn in transcript.turns], verdict) for transcript, verdict in plays]
    assert [verdict.outcome == "pass" for _, verdict in plays] == [True, depth <= 1, depth <= 2, depth <= 4]
    assert fingerprint([case, seen]) == released


@pytest.mark.parametrize(
    ("reply", "read"),
    [
        ("**QUERY:** 5\n- query: `f(17)`\n2. QUERY: 1, 2", [5, 17, 1, 2]),
        ("<think>QUERY: 5</think>I might QUERY: 6 later.\nQUERY: <input>", []),
        ("### Query 3\nQUERY: 8", [8]),
        ("query 20 22", [20, 22]),
        ("QUERY: 5 (to test parity)\nQUERY: 6  # and 7 next\nQUERY: 8 - even", [5, 6, 8]),
        ("Let me start. QUERY: 5, QUERY: <6> QUERY: [7, 8]\nQUERY:\n9 and 10", [5, 6, 7, 8, 9, 10]),
        ("QUERY: 15 → 17\nQUERY: f(6) = 2\nQUERY: 1-5\nQUERY: 2.5\nMy last query: 4", []),
    ],
)
def test_reading_queries(reply, read):
    assert read_queries(reply) == read


@pytest.mark.parametrize(
    ("reply", "read"),
    [
        ("**ANSWER:** f(3) = **4**, f(17)=$50$", {3: 4, 17: 50}),
        ("ANSWER:\n- 3: 4\n- 17 → 50\n\nAlthough f(3)=9 was close.", {3: 4, 17: 50}),
        ("ANSWER: 4, 50", {3: 4, 17: 50}),
        ("ANSWER: f(3)=1 f(17)=1\nNo:\nANSWER: f(3)=4 f(17)=50", {3: 4, 17: 50}),
        ("ANSWER: f(3)=4 or 5 f(17)=50", {17: 50}),
        ("ANSWER: f(3)=4.5 f(117)=50", {}),
        ("ANSWER: f(3)=<value> f(17)=<value>", {}),
        ("So f(3)=4 and f(17)=50, perhaps.", {}),
        ("ANSWER: Here they are.\n\nf(3)=4\n\nf(17)=50", {3: 4, 17: 50}),
        ("ANSWER:\n| x | f(x) |\n|---|---|\n| 3 | 4 |\n| 17 | 50 |", {3: 4, 17: 50}),
        ('ANSWER: {"3": 4, "17": 50}', {3: 4, 17: 50}),
        ("ANSWER: f(3)=<4> / f(17)=49+1=50", {3: 4, 17: 50}),
        (r"ANSWER: \begin{aligned} f(3)&=4\\ f(17)&=50\end{aligned}", {3: 4, 17: 50}),
        ("ANSWER:\n4\n50", {3: 4, 17: 50}),
        ("ANSWER: f(3)=4 f(17)=50\nStep 3: 12 is added.", {3: 4, 17: 50}),
        ("ANSWER: f(3)=4 f(17)=50\nAlternatively, swap the steps: it is the same.", {3: 4, 17: 50}),
        ("ANSWER: f(3)=4 (or 5) f(17)=50, maybe 51", {}),
        ("ANSWER: f(3)=4|5 f(17)=50*2", {}),
        ("ANSWER: f(3)=4 f(17)=50\nOr f(3)=5", {}),
        ("ANSWER: 4 50\nor 5 51", {}),
        ("ANSWER: f(3)=4 f(17)=50\nWait, that is wrong.", {}),
    ],
)
def test_reading_predictions(reply, read):
    assert read_predictions(reply, [3, 17]) == read
