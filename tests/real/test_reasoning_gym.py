import re

import pytest

import ogive as library
from testkit.cli import ogive_json

pytestmark = pytest.mark.real

COUNTDOWN = "reasoning-gym:task=countdown,dial=numbers,low=3,high=6"


def test_a_setting_becomes_a_dial(tmp_path):
    def ten_terms(prompt):
        terms = re.findall(r"([-+]?) ?(\d+)", prompt.splitlines()[0])[:10]
        return f"**ANSWER:** {sum(int(sign + digits) for sign, digits in terms)}"

    family = "reasoning-gym:task=chain_sum,dial=terms,low=2,high=30,min-digits=3"
    (row,) = library.run(ten_terms, family, out=tmp_path, seed=1, trials=30).rows
    assert 10 <= row["threshold"]["value"] <= 11


@pytest.mark.parametrize(
    "family", ["reasoning-gym", COUNTDOWN, "reasoning-gym:task=rotate_matrix,dial=n,low=2,high=6"]
)
def test_audit(family):
    assert ogive_json("audit", family, "-n", 3)["ok"]


def test_part_marks_do_not_pass():
    (case,) = library.sample("reasoning-gym", 5, seed=1)
    assert library.reward("reasoning-gym", case, f"ANSWER: {case['key']['key']['answer']}0") == 0


def test_a_reply_is_never_run_as_code(tmp_path):
    (case,) = library.sample(COUNTDOWN, 4, seed=1)
    assert library.reward(COUNTDOWN, case, f"ANSWER: ({case['key']['key']['answer']})") == 1
    assert library.reward(COUNTDOWN, case, f"ANSWER: open({str(tmp_path / 'ran')!r}, 'w')") == 0
    assert library.reward(COUNTDOWN, case, "ANSWER: 9**9**9") == 0
    assert list(tmp_path.iterdir()) == []


def test_an_unknown_setting_is_named():
    with pytest.raises(library.UsageError, match="Unknown chain_sum setting 'colour'"):
        library.sample("reasoning-gym:colour=red")
