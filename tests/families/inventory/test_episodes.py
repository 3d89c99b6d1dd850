"""Episodes, controls, the judge and the card."""

import pytest

import ogive
from ogive.analysis.differences import player_differences
from ogive.core.family import Played
from ogive.core.moves import Move, ToolCall
from ogive.core.transcripts import Outcome, Trial
from ogive.families.inventory.judge import share_a_maker
from ogive.families.registry import load_family
from testkit.play import case_of, play, play_baseline, prepared
from testkit.server import FAILURES, PLAYERS, Server, in_turn
from tests.families.inventory import estate

LOOK = ToolCall.of("netbox_get_objects", object_type="dcim.site", filters={})


@pytest.mark.parametrize("answer_type", ["count", "list", "value", "boolean", "absence", "explanation"])
def test_controls(answer_type):
    case = estate.first(answer_type)
    for control in estate.family().controls(case):
        verdict = play(estate.family(), case, control.script())[1]
        assert verdict.outcome == control.expected, control.name
        assert not (control.objection and control.objection(verdict)), control.name


def test_an_answer_beside_a_call_past_the_limit_is_no_answer():
    case = estate.first("count")

    def script():
        yield Move(calls=(LOOK,) * 12)
        yield Move(f"ANSWER: {case.key['reference']}", calls=(LOOK,))

    transcript, verdict = play(estate.family(), case, script())
    assert (verdict.outcome, verdict.measures["calls"]) == ("exhausted", 13)
    assert '"results"' in transcript.turns[0].observation.results[-1]
    assert '"results"' not in transcript.turns[1].observation.results[0]


def test_closed_book_asks_the_same_question_and_shows_no_data():
    family = prepared("inventory:closed-book=true")
    case = case_of(family, 1, 0, estate.SEED)
    assert case.key == estate.cases([1])[0].key and case.brief.tools == ()
    assert play_baseline(family, case, "strong")[1].measures["calls"] == 0
    transcript, _ = play(family, case, (move for move in [Move(calls=(LOOK,))]))
    assert "no tools" in transcript.turns[0].observation.results[0]


def test_coverage_counts_a_mention_that_earns_no_score():
    case = estate.first("list")
    reply = Move(f"It could be {case.key['reference']}.\nANSWER: none")
    verdict = play(estate.family(), case, (move for move in [reply]))[1]
    assert (verdict.score, verdict.measures["coverage"]) == (0, 1)


def test_the_judge_is_a_separate_measure_and_its_failure_is_no_zero(tmp_path):
    script = in_turn("ANSWER: partial", FAILURES["rejected"], "I cannot tell.")
    with Server(script) as server:
        card = ogive.run(
            ["baseline/strong"],
            [f"inventory:judge={PLAYERS['chat']}"],
            out=tmp_path,
            trials=3,
            concurrency=1,
            base_url=server.url,
        )
    assert [(trial["outcome"], trial["judge"]) for trial in card.trials] == [
        ("pass", 0.5),
        ("pass", None),
        ("pass", None),
    ]


@pytest.mark.parametrize(
    ("player", "judge", "shared"),
    [
        ("openrouter/anthropic/claude-x", "anthropic/claude-y", True),
        ("agent/codex", "openai/o3", True),
        ("compatible/mine", "ollama/mine", True),
        ("ollama/qwen3", "ollama/gemma3", False),
        ("compatible/one", "compatible/two", False),
        ("openai/gpt-5", "google/gemini-3", False),
    ],
)
def test_makers(player, judge, shared):
    assert share_a_maker(player, judge) is shared


def played(player, passes, calls):
    trials = [
        Trial(
            i,
            f"case {i}",
            1,
            0,
            Outcome.PASS if passes(i) else Outcome.WRONG,
            float(passes(i)),
            measures={"calls": calls, "within_budget": calls <= 3, "judge": None if i else 1.0},
            tags={**case.tags, "tenant": f"tenant {i % 3}"},
        )
        for i, case in enumerate(estate.cases())
    ]
    return Played(player, "sweep", trials)


def test_the_card():
    family = load_family("inventory:judge=openai/gpt-5")
    players = [played("openai/gpt-4o", lambda i: i > 0, 2), played("google/gemini-3", lambda i: i >= 60, 5)]
    section = family.section(players)
    tables = {table.title: table for table in section.blocks}
    assert [cell.value for cell in tables["Score by tier"].rows[1][1:]] == [0, 0, 1]
    assert [row[-1].value for row in tables["Tool calls"].rows] == [1, 0]
    assert [row[-1] for row in tables["Questions that defeat everyone"].rows] == [0]
    assert "Paired differences, clustered by tenant" in tables
    (difference,) = player_differences(players, {}, family, family.design.cluster)
    assert difference.resolved and difference.quantity.estimate.value == pytest.approx(59 / 90)
    public = repr([table for table in section.blocks if not table.private])
    assert not any(case.tags["question"] in public for case in estate.cases())
    first, second = map(family.measure, players)
    assert (first.flags, second.flags) == (("same-maker-judge",), ())
    assert first.measures["judge"].value == 1 and "no opinion on 89 trials" in first.notes[0]
