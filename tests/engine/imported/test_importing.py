"""Replies that were made elsewhere become a study, once, and only for the cases that were sampled."""

import json
from random import Random

import pytest

import ogive
from testkit import ROOT
from tests.analysis.running import json_of, refusal, saved, text_of


def sampled(*flags):
    return [json.loads(line) for line in text_of("sample", *flags).splitlines()]


def lines(path, records):
    return saved(path, "".join(json.dumps(record) + "\n" for record in records))


KEYED = sampled("arithmetic", "--level", 3, "--seed", "s", "-n", 12, "--key")
CASES = [{name: value for name, value in case.items() if name not in ("key", "tags")} for case in KEYED]
RIGHT = {case["id"]: f"ANSWER: {case['key']['answer']}" for case in KEYED}
REPLIES = [{"id": case, "reply": reply} for case, reply in RIGHT.items()]


@pytest.fixture
def command(tmp_path):
    def arguments(replies, *flags, cases=CASES, seed=("--seed", "s")):
        files = lines(tmp_path / "cases.jsonl", cases), lines(tmp_path / "replies.jsonl", replies)
        return ["import", *files, "--player", "m", "--out", tmp_path / "out", *seed, *flags]

    return arguments


def counts(result):
    return {name: count for name, count in result.items() if count and name != "study"}


def openai(body, status=200):
    return {"id": "batch_req_1", "response": {"status_code": status, "body": body}, "error": None}


def chat(text, finish):
    usage = {"prompt_tokens": 100, "completion_tokens": 20}
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": finish}
    return openai({"model": "m", "choices": [choice], "usage": usage})


def responses(text, **status):
    output = [{"type": "message", "content": [{"type": "output_text", "text": text}]}]
    usage = {"input_tokens": 100, "output_tokens": 20}
    return openai({"model": "m", "output": output, "usage": usage, "error": None, **status})


def anthropic(text, stop):
    usage = {"input_tokens": 40, "cache_read_input_tokens": 60, "output_tokens": 20}
    message = {"model": "m", "content": [{"type": "text", "text": text}], "stop_reason": stop, "usage": usage}
    return {"result": {"type": "succeeded", "message": message}}


OVERLOADED = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
USAGE = {"prompt_tokens": 100, "completion_tokens": 20}
# Each line holds the right answer where it holds any, so only its ending can fail it.
FORMS = {
    "openai": [
        ("pass", lambda text: chat(text, "stop")),
        ("truncated", lambda text: chat(text, "length")),
        ("refused", lambda text: chat(text, "content_filter")),
        ("fault", lambda text: chat(text, None)),
        ("pass", lambda text: responses(text, status="completed")),
        (
            "truncated",
            lambda text: responses(
                text, status="incomplete", incomplete_details={"reason": "max_output_tokens"}
            ),
        ),
        ("pass", lambda text: openai({"choices": [{"text": text, "finish_reason": "stop"}], "usage": USAGE})),
        ("fault", lambda _: openai({"error": {"message": "Bad request"}}, 400)),
        ("fault", lambda _: {"response": None, "error": {"code": "batch_expired", "message": "Too late."}}),
    ],
    "anthropic": [
        ("pass", lambda text: anthropic(text, "end_turn")),
        ("truncated", lambda text: anthropic(text, "max_tokens")),
        ("refused", lambda text: anthropic(text, "refusal")),
        ("fault", lambda _: {"result": {"type": "errored", "error": OVERLOADED}}),
        ("fault", lambda _: {"result": {"type": "expired"}}),
        ("fault", lambda _: {"result": {"type": "canceled"}}),
    ],
    "plain": [
        ("pass", lambda text: {"reply": text, "input_tokens": 100.0, "output_tokens": 20, "error": None}),
        ("wrong", lambda text: {"reply": f"{text}1", "usage": USAGE, "error": float("nan")}),
        ("unreadable", lambda _: {"reply": "", "usage": {"input_tokens": 100, "output_tokens": 20}}),
        ("truncated", lambda text: {"reply": text, "finish_reason": "length", "usage": USAGE}),
        ("truncated", lambda _: {"reply": None, "stop_reason": "max_tokens", "usage": USAGE}),
        ("truncated", lambda text: {"reply": text, "truncated": True, "usage": USAGE}),
        ("unreadable", lambda _: {"reply": "", "finish_reason": "stop", "usage": USAGE}),
        ("fault", lambda _: {"reply": None}),
        ("fault", lambda _: {"reply": "", "status": "failed", "output_tokens": 0}),
        ("fault", lambda _: {"reply": "", "error": "Timed out"}),
        ("fault", lambda text: {"reply": text, "finish_reason": "error"}),
    ],
}


@pytest.mark.parametrize("form", FORMS)
def test_each_ending_gets_its_outcome_in_any_order(command, tmp_path, form):
    pairs = list(zip(RIGHT, FORMS[form], strict=False))
    field = "id" if form == "plain" else "custom_id"
    replies = [{**line(RIGHT[case]), field: case} for case, (_, line) in pairs]
    json_of(*command(replies[::-1], "--price", "1,10", cases=Random(1).sample(CASES, len(CASES))))
    card = ogive.load(tmp_path / "out")
    expected = dict.fromkeys(RIGHT, "fault") | {case: outcome for case, (outcome, _) in pairs}
    assert {trial["case"]: trial["outcome"] for trial in card.trials} == expected
    scored = [trial for trial in card.trials if trial["score"] is not None]
    assert {(t["input_tokens"], t["output_tokens"], t["cost_usd"], t["seconds"]) for t in scored} == {
        (100, 20, 0.0003, None)
    }
    assert "server-anomaly" not in card.rows[0]["flags"]


def test_importing_again_fills_gaps_and_doubles_nothing(command, tmp_path):
    first = [*REPLIES[:8], {"id": CASES[8]["id"], "error": "Overloaded"}]
    assert counts(json_of(*command(first))) == {"scored": 8, "faults": 1, "missing": 3}
    assert counts(json_of(*command(first))) == {"already": 12}
    text_of("invalidate", tmp_path / "out", 2, "--why", "It was pasted by hand.")
    again = [{**REPLIES[0], "reply": "ANSWER: 0"}, *REPLIES[1:], first[-1]]
    assert counts(json_of(*command(again, seed=()))) == {"scored": 4, "already": 7, "conflicting": 1}
    outcomes = ogive.load(tmp_path / "out").rows[0]["outcomes"]
    assert counts(outcomes) == {"pass": 11, "fault": 1, "invalid": 4}
    assert "another --max-tokens" in refusal(*command(REPLIES, "--max-tokens", 5))


def test_the_study_pairs_with_a_run_and_says_where_its_replies_came_from(command, tmp_path):
    out = tmp_path / "out"
    json_of(*command(REPLIES, "--system", "Be brief.", "--template", "Q: {prompt}"))
    card = ogive.run("baseline/weak", "arithmetic", out=out, levels=[3], trials=12)
    assert json_of("compare", out)["pairs"][0]["n"] == 12
    assert json_of("regrade", out) == {"graded": 24, "changed": [], "skipped": []}
    assert (card.rows[0]["kind"], card.rows[0]["cost_usd"]) == ("imported", None)
    card.save(tmp_path / "public.html", public=True)
    for shown in (repr(card), (out / "card.html").read_text(), (tmp_path / "public.html").read_text()):
        assert "made elsewhere" in shown
        assert "run imported/" not in shown
    texts = [message["content"] for message in card.transcripts()[0]["messages"]]
    assert texts == ["Be brief.", f"Q: {CASES[0]['prompt']}", REPLIES[0]["reply"]]
    assert "ogive import" in refusal("run", "imported/m", "-f", "arithmetic", "--out", out)


def test_a_seed_that_sample_drew_is_not_lost(command, capsys, tmp_path):
    keyed, plain = sampled("digits", "--key"), sampled("digits")
    told = capsys.readouterr().err.split()[-2:]
    replies = [{"id": case["id"], "reply": "No."} for case in (*keyed, *plain)]
    assert "seed" not in plain[0]
    assert counts(json_of(*command(replies, cases=keyed + plain, seed=told))) == {"scored": 2}
    duel = ("--against", tmp_path / "out", "--until-decided", "--out", tmp_path / "duel")
    assert "not all sampled with the seed" in refusal("run", "baseline/weak", "-f", "digits", *duel)


def test_cases_of_the_first_release_are_read(command):
    cases = sampled("arithmetic@1", "--level", 3, "--seed", "s", "-n", 3)
    old = [{name: case[name] for name in ("id", "family", "level", "prompt")} for case in cases]
    assert json_of(*command([{"id": case["id"], "reply": "No."} for case in old], cases=old))["scored"] == 3


@pytest.mark.parametrize("file", ["questions.jsonl", "sorting.py"])
def test_a_family_in_a_file_needs_naming(command, file):
    family = ROOT / "examples" / file
    cases = sampled(family, "-n", 3, "--key") + sampled(family, "-n", 1, "--seed", "s")
    replies = [{"id": case["id"], "reply": "ANSWER: 1"} for case in cases]
    assert "give -f" in refusal(*command(replies, cases=cases))
    assert json_of(*command(replies, "-f", family, cases=cases))["scored"] >= 3
    distinct = len({case["id"] for case in cases})  # The two samples may draw the same question.
    assert counts(json_of(*command(replies, "-f", family, cases=cases))) == {"already": distinct}


@pytest.mark.parametrize(
    ("replies", "changes", "message"),
    [
        (REPLIES, {"seed": ("--seed", "other")}, "with this seed, arithmetic has no case"),
        (REPLIES, {"seed": ()}, "do not hold their seed"),
        (REPLIES, {"seed": ("--seed", "s", "-f", "digits")}, "-f gives digits"),
        (REPLIES, {"cases": [*CASES[:-1], {**CASES[-1], "prompt": "Easier."}]}, "line 12: the prompt is not"),
        (REPLIES, {"cases": [{**case, "level": 4} for case in CASES]}, "has no case"),
        (REPLIES, {"cases": [{**case, "family": "oracle"} for case in CASES]}, "takes several turns"),
        (REPLIES, {"cases": REPLIES}, "is not a sampled case"),
        (CASES, {}, "line 1 is not a reply"),
        ([{"id": CASES[0]["id"], "output": "7", "error": None}], {}, "line 1 is not a reply"),
        ([{"custom_id": CASES[0]["id"], "output": "7", "error": None}], {}, "line 1 is not a reply"),
        ([], {}, "is empty"),
        ([*REPLIES, {"id": "request-1", "reply": "7"}], {}, "line 13: 'request-1' is not the id of a case"),
        ([*REPLIES, {**REPLIES[0], "reply": "7"}], {}, "give different replies"),
        ([{**REPLIES[0], "reply": ["7"]}], {}, "line 1: the reply is a list"),
        ([{**REPLIES[0], "finish_reason": "bored"}], {}, "Unknown stop 'bored'"),
        ([{"custom_id": CASES[0]["id"], "result": 5}], {}, "in a form that ogive knows"),
    ],
)
def test_a_mismatch_is_refused_and_stores_nothing(command, tmp_path, replies, changes, message):
    assert message in refusal(*command(replies, **changes))
    assert not (tmp_path / "out").exists()
