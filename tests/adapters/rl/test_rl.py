import gc
import math
from random import Random
from statistics import fmean

import pytest

import ogive
from ogive.families.registry import load_family
from testkit.packs import TINY, audited
from testkit.simulated import answer
from tests.families.golden import SPECS


def test_the_reward_is_the_verdict_and_a_seed_gives_the_sampled_cases():
    env, cases = ogive.make("sat", level=3.3), ogive.sample("sat", 3.3, seed=1, count=2)
    observation, info = env.reset(seed=1)
    assert (observation, info) == (cases[0]["prompt"], {"case": cases[0]["id"], "level": 3.3})
    assert env.step(answer(observation)) == ("", 1.0, True, False, {**info, "outcome": "pass"})
    with pytest.raises(ogive.UsageError, match="reset"):
        env.step("again")
    observation, _ = env.reset()
    assert observation == cases[1]["prompt"]
    assert env.step(answer(observation, right=False))[1] == 0.0


def test_running_out_of_actions_is_truncation():
    env = ogive.make("constraints", level=1)
    env.reset(seed=1)
    while not (step := env.step("check"))[3]:
        assert step[0] and step[1:3] == (0.0, False)
    assert step[1:4] == (0.0, False, True)


@pytest.mark.parametrize("spec", SPECS.values(), ids=SPECS)
def test_every_family_plays_with_no_key_in_its_info(spec):
    if spec.startswith("codebase@1"):
        audited(TINY)
    with ogive.make(spec, load_family(spec).dial.low) as env:
        _, info = env.reset(seed=1)
        steps = [env.step("")]
        while not any(steps[-1][2:4]):
            steps.append(env.step(""))
    assert info.keys() == {"case", "level"}
    assert steps[-1][4].keys() == {"case", "level", "outcome"} and steps[-1][1] < 1


def test_the_reward_function_scores_single_turn_families_alone():
    (case,) = ogive.sample("sat", 4, seed=2)
    assert [ogive.reward("sat", case, answer(case["prompt"], right)) for right in (True, False)] == [1, 0]
    with pytest.raises(ogive.UsageError, match="several turns"):
        ogive.reward("constraints", case, "giveup")


@pytest.mark.parametrize(("target", "batch"), [(0.5, 1), (0.8, 1), (0.3, 64)])
def test_a_curriculum_holds_an_improving_learner_near_its_pass_rate(target, batch):
    curriculum, random, results = ogive.Curriculum("arithmetic", pass_rate=target), Random(0), []
    rounds = max(3000 // batch, 200)
    for done in range(rounds):
        skill = math.log(8) + done / rounds * math.log(50)  # From 8 steps to 400.
        for level in [curriculum.ask() for _ in range(batch)]:
            results.append(random.random() < 1 / (1 + math.exp((math.log(level) - skill) / 0.4)))
            curriculum.tell(level, results[-1])
    assert fmean(results[len(results) // 5 :]) == pytest.approx(target, abs=0.04)
    assert curriculum.level > 150


def test_an_environment_follows_its_curriculum():
    env = ogive.make("sat", ogive.Curriculum("sat"))
    levels = []
    for seed in range(12):
        observation, info = env.reset(seed=seed)
        env.step(answer(observation))
        levels.append(info["level"])
    assert levels[0] == 2 and levels[-1] > 2.3


def test_an_action_in_a_reasoning_block_is_not_carried_out():
    env = ogive.make("constraints", level=1)
    env.reset(seed=1)
    plain = env.step("check")
    env.reset(seed=1)
    assert env.step("<think>\ngiveup\n</think>\ncheck") == plain


def test_a_reward_is_refused_for_another_familys_case_or_for_messages():
    (case,) = ogive.sample("arithmetic", 5, seed=1)
    with pytest.raises(ogive.UsageError, match="its own family"):
        ogive.reward("sat", case, "ANSWER: 1")
    with pytest.raises(ogive.UsageError, match="not list"):
        ogive.reward("arithmetic", case, [{"role": "assistant", "content": "ANSWER: 1"}])


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: ogive.make(int),
        lambda: ogive.make("sat", level="3"),
        lambda: ogive.make("sat", ogive.Curriculum(ogive.Dial("size", 10, 20))).reset(),
        lambda: ogive.sample("sat", count=0),
        lambda: ogive.reward("sat", {"prompt": "", "key": "{}"}, ""),
        lambda: ogive.run("baseline/weak", int),
    ],
)
def test_a_mistaken_argument_is_a_usage_error(mistake):
    with pytest.raises(ogive.UsageError):
        mistake()


def test_an_environment_dropped_in_play_ends_its_episode_quietly(caplog):
    ogive.make("constraints", level=1).reset()
    ogive.make("constraints", level=1).close()  # Gives the loop a turn.
    gc.collect()
    assert not caplog.records


@pytest.mark.parametrize("reply", ["ANSWER: {}", "It is 1{}.", "<think>ANSWER: {}</think>"])
def test_one_reply_ends_alike_with_a_clock_and_without(reply):
    """Without one, the episode is played in the caller's thread."""
    (case,) = ogive.sample("digits", 3, seed=1)
    results = []
    for minutes in (None, 10):
        with ogive.make("digits", 3, minutes=minutes) as env:
            results.append((env.reset(seed=1), env.step(reply.format(case["key"]["answer"]))))
    assert results[0] == results[1]
