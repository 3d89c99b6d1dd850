"""`clone` as a whole: its cases, its diagnosis, and an episode through the shell."""

import asyncio
from dataclasses import replace
from random import Random

import pytest

from ogive.core.family import Host, Played, Strength
from ogive.core.transcripts import Outcome, Trial
from ogive.engine.episode import Limits, open_episode
from ogive.families.clone.diagnosis import missed
from ogive.families.clone.programs.random_trees import random_tree
from ogive.families.clone.programs.rule_batch import Batch, read_program
from ogive.families.clone.programs.rule_rivals import Vocabulary, consistent_rivals, showing, without
from ogive.families.clone.rule_diagnosis import explain_by_rule, files_matched
from ogive.families.clone.rule_grammar import flag_count
from ogive.families.clone.rule_workspace import read_prompt
from ogive.families.terminal import bash
from testkit.play import case_of, play, prepared


@pytest.fixture(scope="module")
def family():
    return prepared("clone")


@pytest.fixture(scope="module")
def case(family):
    return case_of(family, 3)


@pytest.fixture(scope="module")
def hidden(case):
    return Batch([entry["tree"] for entry in case.key["hidden"]])


def test_the_prompt_states_the_budgets(family, case):
    assert read_prompt(case.brief.prompt) == {"rules": 3, "flags": 1, "budget": case.world["budget"]}
    assert "up to 16 files" in case.brief.prompt
    assert "20 minutes" in family.describe_limits(family.design.minutes * 60, None)


def test_the_reference_probes_settle_every_hidden_tree(case, hidden):
    program, asked = read_program(case.world["rules"]), Batch(case.key["probes"])
    skips = hidden.skips_of([entry["skipped"] for entry in case.key["hidden"]])
    fitting = consistent_rivals(program, Vocabulary(flag_count(3)), asked, asked.skips(program))
    assert all(hidden.agrees(each, skips) for each in [program, *fitting])
    assert len(asked.trees) <= 0.75 * case.world["budget"]
    assert not any(tree in hidden.trees for tree in asked.trees + case.world["samples"])
    assert min(trees.bit_count() for trees in showing(program, hidden)) >= 24
    assert all(showing(program, Batch(case.world["samples"])))


def test_the_diagnosis_names_a_missing_rule_and_is_silent_when_far_off():
    rules = "if py: set skip\nif md and deep and dash: set skip\nif log: set skip\n"
    random, program = Random(0), read_program(rules)
    batch = Batch([random_tree(random) for _ in range(50)])
    entries = [
        {"tree": tree, "skipped": answer}
        for tree, answer in zip(batch.trees, batch.answers(batch.skips(program)), strict=True)
    ]
    for submitted, names in ((program, []), (without(program, 1), ["rule 2"]), ([], None)):
        answers = batch.answers(batch.skips(submitted))
        assert missed(explain_by_rule(rules, entries, answers), answers) == names
        assert (files_matched(entries, answers) == 1) == (names == [])
    assert list(explain_by_rule(rules, entries, answers)) == ["too many rules to tell"]
    assert files_matched(entries, ["it crashed"] * 50) == 0


def test_a_baseline_discovers_the_rules_and_the_card_shows_its_probes(family):
    case = case_of(family, 2)

    def script():
        for command in checks:
            yield bash(command)
        yield from family.baseline(Strength.STRONG, case.brief, Random(0))

    checks = ("python3 pack.py samples/01", "python3 -c 'import reference; print(reference.probes_left())'")
    transcript, verdict = play(family, case, script())
    assert transcript.turns[1].observation.results[0] == f"{case.world['budget'] - 1}\n"
    measures = verdict.measures
    assert verdict.outcome is Outcome.PASS
    assert measures["own_probes"] + 1 == measures["probes"] <= measures["probe_budget"]
    assert (measures["own_match"], measures["files_matched"], measures["behaviours_triggered"]) == (1, 1, 2)
    trial = Trial(1, "case", 2, 0, verdict.outcome, verdict.score, measures=measures)
    blocks = {block.title: block for block in family.section([Played("p", "sweep", [trial])]).blocks}
    (point,) = blocks["Score against probes used"].points
    assert (point.x.value, point.y.value) == (measures["probes"], 1)
    probes = (measures["probes"], len(case.key["probes"]), case.world["budget"])
    ((*place, score, used, reference, budget),) = blocks["Score and probes, by level"].rows
    assert (*place, used, reference, budget) == ("p", 2, "1 of 1", *probes)
    assert score.low < score.value == 1
    assert "even a sample" in blocks["How each player worked"].caption


def test_a_resumed_episode_has_used_the_probes_that_it_had(family, case):
    async def resumed(turns):
        async with open_episode(family, case, Host(), Limits()) as episode:
            return await episode.restore(turns)

    async def interrupted():
        async with open_episode(family, case, Host(), Limits()) as episode:
            episode.keeps_checkpoints = True
            turn = await episode.step(bash("python3 pack.py samples/01 > /dev/null"))
        return await resumed([turn]), await resumed([replace(turn, move=bash("true"))])

    assert asyncio.run(interrupted()) == (True, False)
