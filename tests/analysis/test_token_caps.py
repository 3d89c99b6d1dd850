"""Results at smaller token caps, against real runs at those caps."""

from random import Random

import pytest

import ogive
from ogive.core.moves import Usage
from testkit.server import Answer, Server
from testkit.simulated import answer, level_of, measure
from testkit.studies import card_of
from tests.analysis.running import json_of, refusal, text_of


def length(prompt):
    return int(20 * level_of(prompt) ** 3 * Random(prompt).lognormvariate(0, 0.3))


def thinking(asked):
    if length(asked.prompt) > asked.cap:
        return Answer("Let me see", finish="length")
    return Answer(answer(asked.prompt, level_of(asked.prompt) < 4.5), output_tokens=length(asked.prompt))


def test_a_sweep_gives_exactly_what_a_run_at_the_smaller_cap_gives(tmp_path):
    with Server(thinking) as server:
        rerun, whole = (
            measure(server, tmp_path, schedule="sweep", trials=30, max_tokens=cap) for cap in (700, 9000)
        )
    (real,) = rerun.rows
    _, row = json_of("report", tmp_path, "--caps", "700,99999")["rows"]
    (derived,) = row["smaller_caps"]
    assert derived["threshold"] == pytest.approx(real["threshold"])
    assert derived["threshold"]["high"] < row["threshold"]["value"]
    assert derived["cut"] == row["outcomes"]["pass"] - real["outcomes"]["pass"]

    *_, last = whole.rows[1]["smaller_caps"]
    assert (last["cut"], last["threshold"]) == (0, row["threshold"])
    assert "hard cut" in " ".join(text_of("report", tmp_path).split())
    assert "Threshold at smaller token caps" in (tmp_path / "card.html").read_text()
    assert "whole numbers" in refusal("report", tmp_path, "--caps", "0.5")


@pytest.mark.parametrize(("every", "trials"), [(10, 18), (2, None)])
def test_a_few_replies_of_unknown_length_are_left_out_and_many_give_nothing(tmp_path, every, trials):
    asked = []

    def reply(prompt):
        asked.append(prompt)
        return ogive.Reply(answer(prompt), output_tokens=length(prompt) if len(asked) % every else None)

    (row,) = ogive.run(reply, "sat", out=tmp_path, schedule="sweep", trials=20, concurrency=1).rows
    assert (row["smaller_caps"] and row["smaller_caps"][0]["trials"]) == trials


def test_in_an_episode_the_cap_is_on_each_call(tmp_path):
    def guessing(messages):
        return ogive.Reply("GiveUp" if len(messages) > 4 else "Check", output_tokens=100 * len(messages))

    ogive.run(guessing, "constraints", out=tmp_path, trials=1)
    (trial,) = card_of(tmp_path).rows[0].source.trials
    assert trial.turns > 1
    assert trial.usage == Usage(output_tokens=100 * trial.turns**2)
    assert trial.longest_reply_tokens == 100 * (2 * trial.turns - 1)
