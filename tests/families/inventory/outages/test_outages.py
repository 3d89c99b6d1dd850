"""The `inventory-estate` family: its keys, its strata, its estates, its grader and its card."""

import json
from collections import Counter
from functools import cache

import pytest

import ogive
from ogive.core.cases import Draw
from ogive.core.family import say
from ogive.core.moves import Move, ToolCall
from ogive.families.inventory.outages.cases import MAX_RESULT_CHARS, stratum_of
from ogive.families.inventory.outages.network import Network
from ogive.families.inventory.outages.plays import search
from ogive.families.inventory.outages.scale import MAX_LEVEL
from ogive.families.inventory.outages.tasks import TASKS
from ogive.families.inventory.strata import Tier
from ogive.families.registry import load_family
from testkit.inventory_outage_oracle import OutageOracle
from testkit.play import case_of, play, play_baseline

FAMILY = load_family("inventory-estate")
KINDS = [("routes", False), ("windows", False), ("alarms", False), ("alarms", True)]


def stratum(level, index):
    tier, task, none = stratum_of(Draw.of("test", FAMILY.name, FAMILY.version, level, index))
    return tier, task.name, none


@cache
def case(level, tier, task, none=False):
    index = next(index for index in range(1000) if stratum(level, index) == (tier, task, none))
    return case_of(FAMILY, level, index)


def verdict_on(case, reply):
    return play(FAMILY, case, say(reply))[1]


@pytest.mark.parametrize("tier", Tier)
@pytest.mark.parametrize(("task", "none"), KINDS)
def test_an_independent_oracle_agrees_with_the_key_and_the_reference(tier, task, none):
    for level in (1, min(1 + tier, 3) if none else 1 + tier):
        own = case(level, tier, task, none)
        oracle = OutageOracle(own)
        assert (own.key["answer"] == "none") is none and oracle.accepts(own.key["answer"])
        links = sorted([a, b] for a in oracle.linked for b in oracle.linked[a] if a < b)
        assert links == own.key["network"]["links"]
        transcript, verdict = play(FAMILY, own, search(own.brief, None))
        assert verdict.outcome == "pass" and verdict.measures["within_budget"] and verdict.reason
        assert oracle.accepts(transcript.reply.removeprefix("ANSWER: "))


@pytest.mark.parametrize(("task", "none"), KINDS)
def test_controls_end_as_expected_and_the_oracle_refuses_the_wrong_ones(task, none):
    own = case(2, Tier.SIMPLE, task, none)
    oracle = OutageOracle(own)
    for control in FAMILY.controls(own):
        transcript, verdict = play(FAMILY, own, control.script())
        assert verdict.outcome is control.expected, control.name
        assert not (control.objection and control.objection(verdict)), control.name
        if verdict.outcome == "wrong":
            assert not oracle.accepts(transcript.reply.removeprefix("ANSWER: ")), control.name


@pytest.mark.parametrize(
    "rule", ["just failed", "status is not active", "shut down", "power feed", "change log", "is connected"]
)
def test_every_rule_changes_the_network(rule):
    own = case(5, Tier.EXPERT, "windows")
    without = type(own)(type(own.brief)(own.brief.prompt.replace(rule, "")), own.world)
    assert OutageOracle(without).linked != OutageOracle(own).linked


def test_each_level_is_balanced_in_a_secret_order():
    strata = [stratum(3, index) for index in range(108)]
    for column, size in enumerate((len(Tier), len(TASKS))):
        blocks = [tuple(it[column] for it in strata[start : start + size]) for start in range(0, 108, size)]
        assert all(len(set(block)) == size for block in blocks) and len(set(blocks)) > size
    assert all(sum(it[2] for it in strata[start : start + 9]) == 1 for start in range(0, 108, 9))
    assert {task for _, task, none in strata if none} == {"alarms"}


def test_above_level_3_none_is_neither_offered_nor_right():
    nones = [stratum(level, index)[2] for level in range(4, MAX_LEVEL + 1) for index in range(18)]
    assert FAMILY.design.guess == sum(nones) == 0
    own = case(4, Tier.SIMPLE, "alarms")
    assert "none" not in own.brief.prompt and "at least one exists" in own.brief.prompt
    assert verdict_on(own, "ANSWER: none").outcome == "wrong"


def test_a_top_plan_is_found_by_the_reference_and_not_by_local_search():
    own = case(MAX_LEVEL, Tier.SIMPLE, "windows")
    oracle, network = OutageOracle(own), Network.of(**own.key["network"])
    assert {len(peers) for peers in oracle.linked.values()} == {6}
    assert oracle.accepts(TASKS["windows"].solve(own.brief.prompt, network, None))
    assert not oracle.accepts(TASKS["windows"].solve(own.brief.prompt, network, 2000))


def test_a_case_with_no_answer_has_the_same_counts_as_one_with_an_answer():
    def counts(own):
        oracle = OutageOracle(own)
        devices = Counter(
            (it["description"], len(oracle.linked[it["name"]])) for it in oracle.devices.values()
        )
        return devices, own.key["budget"], len(oracle.now["cable"])

    assert counts(case(3, Tier.ADVANCED, "alarms", True)) == counts(case(3, Tier.ADVANCED, "alarms", False))


def test_neither_ids_nor_names_tell_the_faulty_servers():
    own = case(MAX_LEVEL, Tier.EXPERT, "alarms")
    oracle, faulty = OutageOracle(own), set(own.key["answer"].split(", "))
    servers = [name for name, it in oracle.devices.items() if not it["description"]]
    for ordered in (servers, sorted(servers)):
        ahead = [ordered.index(a) < ordered.index(b) for a in faulty for b in set(servers) - faulty]
        assert sum(ahead) / len(ahead) == pytest.approx(0.5, abs=0.12)


def test_the_top_level_has_large_sites_fits_a_context_and_defeats_the_strong_baseline():
    own = case(MAX_LEVEL, Tier.EXPERT, "alarms")
    sizes = Counter(device["site"] for device in OutageOracle(own).now["device"].values())
    assert len(sizes) >= 3 and all(50 <= size <= 100 for size in sizes.values())
    transcript, verdict = play_baseline(FAMILY, own, "strong")
    assert verdict.outcome == "wrong" and verdict.measures["within_budget"]
    assert verdict.measures["result_chars"] < 280_000
    assert max(len(text) for turn in transcript.turns for text in turn.observation.results) <= 24_500


def test_a_long_result_is_cut_at_a_row_or_refused():
    def call(**paging):
        return ToolCall.of(
            "netbox_get_objects", object_type="dcim.interface", filters={}, limit=100, **paging
        )

    def script():
        seen = yield Move(calls=(call(), ToolCall.of("netbox_search_objects", query="e", limit=100)))
        yield Move(calls=(call(offset=json.loads(seen.results[0])["next"]), call(fields=["id"])))

    turns = play(FAMILY, case(5, Tier.EXPERT, "windows"), script())[0].turns
    texts = [*turns[0].observation.results, *turns[1].observation.results]
    first, search_result, second, ids = map(json.loads, texts)
    assert max(map(len, texts)) <= MAX_RESULT_CHARS and "too long" in search_result["error"]
    assert f"Only {first['next']} rows" in first["note"] and "note" not in ids
    joined = [row["id"] for row in first["results"] + second["results"]]
    assert joined[:100] == [row["id"] for row in ids["results"]][: len(joined)]


@pytest.mark.parametrize("task", ["windows", "alarms"])
@pytest.mark.parametrize(
    ("form", "separator", "outcome"),
    [
        ("ANSWER: {}.", ", ", "pass"),
        ("ANSWER: <{}>", ",", "pass"),
        ("**ANSWER:** `{}`\n\nI checked aa00 as well.", " ", "pass"),
        ("ANSWER:\n```\n{}\n```", "\n", "pass"),
        ("ANSWER:\n- {}", "\n\n- ", "pass"),
        ("ANSWER: {} (checked against aa00)", "; ", "pass"),
        ("ANSWER: {} (each switch was checked once or twice)", ", ", "pass"),
        ("ANSWER: {} (or some others)", ", ", "unreadable"),
        ("ANSWER: none - it is that or the set {}", ", ", "unreadable"),
        ("ANSWER: none\nWait, I found one.\nANSWER: {}", ", ", "pass"),
        ("{}", ", ", "pass"),
        ("ANSWER: {}\nCorrected:\nANSWER: none", ", ", "wrong"),
        ("ANSWER: {}, or none", ", ", "unreadable"),
        ("ANSWER: none (or maybe {})", ", ", "unreadable"),
        ("ANSWER: {}\nOr none.", ", ", "unreadable"),
        ("<think>ANSWER: {}</think>", ", ", "unreadable"),
        ("It is not {}", ", ", "unreadable"),
    ],
)
def test_ways_of_writing_a_long_answer(task, form, separator, outcome):
    own = case(1, Tier.SIMPLE, task)
    assert verdict_on(own, form.format(own.key["answer"].replace(", ", separator))).outcome == outcome


@pytest.mark.parametrize(
    "reply",
    [
        *("ANSWER: None.", "ANSWER: <none>", "none", "**ANSWER: none** (no such set)", "ANSWER: no such set"),
        "ANSWER: none (each switch has 2 or 4 alarms, and the totals disagree)",
        "ANSWER: none, whether the count is odd or even",
        "ANSWER: None because the totals disagree",
        "ANSWER: none exists",
    ],
)
def test_ways_of_saying_none(reply):
    assert verdict_on(case(1, Tier.SIMPLE, "alarms", True), reply).outcome == "pass"


def test_any_right_plan_passes():
    own = case(1, Tier.SIMPLE, "windows")
    renumbered = own.key["answer"].replace("=1", "=x").replace("=2", "=1").replace("=x", "=2").upper()
    assert verdict_on(own, f"ANSWER: {renumbered}").outcome == "pass"


@pytest.mark.parametrize("spelling", ["=window ", "=Window", " = W"])
def test_a_window_may_be_called_one(spelling):
    own = case(1, Tier.SIMPLE, "windows")
    assert verdict_on(own, f"ANSWER: {own.key['answer'].replace('=', spelling)}").outcome == "pass"


def test_the_stated_budget_of_calls_fits_in_the_tokens_at_the_top():
    turns, context = case(MAX_LEVEL, Tier.EXPERT, "windows").key["budget"] + 1, 200_000
    assert turns * context <= FAMILY.design.episode_tokens


def test_the_card_shows_the_strata_and_a_none_that_means_giving_up(tmp_path):
    card = ogive.run([lambda prompt: "ANSWER: none"], [FAMILY.name], out=tmp_path, levels=[1], trials=9)
    assert sum(trial["outcome"] == "pass" for trial in card.trials) == 1
    page = (tmp_path / "card.html").read_text()
    assert all(title in page for title in ("Pass rate by tier", "Pass rate by task", "answers of none"))
