"""The real Inspect against a scripted server. test_inspect.py runs these in a network namespace."""

import json
import math
import socket
import subprocess
import sys
import time
from pathlib import Path
from random import Random

import inspect_ai
import pytest
from inspect_ai.log import read_eval_log
from pytest import approx

import ogive
from ogive.adapters.inspect.scoring import verdict
from ogive.core.cases import Brief
from ogive.core.family import Strength
from ogive.core.moves import Observation, ToolCall
from ogive.families.constraints.actions import TOOLS
from ogive.families.registry import load_family
from testkit.browser import chromium
from testkit.cli import environment, ogive_json
from testkit.dialects import SIGNATURE
from testkit.server import FAILURES, KEYS, Answer, Failure, Server, in_turn
from testkit.strict import Vllm

INSPECT = Path(sys.executable).with_name("inspect")
MODEL = "openai-api/local/scripted"
KEY = "sk-local-0123456789abcdef"
ODDITIES = [
    Answer("Let me see", finish="length"),
    Answer("No.", finish="refusal"),
    Answer("I wonder."),
    Answer(calls=(ToolCall("", "assign", '{"entity": '),)),
]


@pytest.fixture(autouse=True)
def surroundings(monkeypatch, tmp_path):
    own = {"LOCAL_API_KEY": KEY, "XDG_DATA_HOME": str(tmp_path), "INSPECT_DISPLAY": "none"}
    for name, value in (KEYS | own).items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)


def playing(family, odd=0.0):
    """A baseline behind the server. Its reply, odd or not, depends on the conversation alone."""

    def script(asked):
        random = Random(asked.prompt)
        if random.random() < odd and asked.turn == 0:
            return random.choice(ODDITIES[: 4 if asked.tools else 3])
        brief = Brief(asked.prompt, TOOLS if asked.tools else ())
        moves = load_family(family).baseline(Strength.MEDIUM, brief, random)
        move = next(moves)
        try:
            for _ in range(asked.turn):
                move = moves.send(Observation(tuple(asked.results[-1:])))
        except StopIteration:
            return "I am done."
        return Answer(move.text, move.calls)

    return script


def evaluate(server, task, arguments, **options):
    where = {"model": MODEL, "model_base_url": server.url, "ctl_server": False}
    return inspect_ai.eval(task, task_args=arguments, **where | options)


def metrics(log):
    return {name: each.value for name, each in log.results.scores[0].metrics.items()}


def estimates(value):
    """Every interval in a command's JSON."""
    if isinstance(value, dict) and "low" in value:
        return [(value.get("value"), value["low"], value["high"])]
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [each for part in parts for each in estimates(part)]


def verdicts(records):
    return {each["case"]: (each["level"], each["outcome"], each["score"], each["reason"]) for each in records}


@pytest.mark.parametrize(("family", "trials"), [("sat", 30), ("constraints", 24)])
def test_inspect_eval_gives_ogives_verdicts(family, trials):
    with Server(playing(family, odd=0.35)) as server:
        given = f"-T seed=7 -T trials={trials} -T concurrency=1 --model {MODEL} --model-base-url {server.url}"
        command = [INSPECT, "eval", f"ogive/{family}", *given.split(), "--ctl-server=false"]
        subprocess.run(command, env=environment(LOCAL_API_KEY=KEY), check=True)
        through_inspect, server.requests = server.requests, []
        settings = {"seed": "7", "trials": trials, "concurrency": 1, "base_url": server.url}
        card = ogive.run("compatible/scripted", family, out="study", **settings)
    (log,) = map(read_eval_log, Path("logs").iterdir())
    assert log.status == "success", log.error
    own = verdicts(card.trials)
    assert verdicts(sample.metadata for sample in log.samples) == own
    assert {s.id: s.scores["verdict"].value for s in log.samples} == {case: own[case][2] for case in own}
    assert len(own) == trials
    assert {"pass", "truncated", "refused"} <= {each[1] for each in own.values()}
    # The model is sent exactly what ogive sends it, and so no key.
    assert [(a.history, a.tools, a.cap) for a in through_inspect] == [
        (a.history, a.tools, a.cap) for a in server.requests
    ]
    headline = card.rows[0]["headline"]
    name = next(iter(metrics(log)))
    assert name == {"sat": "threshold", "constraints": "d_prime"}[family]
    ends = [metrics(log).get(f"{name}{end}") for end in ("", "_low", "_high")]
    assert ends == approx([headline[end] for end in ("value", "low", "high")])
    compared = [ogive_json("compare", source)["players"] for source in ("logs", "study")]
    assert estimates(compared[0]) == estimates(compared[1]) != []
    assert "accuracy" not in metrics(log)


def test_a_fault_is_an_error_and_its_case_is_played_again():
    play = playing("sat")
    with Server(lambda asked: FAILURES["rejected"] if asked.number == 1 else play(asked)) as server:
        (log,) = evaluate(server, "ogive/sat", {"trials": 4, "levels": [2, 3], "variables": 10})
    (fault,) = [sample for sample in log.samples if sample.error]
    assert not fault.scores
    assert [s.metadata["case"] for s in log.samples if s.scores].count(fault.id) == 1
    assert (log.status, log.results.completed_samples) == ("success", 4)
    assert fault.metadata["family"] == "sat:variables=10"


@pytest.mark.parametrize("failure", ["bad-key", "rejected"])
def test_an_outage_fails_the_task(failure):
    with Server(in_turn(FAILURES[failure])) as server:
        (log,) = evaluate(server, "ogive/sat", {})
    assert log.status == "error"
    assert FAILURES[failure].message in log.error.message
    assert len(server.requests) < 20
    assert not any(sample.scores for sample in log.samples)


def test_models_and_epochs_share_cases_and_a_threshold_off_the_dial_has_no_value():
    example = Path(__file__).parents[2] / "examples" / "sorting.py"
    with Server(in_turn("ANSWER: no")) as server:
        arguments = {"family": str(example), "trials": 6, "schedule": "sweep"}
        logs = evaluate(server, "ogive/family", arguments, model=[MODEL, f"{MODEL}-2"], epochs=2)
    assert [len(log.samples) for log in logs] == [12, 12]
    assert {sample.id for sample in logs[0].samples} == {sample.id for sample in logs[1].samples}
    assert math.isnan(metrics(logs[0])["threshold"])
    assert "threshold_below" in metrics(logs[0])


@pytest.mark.parametrize(("limit", "delay"), [({"token_limit": 10}, 0), ({"time_limit": 1}, 30)])
def test_a_limit_of_inspects_is_a_failure(limit, delay):
    with Server(in_turn(Answer("ANSWER: 1", delay=delay))) as server:
        (log,) = evaluate(server, "ogive/arithmetic", {"trials": 2}, **limit)
    assert [(s.scores["verdict"].answer, s.scores["verdict"].value) for s in log.samples] == [
        ("exhausted", 0)
    ] * 2


def test_a_failed_task_is_retried_and_rescored_without_paying_twice():
    with Server(in_turn("ANSWER: 1", "ANSWER: 1", FAILURES["bad-key"], "ANSWER: 1")) as server:
        (failed,) = evaluate(server, "ogive/arithmetic", {"trials": 4, "concurrency": 1, "seed": 3})
        (log,) = inspect_ai.eval_retry(failed, ctl_server=False)
        rescored = inspect_ai.score(log, verdict(), action="overwrite", model="none/none")
    assert (failed.status, log.status, log.results.completed_samples) == ("error", "success", 4)
    assert len(server.requests) == 5
    assert metrics(rescored) == approx(metrics(log), nan_ok=True)


def test_a_terminal_family_plays_in_its_sandbox():
    calls = (ToolCall.of("bash", command="./system giveup"),)
    with Server(in_turn(Answer(calls=calls), "Done.")) as server:
        (log,) = evaluate(server, "ogive/constraints-shell", {"trials": 1, "levels": 1})
    assert log.status == "success", log.error.message
    (sample,) = log.samples
    assert [message.role for message in sample.messages][:3] == ["user", "assistant", "tool"]
    assert sample.scores["verdict"].answer in ("pass", "wrong")


def measure(server, model=MODEL, family="arithmetic", **settings):
    address = server.root if model.startswith("anthropic") else server.url
    defaults = {"out": "study", "base_url": address, "trials": 1, "seed": "1"}
    return ogive.run(f"inspect/{model}", family, **defaults | settings)


@pytest.mark.parametrize("name", ["500", "throttled", "rejected", "overflow", "empty-200", "unknown-finish"])
def test_the_player_makes_one_attempt_and_a_fault_has_no_score(name):
    with Server(in_turn(FAILURES[name], "ANSWER: 1")) as server:
        card = measure(server, retries=0)
    assert [(each["outcome"], each["score"]) for each in card.trials] == [("fault", None), ("wrong", 0)]
    assert len(server.requests) == 2


# The error in this protocol's stream is an overload, which is waited out like any throttling.
@pytest.mark.parametrize(("name", "faults"), [("cut", ["fault"]), ("reset", ["fault"]), ("stream-error", [])])
def test_a_broken_stream_is_never_scored(name, faults):
    with Server(in_turn(FAILURES[name], "ANSWER: 1")) as server:
        card = measure(server, "anthropic/claude-sonnet-4-5", retries=0)
    assert [asked.body["stream"] for asked in server.requests] == [True, True]
    assert [each["outcome"] for each in card.trials] == [*faults, "wrong"]


def test_the_player_keeps_endings_and_counts():
    replies = ODDITIES[0], ODDITIES[1], Answer("ANSWER: 1", cached_tokens=20)
    with Server(in_turn(*replies, Answer("ANSWER: 1", usage=False))) as server:
        card = measure(server, trials=4, concurrency=1, max_tokens=500, price=(2, 10))
    assert [each["outcome"] for each in card.trials] == ["truncated", "refused", "wrong", "wrong"]
    counts = [(each["input_tokens"], each["output_tokens"]) for each in card.trials]
    assert counts == [*(asked.billed for asked in server.requests[:3]), (None, None)]
    assert card.trials[2]["cost_usd"] == approx((counts[2][0] * 2 + counts[2][1] * 10) / 1e6)
    assert {asked.cap for asked in server.requests} == {500}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("model", ["anthropic/claude-sonnet-4-5", "openai/gpt-5"])
def test_reasoning_goes_back_after_a_resume_and_the_key_is_not_stored(model):
    key = KEYS[f"{model.partition('/')[0].upper()}_API_KEY"]
    thinking = Answer(f"I saw {key}.", (ToolCall.of("check"),), reasoning="Hmm.")
    refusal = Failure(401, f"Bad key {key}.", "authentication_error")
    with Server(in_turn(thinking, refusal, Answer(calls=(ToolCall.of("GiveUp"),)))) as server:
        stopped = measure(server, model, "constraints", max_tokens=40_000, reasoning_effort="low").stopped
        card = measure(server, model, "constraints", max_tokens=40_000, reasoning_effort="low")
    assert "Bad key [redacted]" in str(stopped)
    assert [asked.cap for asked in server.requests] == [40_000] * 3
    assert SIGNATURE in json.dumps(server.requests[2].body)
    assert card.trials[0]["turns"] == 2
    assert card.trials[0]["cost_usd"] > 0
    assert key not in json.dumps(ogive_json("show", "study", card.trials[0]["trial"]))


@pytest.mark.filterwarnings("ignore")
def test_the_player_sends_a_users_own_fields(monkeypatch):
    monkeypatch.setenv("MY_KEY", "sk-mine-0123456789")
    own = {
        "system": "Be brief.",
        "template": "Task: {prompt}",
        "extra_body": {"top_k": 7},
        "temperature": 0.5,
    }
    with Server(lambda _: "ANSWER: 1 team-0123456789") as server:
        card = measure(server, headers={"X-Team": "team-0123456789"}, api_key_env="MY_KEY", **own)
    (sent,) = server.requests
    assert (sent.history[0].role, sent.history[0].text, sent.prompt[:6]) == ("system", "Be brief.", "Task: ")
    assert (sent.body["top_k"], sent.body["temperature"]) == (7, 0.5)
    assert (sent.headers["x-team"], sent.headers["authorization"]) == (
        "team-0123456789",
        "Bearer sk-mine-0123456789",
    )
    assert "team-0123456789" not in json.dumps(ogive_json("show", "study", card.trials[0]["trial"]))


@pytest.mark.filterwarnings("ignore")
def test_the_player_refuses_what_inspect_would_not_send():
    with Server(lambda _: "ANSWER: 1") as server:
        for setting in ({"temperature": 0.5}, {"extra_body": {"top_k": 7}}):
            with pytest.raises(ogive.UsageError, match="would not send"):
                measure(server, "anthropic/claude-sonnet-4-5", **setting)
        stopped = measure(server, "openai/gpt-5", temperature=0.5, reasoning_effort="low").stopped
    assert "does not send --temperature as given" in str(stopped)
    assert server.requests == []


def test_the_player_lowers_a_cap_that_does_not_fit():
    with Server(lambda _: "ANSWER: 1", strict=Vllm(8192, "2025")) as server:
        card = measure(server)
    assert [each["outcome"] for each in card.trials] == ["wrong"]


def test_an_export_opens_in_the_viewer():
    card = ogive.run(["baseline/weak"], ["sat", "constraints"], out="study", trials=12, seed="1")
    subprocess.run([sys.executable, "-m", "ogive", "export", "study", "--format", "eval"], check=True)
    assert estimates(ogive_json("compare", "study/logs")) != []
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    viewer = subprocess.Popen([INSPECT, "view", "--log-dir", "study/logs", "--port", str(port)])
    try:
        while socket.socket().connect_ex(("127.0.0.1", port)):
            assert viewer.poll() is None
            time.sleep(0.2)
        with chromium(loopback=True) as browser:
            page = browser.new_page(viewport={"width": 1400, "height": 800})
            page.set_default_timeout(60_000)
            (log,) = Path("study/logs").glob("sat_*")
            page.goto(f"http://127.0.0.1:{port}/#/logs/{log.name}")
            page.get_by_text("threshold", exact=True).first.wait_for()
            first = next(each for each in card.trials if each["family"] == "sat")
            page.get_by_text(first["outcome"], exact=True).first.wait_for()
            assert "NaN" not in page.inner_text("body")
            page.screenshot(path="log.png")
            page.goto(f"http://127.0.0.1:{port}/#/logs/{log.name}/samples/sample/{first['trial']}/1/messages")
            page.get_by_text("assistant", exact=True).first.wait_for()
            page.screenshot(path="sample.png")
    finally:
        viewer.terminate()
        viewer.wait()
