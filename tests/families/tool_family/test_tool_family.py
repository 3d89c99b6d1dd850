import asyncio
import inspect
import os
import re
from pathlib import Path

import pytest

import ogive
from ogive.core.family import Family, Host
from ogive.core.moves import Move, ToolCall
from ogive.engine.audit import play_script
from ogive.engine.episode import Limits, open_episode
from ogive.families.oracle.with_tools import OracleTools
from ogive.families.user_family import UserFamily
from testkit import ROOT
from testkit.play import case_of, play, play_baseline, prepared
from tests.analysis.running import json_of, refusal

COUNTER = Path(__file__).parent / "counter.py"
COINS = ROOT / "examples" / "coins" / "ogive_coins.py"
ADD = 'state["count"] += amount'
ADDED = 'return state["count"]\n'
CHECK = 'return reply == key and state["count"] == state["target"]'
SANDBOX = """
    def files(self, state):
        return {"notes/target": str(state["target"])}

    def collect(self, state, run):
        state["left"] = run("cat left -", input="!").stdout

    def check(self, reply, key, state):
        return state["left"] == f"{state['target']}!"

    def solution(self, key):
        return [("add", {}), ("bash", {"command": "cp notes/target left"})]

    def unused(self, reply, key, state):"""


def edited(folder, *pairs):
    text = COUNTER.read_text()
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in text
        text = text.replace(old, new, 1)
    (folder / "mine.py").write_text(text)
    return str(folder / "mine.py")


def counting(prompt):
    """Passes, by typed calls."""
    said = re.search(r"^w\d+$", prompt, re.MULTILINE)
    target = int(re.search(r"Count to (\d)", prompt)[1])
    return said[0] if said else "add\n" * target + 'peek {"json": "word"}'


def study(folder, family, trials=2):
    return ogive.run(counting, family, out=folder / "out", seed=1, levels=[3], trials=trials, repeats=2)


def call(name, arguments="{}"):
    return Move(calls=(ToolCall("", name, arguments),))


def moves(*listed):
    return (move for move in listed)


def test_the_example_is_short_sound_and_tells_baselines_apart(tmp_path):
    assert len(COINS.read_text().splitlines()) < 60
    assert json_of("audit", COINS, "--level", 500)["ok"]
    weak, strong = ogive.run(
        ["baseline/weak", "baseline/strong"], COINS, out=tmp_path, seed=1, trials=25, concurrency=1
    ).rows
    assert weak["threshold"]["value"] < strong["threshold"]["low"]


def test_schemas_come_from_types_and_docstrings():
    add, peek = ogive.make(COUNTER).tools
    amount = {"default": 1, "description": "How much.", "maximum": 1, "minimum": 0, "type": "integer"}
    parameters = {"additionalProperties": False, "properties": {"amount": amount}, "type": "object"}
    assert add == {"name": "add", "description": "Adds to the count.", "parameters": parameters}
    assert peek["parameters"]["required"] == ["json"]


@pytest.mark.parametrize(
    "arguments",
    ["{", "[]", "null", "[" * 5000, '{"amount": 7}', '{"amount": NaN}', '{"amount": "\\ud800"}', "\ud800",
     '{"state": {"count": 1}}', '{"argument_amount": 1}'],
    ids=lambda arguments: ascii(arguments[:24]),
)  # fmt: skip
def test_bad_arguments_get_an_answer_and_change_nothing(arguments):
    family = prepared(str(COUNTER))
    transcript, verdict = play(family, case_of(family, 1), moves(call("add", arguments), call("nothing")))
    assert [turn.observation.results[0][:6] for turn in transcript.turns[:2]] == ["Error:"] * 2
    assert (verdict.outcome, transcript.evidence["state"]["count"]) == ("wrong", 0)


@pytest.mark.parametrize(("spare", "outcome"), [(2, "pass"), (3, "exhausted")])
def test_the_whole_budget_may_be_used_and_no_more(spare, outcome):
    family = prepared(str(COUNTER))
    case = case_of(family, 1)
    script = moves(call("add"), *[call("peek")] * spare, Move(case.key["key"]))
    assert play(family, case, script)[1].outcome == outcome


def test_finished_ends_the_episode_and_later_calls_are_not_run(tmp_path):
    finished = (
        'return state["count"] == 1\n\n    def finished(self, state):\n        return state["count"] == 1'
    )
    family = prepared(edited(tmp_path, CHECK, finished))
    transcript, verdict = play(family, case_of(family, 1), moves(Move(calls=call("add").calls * 9)))
    assert (verdict.outcome, transcript.turns[0].observation.results[1][:7]) == ("pass", "Not run")


def test_repeats_share_no_state_and_a_regrade_needs_only_the_store(tmp_path):
    path = edited(tmp_path)
    assert study(tmp_path, path, trials=4).rows[0]["outcomes"]["pass"] == 4
    edited(tmp_path, CHECK, 'return state.pop("count") / 4', ADD, "raise RuntimeError")
    json_of("regrade", tmp_path / "out")
    assert [trial["score"] for trial in ogive.load(tmp_path / "out").trials] == [0.75] * 4


def test_a_resume_takes_an_edited_tool_only_if_its_stored_answers_stand(tmp_path):
    study(tmp_path, edited(tmp_path))
    (row,) = study(tmp_path, edited(tmp_path, ADD, f"{ADD}  # Harmless."), trials=4).rows
    assert row["trials"] == 4
    with pytest.raises(ogive.UsageError, match=r"(?s)another answer or state at a call of add.*version = 2"):
        study(tmp_path, edited(tmp_path, ADD, f'{ADD}; state["hidden"] = 1'), trials=6)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (ADDED, 'return 1 // (state["count"] - 3)\n'),
        (ADDED, 'return state["count"] < 3 or __import__("sys").exit(0)\n'),
        (ADDED, 'return state["count"] < 3 or state.update(seen={3: True})\n'),
        (CHECK, "return state['count'] == 3 and 1 / 0"),
    ],
)
def test_an_exception_in_a_tool_or_the_check_is_a_fault_and_stops_the_row(tmp_path, old, new):
    with pytest.warns(match="of counter failed with"):
        card = study(tmp_path, edited(tmp_path, old, new))
    assert {trial["outcome"] for trial in card.trials} == {"fault"}


@pytest.mark.parametrize(
    ("pairs", "words"),
    [
        ((ADDED, "return __import__('time').time_ns()\n"), "add gave another answer"),
        ((ADDED, "SHARED.append(1); return len(SHARED)\n"), "add gave another answer"),
        ((ADD, f"{ADD}; self.done = True", CHECK, "return hasattr(self, 'done')"), "says of another"),
        ((ADDED, "return state['typo']\n"), "KeyError"),
        (('"""Gives the word, once the count is right."""', ""), "needs a docstring"),
        (('json: Literal["word", "count"]', "json"), "needs a type"),
        (('json: Literal["word", "count"]', "json: asyncio.Lock"), "peek of counter cannot be used"),
        (("def peek", "def open"), "Rename the tool"),
        (("    @ogive.tool\n", "", "    @ogive.tool\n", ""), "has no tools"),
        (("}, word\n", "}\n"), "three things"),
        (('"count": 0', '"count": (0, 0)'), "plain JSON"),
        (("return 2 * level + 1", "return 0"), "whole number"),
        (("def max_calls", "def budget"), "Write its methods: max_calls"),
        (('yield "add", {}', 'yield ["add"]'), "a step is a reply, or a call"),
        (("def mistakes(self, key)", "def collect(self, state, run)"), "no sandbox"),
    ],
)
def test_a_broken_family_gets_one_message_before_anything_is_played(tmp_path, pairs, words):
    assert words in refusal("run", "outside/me", "-f", edited(tmp_path, *pairs), "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("old", "new", "objection"),
    [
        ("say the word.", "say {word}.", "copied from the prompt"),
        ('"Not yet."', "state", "copied from the answer to peek"),
        ("say the word.", "say one of {sorted([word, 'w500000'])}.", None),
        (ADDED, "return state['count'] < 3 or __import__('time').time_ns()\n", "gave another answer"),
    ],
)
def test_audit_finds_a_key_that_can_be_copied_and_a_tool_that_varies(tmp_path, old, new, objection):
    found = json_of("audit", edited(tmp_path, old, new), "--level", 5, status=1 if objection else 0)
    (subject,) = found["subjects"]
    assert [objection in each for each in subject["objections"]] == ([True] if objection else [])
    assert [control["got"] for control in subject["controls"]] == ["pass", *["wrong"] * 3, "exhausted"]


@pytest.mark.parametrize(("hidden", "rebuilt"), [("1", True), ("__import__('time').time_ns()", False)])
def test_a_replay_notices_a_state_that_differs_behind_equal_answers(tmp_path, hidden, rebuilt):
    family = prepared(edited(tmp_path, ADD, f"{ADD}; state['hidden'] = state['count'] > 2 and {hidden}"))
    case = case_of(family, 5)

    async def interrupted_and_resumed():
        async with open_episode(family, case, Host(), Limits()) as first:
            first.keeps_checkpoints = True
            await first.step(Move(calls=call("add").calls * 3))
        async with open_episode(family, case, Host(), Limits()) as second:
            return await second.restore(first.turns)

    assert asyncio.run(interrupted_and_resumed()) is rebuilt


def test_tools_that_block_do_not_hold_each_other_up(tmp_path):
    barrier = "SHARED = __import__('threading').Barrier(40, timeout=20)"
    waiting = f"{ADD}; state['target'] < 9 or SHARED.wait()"
    family = prepared(edited(tmp_path, "SHARED = []", barrier, ADD, waiting))
    case = case_of(family, 9)

    async def all_at_once():
        return await asyncio.gather(
            *(play_script(family, case, moves(call("add")), Host()) for _ in range(40))
        )

    assert {each.turns[0].observation.results for each in asyncio.run(all_at_once())} == {("1",)}


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_tools_work_in_a_process_that_a_trainer_forks():
    env = ogive.make(COUNTER, 1)
    child = os.fork()
    if not child:
        status = 1
        try:
            env.reset(seed=1)
            status = int(env.step('add\npeek {"json": "count"}')[0] != "1\n1")
        finally:
            os._exit(status)
    assert os.waitpid(child, 0)[1] == 0


def test_files_give_a_sandbox_whose_contents_are_graded(tmp_path):
    path = edited(
        tmp_path, "def solution", "def unsolved", "\n    def check(self, reply, key, state):", SANDBOX
    )
    assert json_of("audit", path, "--level", 3)["ok"]
    with ogive.make(path, 4, structured=True) as env:
        assert [tool["name"] for tool in env.tools] == ["add", "peek", "bash"]
        env.reset(seed=1)
        assert env.step({"name": "bash", "arguments": {"command": "tee left < notes/target"}})[0] == "4"
        assert env.step("Done.")[1:3] == (1.0, True)


def test_the_built_in_one_uses_only_public_members_and_its_baselines_break_at_their_depth():
    documented = set(re.findall(r"`(\w+)`", inspect.getdoc(ogive.ToolFamily)))
    inherited = {name for base in (ogive.ToolFamily, UserFamily, Family) for name in vars(base)}
    overridden = {
        name for name in vars(OracleTools).keys() & inherited if not name.startswith(("__", "_abc"))
    }
    assert OracleTools.__bases__ == (ogive.ToolFamily,) and overridden <= documented
    family = prepared("oracle-tools")
    outcomes = [play_baseline(family, case_of(family, depth), "medium")[1].outcome for depth in (5, 6)]
    assert outcomes == ["pass", "wrong"]
