import re

from testkit.server import Answer, Server
from testkit.simulated import answer, level_of, measure, observer, solving


def test_a_sound_run_has_no_flag(tmp_path):
    with Server(observer(3.4)) as server:
        (row,) = measure(server, tmp_path, concurrency=1, seed="sound").rows
    assert (row["trials"], row["flags"], row["max_tokens"]) == (60, [], 32_000)
    assert row["threshold"]["low"] < 3.4 < row["threshold"]["high"]


def test_a_collapse_that_is_a_token_cap_is_flagged_with_a_cap_to_try(tmp_path):
    def script(asked):
        # Cut off even though the right answer is in it.
        return Answer(answer(asked.prompt), finish="length" if level_of(asked.prompt) > 3.5 else "stop")

    with Server(script) as server:
        card = measure(server, tmp_path, trials=30, schedule="sweep", max_tokens=500)
    (row,) = card.rows
    assert row["outcomes"]["truncated"] == 18
    assert 3.2 < row["threshold"]["value"] < 3.6
    assert row["flags"] == ["budget-limited"]
    assert "--max-tokens 2000" in row["notes"][0]
    assert row["untruncated"]["beyond"] == "above"
    assert "breaks above 5.6" in repr(card)


def test_one_truncation_among_many_is_not_material(tmp_path):
    model = observer(3.8, 0.3)
    with Server(lambda asked: Answer(finish="length") if asked.number == 45 else model(asked)) as server:
        (row,) = measure(server, tmp_path, trials=100, schedule="sweep", concurrency=1).rows
    assert (row["outcomes"]["truncated"], row["flags"]) == (1, [])


def test_at_best_is_left_out_where_it_is_below_the_estimate(tmp_path):
    def script(asked):
        a, b = map(int, re.findall(r"\d+", asked.prompt))
        if a > 10**40:
            return Answer(finish="length")
        return Answer(str(a * b if a < 10 or (a < 100 and a % 4 == 0) else a * b + 1))

    levels = [1] * 18 + [2] * 37 + [3, 3, 8, 8, 51]
    with Server(script) as server:
        card = measure(server, tmp_path, "digits", levels=levels, trials=60, seed="flat")
    (row,) = card.rows
    assert row["untruncated"]["value"] < row["threshold"]["value"]
    assert "at best" not in repr(card)


def test_a_player_that_never_breaks_gets_a_side_and_a_hint(tmp_path):
    with Server(solving) as server:
        (row,) = measure(server, tmp_path, trials=20).rows
    assert (row["threshold"]["value"], row["threshold"]["beyond"]) == (None, "above")
    assert "sat-size" in row["notes"][0]


def test_a_model_that_changes_part_way_is_flagged(tmp_path):
    early, late = observer(4.8), observer(2.8)

    def script(asked):
        return Answer(early(asked), model="a") if asked.number < 50 else Answer(late(asked), model="b")

    with Server(script) as server:
        (row,) = measure(server, tmp_path, trials=100, schedule="sweep").rows
    assert {"drift", "model-changed"} <= set(row["flags"])
