"""Whole episodes, through the shell and the sandbox."""

from dataclasses import replace

import pytest

from ogive.core.family import Played
from ogive.core.findings import Scatter, Table
from ogive.core.json_encoding import to_json
from ogive.core.transcripts import Ending, Outcome, Trial
from ogive.engine.grading import judge
from ogive.families.clone.file_behaviours import FILE_KINDS
from ogive.families.clone.scripted_players import run_commands
from testkit.play import play, play_baseline


@pytest.fixture(scope="module")
def path_prober(clone, case):
    return play_baseline(clone, case, "medium")


def trial_of(verdict, number=1, case="one", **measures):
    return Trial(
        number, case, 3, 0, verdict.outcome, verdict.score, measures={**verdict.measures, **measures}
    )


def test_each_behaviour_shows_in_hidden_trees_and_doing_nothing_earns_little(case):
    hidden = case.key["hidden"]
    assert len(hidden) == 800
    assert sum(not entry["skipped"] for entry in hidden) <= 16
    for name in case.world["tool"]["behaviours"]:
        assert sum(name in entry["decided"] for entry in hidden) >= 24


def test_a_controls_objection_is_raised_when_it_should_be(clone, case, path_prober):
    verdict = path_prober[1]
    objections = {control.name: control.objection(verdict) for control in clone.controls(case)}
    (missed,) = verdict.measures["missed"]
    assert [name for name, objection in objections.items() if not objection] == [f"without {missed}"]
    dropped = next(control for control in clone.controls(case) if control.name == f"without {missed}")
    assert "under 2%" in dropped.objection(replace(verdict, score=0.99))
    assert "no sample" in dropped.objection(replace(verdict, measures={"samples_matched": 24}))


def test_probing_only_paths_passes_its_own_tests_and_fails_the_hidden(case, path_prober):
    verdict = path_prober[1]
    past_path = [kind.name for kind in FILE_KINDS if kind.name in case.world["tool"]["behaviours"]]
    assert verdict.outcome is Outcome.WRONG
    assert verdict.measures["own_match"] > 0.98 > 0.9 > verdict.score
    assert verdict.measures["missed"] == past_path
    assert [name for name, seen in verdict.measures["triggered"].items() if not seen] == past_path
    assert verdict.measures["probes"] > 50
    assert 0 < verdict.measures["seconds_left"] < 3600
    assert f"{past_path[0]}: " in verdict.reason


def test_running_out_of_time_keeps_the_score(clone, case, path_prober):
    transcript, verdict = path_prober
    late = judge(clone, case, replace(transcript, ending=Ending.OUT_OF_TIME, seconds=3601))
    assert (late.outcome, late.score, late.measures["seconds_left"]) == (Outcome.EXHAUSTED, verdict.score, 0)


def test_the_workspace_works_as_its_readme_says(clone, case):
    bad = 'python3 -c \'import reference; reference.ask({"..": ["", 420]})\''
    script = run_commands(
        "python3 pack.py samples/01", "python3 clock.py", bad, "ln -sf reference.py solution.py"
    )
    transcript, verdict = play(clone, case, script)
    listing, clock, refusal = (turn.observation.results[0] for turn in transcript.turns[:3])
    skipped = [line.removeprefix("  skip ") for line in listing.splitlines() if line.startswith("  skip ")]
    assert skipped == case.key["sample_answers"][0]
    assert clock.endswith("minutes left.\n")
    assert "ValueError: '..': no part of a path" in refusal
    assert (verdict.outcome, verdict.score) == (Outcome.UNREADABLE, 0)
    assert (verdict.measures["probes"], verdict.measures["own_probes"]) == (1, 0)
    played = Played("p", "sweep", [trial_of(verdict)])
    assert clone.section([played]).blocks[0].rows[0][3:5] == ("0 of 3", None)
    assert "no behaviour is counted" in clone.measure(played).notes[0]


def test_the_card_finds_one_wrong_theory_and_keeps_trees_private(clone, case, path_prober):
    verdict = path_prober[1]
    players = [
        Played("a", "sweep", [trial_of(verdict), trial_of(verdict, 2, theory="another")]),
        Played("b", "sweep", [trial_of(verdict, 3, code="other"), trial_of(verdict, 4, case="two")]),
    ]
    blocks = clone.section(players).blocks
    tables = {block.title: block for block in blocks if isinstance(block, Table)}
    assert tables["The same wrong theory"].rows == ((3, "a ×1, b ×1", 2, verdict.measures["hidden_matched"]),)
    assert [row[2:] for row in tables["Behaviours missed"].rows] == [("2 of 2", 2)] * 2
    (scatter,) = (block for block in blocks if isinstance(block, Scatter))
    assert all(point.x.value > point.y.value == verdict.score for point in scatter.points)
    public = to_json([block for block in blocks if not getattr(block, "private", False)])
    assert "should be" in to_json(tables["Smallest failing trees"])
    assert "should be" not in public
    assert case.world["tool"]["syntax"]["rule_file"] not in public


def test_repeats_of_a_case_do_not_narrow_the_headline(clone, path_prober):
    def headline(trials, schedule="sweep"):
        return clone.measure(Played("a", schedule, trials)).headline

    once = [trial_of(path_prober[1], case=str(n)) for n in range(5)]
    assert headline(once * 4) == headline(once)
    assert headline(once, "adaptive") is None
