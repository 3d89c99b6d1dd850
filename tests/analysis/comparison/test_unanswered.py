import json

import pytest

from ogive.core.transcripts import Outcome
from testkit.studies import Simulated, write_study
from tests.analysis.importers.test_logs import STAMP
from tests.analysis.running import json_of, long_table, saved, text_of

SCORES = {"a": [1] * 20, "b": [0] * 12 + [1] * 8}
SAID = "cut off or could not be parsed account for 9 of the 12 items that b fails"


def verdict(*arguments):
    return json_of("compare", *arguments)["verdict"]


@pytest.mark.parametrize(
    ("column", "yes", "no"),
    [
        ("no_answer", 1, 0),
        ("Truncated", "TRUE", ""),
        ("parsed", "no", "yes"),
        ("finish_reason", "length", "stop"),
        ("extracted_answer", "", "none"),
    ],
)
def test_a_table_can_say_that_a_reply_had_no_answer(column, yes, no, tmp_path):
    def table(count):
        cells = {column: lambda player, item: yes if player == "b" and item < count else no}
        return long_table(tmp_path / "t.csv", SCORES, **cells)

    assert SAID in verdict(table(9))
    assert "parsed" not in verdict(table(6))


def test_a_cut_reply_that_passed_is_no_loss(tmp_path):
    assert "parsed" not in verdict(
        long_table(tmp_path / "t.csv", SCORES, truncated=lambda _, n: int(n >= 12))
    )


def test_the_items_that_make_the_gap_count_even_among_many_failures(tmp_path):
    scores = {"a": [1] * 10 + [0] * 30, "b": [0] * 40}
    path = long_table(tmp_path / "t.csv", scores, no_answer=lambda player, n: int(player == "b" and n < 8))
    result = json_of("compare", path)
    assert "8 of the 10 items that b loses to a" in result["verdict"]
    assert (result["pairs"][0]["unanswered_wins"], result["players"][1]["unanswered"]) == (8, 8)


def test_check_says_it_too(tmp_path):
    old, new = (
        long_table(tmp_path / f"{p}.csv", {p: SCORES[p]}, no_answer=lambda _, n: int(n < 9)) for p in "ab"
    )
    assert "9 of the 12 items that new fails" in text_of("check", old, new, status=1)


@pytest.mark.parametrize("outcome", [Outcome.TRUNCATED, Outcome.UNREADABLE])
def test_in_a_study(outcome, tmp_path):
    outcomes = [outcome] * 9 + [Outcome.WRONG] * 3 + [Outcome.PASS] * 8
    players = [Simulated("a", lambda *_: Outcome.PASS, 20), Simulated("b", lambda _, n, __: outcomes[n], 20)]
    assert SAID in verdict(write_study(tmp_path / "s", players))


@pytest.mark.parametrize(
    ("sample", "score"),
    [
        ({"output": {"choices": [{"stop_reason": "max_tokens"}]}}, {}),
        ({"limit": {"type": "token"}}, {}),
        ({}, {"value": "N"}),
        ({}, {"reason": "invalid_response_format"}),
        ({}, {"explanation": "Scoring pattern not matched in output: 4"}),
    ],
)
def test_in_an_inspect_log(sample, score, tmp_path):
    for model, values in SCORES.items():
        samples = [
            {"id": n, "metadata": {"no_answer": True}, "scores": {"match": {"value": "IC"[value]}}}
            for n, value in enumerate(values)
        ]
        for each in samples[: 9 if model == "b" else 0]:
            each |= sample
            each["scores"]["match"] |= score
        header = {"status": "success", "eval": {"task": "quiz", "model": model, "created": STAMP}}
        saved(tmp_path / f"{STAMP}_quiz_{model}.json", json.dumps({**header, "samples": samples}))
    assert SAID in verdict(tmp_path)


def test_in_an_lm_eval_log_it_depends_on_the_filter(tmp_path):
    for model, values in SCORES.items():
        samples = (
            {"doc_id": n, "filter": name, "exact_match": value}
            | {"filtered_resps": ["[invalid]" if name == "strict" and not value and n < 9 else "4"]}
            for name in ("strict", "loose")
            for n, value in enumerate(values)
        )
        saved(tmp_path / model / f"samples_quiz_{STAMP}.jsonl", "\n".join(map(json.dumps, samples)))
    assert SAID in verdict(tmp_path)
    assert "parsed" not in verdict(tmp_path, "--score", "exact_match,loose")
