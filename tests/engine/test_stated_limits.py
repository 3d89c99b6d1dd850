"""A prompt states the limits that are in force, though its case is shared by rows with other limits."""

import pytest

import ogive
from ogive.families.terminal import describe_terminal_limits
from testkit import cli

FAMILY = """
from ogive.core.cases import Dial
from ogive.core.family import Design
from ogive.families.digits import Digits


class Timed(Digits):
    name = "timed"
    dial = Dial("digits", 1, 9)

    def __init__(self, options):
        super().__init__(options)
        self.design = Design(multi_turn=True, minutes=15)

    def describe_limits(self, seconds, tokens):
        return f"Limits: {seconds:g}, {tokens}."
"""


@pytest.fixture
def family(tmp_path):
    path = tmp_path / "timed.py"
    path.write_text(FAMILY)
    return str(path)


def test_each_row_is_told_its_own_limits_and_its_transcript_shows_them(family, tmp_path):
    def player(prompt):
        return prompt.splitlines()[-1]

    out = tmp_path / "study"
    ogive.run(player, family, levels=[1], trials=1, out=out)
    card = ogive.run(player, family, levels=[1], trials=1, out=out, minutes=2, episode_tokens=900)
    first, second = (cli.ogive_json("show", out, trial) for trial in (1, 2))
    assert first["case"] == second["case"] and len(card.rows) == 2
    for shown, stated in ((first, "Limits: 900, None."), (second, "Limits: 120, 900.")):
        assert shown["turns"][0]["text"] == stated and shown["prompt"].endswith(f"\n\n{stated}")
        assert stated in (out / "card.html").read_text()


def test_limits_are_stated_outside_a_study_too(family):
    with ogive.make(family, level=1, minutes=3) as env:
        assert env.reset(seed=1)[0].endswith("\n\nLimits: 180, None.")
    assert "Limits: 900, None." in cli.ogive("sample", family, "--level", 1).stdout


@pytest.mark.parametrize(
    ("seconds", "tokens", "said", "unsaid"),
    [
        (900, 5_000_000, ["15 minutes in all", "after 2 minutes", "5,000,000 tokens", "16,000 bytes"], []),
        (60, None, ["1 minute in all"], ["after", "token"]),
        (150, None, ["150 seconds in all"], []),
        (0.01 * 60, None, ["0.6 seconds in all"], []),
        (None, None, ["after 2 minutes"], ["in all"]),
    ],
)
def test_a_terminal_states_only_the_limits_that_can_bind(seconds, tokens, said, unsaid):
    text = describe_terminal_limits(seconds, tokens)
    assert all(each in text for each in said) and not any(each in text for each in unsaid)
