from itertools import product
from random import Random

import pytest

from ogive.core.moves import Move
from ogive.families.oracle.functions import Candidates, Menu
from ogive.families.oracle.wording import read_predictions, read_prompt, read_queries, write_answer
from tests.support.play import case_of, play, play_baseline, prepared

ORACLE = prepared("oracle")


def replies(*texts):
    for text in texts:
        yield Move(text)


def test_candidates_agree_with_brute_force():
    random = Random(0)
    for _ in range(3):
        menu = Menu.draw(random)
        steps = list(menu.steps().values())
        fitting = [[second[v] for v in first] for first, second in product(steps, repeat=2)]
        truth, candidates = random.choice(fitting), Candidates(menu, 2)
        for x in random.sample(range(100), 4):
            candidates.observe(x, truth[x])
            fitting = [table for table in fitting if table[x] == truth[x]]
            assert len(candidates) == len(fitting)
            agreed = {x: truth[x] for x in range(100) if all(table[x] == truth[x] for table in fitting)}
            assert candidates.settled(range(100)) == agreed


def test_steps_do_what_the_prompt_says():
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


@pytest.mark.parametrize("depth", [1, 2, 3, 4, 5])
def test_a_search_from_the_prompt_settles_every_case_and_baselines_stop_at_their_depth(depth):
    case = case_of(ORACLE, depth)
    menu, stated, _ = read_prompt(case.brief.prompt)
    assert (stated, menu.compose(case.key["steps"])) == (depth, case.world["values"])
    _, verdict = play(ORACLE, case, ORACLE.controls(case)[1].script())
    assert (verdict.outcome, verdict.measures["settled"]) == ("pass", 1)
    assert verdict.measures["queries"] == case.key["queries_needed"] <= 15
    passed = [play_baseline(ORACLE, case, name)[1].outcome == "pass" for name in ("weak", "medium", "strong")]
    assert passed == [depth <= 1, depth <= 2, depth <= 4]


def test_asking_one_thing_again_is_uninformative_and_the_score_is_a_share():
    case = case_of(ORACLE, 3)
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


def test_only_fifteen_queries_are_answered():
    case = case_of(ORACLE, 1)
    allowed = [x for x in range(100) if x not in case.world["held_out"]]
    transcript, verdict = play(ORACLE, case, replies(*[f"QUERY: {', '.join(map(str, allowed))}"] * 5))
    assert sum(turn.observation.text.count("f(") for turn in transcript.turns) == 15
    assert (verdict.outcome, len(transcript.turns)) == ("exhausted", 3)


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
