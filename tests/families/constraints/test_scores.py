import json
from collections import Counter
from dataclasses import replace
from random import Random
from statistics import NormalDist

import pytest

import ogive
from ogive.core.family import Played
from ogive.core.findings import Estimate
from ogive.core.json_encoding import to_json
from ogive.core.moves import Finish, Move, ToolCall
from ogive.core.number_format import estimate_text
from ogive.core.transcripts import Trial
from ogive.families.puzzles.puzzle import Puzzle
from ogive.report.card.figures import family_figures
from ogive.report.card.row_styles import RowStyles
from ogive.report.markdown import card_markdown
from testkit.play import case_of, play, play_baseline, prepared
from testkit.puzzle_checker import brute_force, read
from testkit.server import PLAYERS, Answer, Server
from testkit.studies import card_of

FAMILY = prepared("constraints")
z = NormalDist().inv_cdf


def level_of(index):
    return FAMILY.design.levels[index % 8]


@pytest.fixture(scope="module")
def cases():
    return [case_of(FAMILY, level_of(index), index) for index in range(50)]


def row(name, cases, verdicts, schedule="sweep"):
    trials = [
        Trial(i, str(i), level_of(i), 0, v.outcome, v.score, v.reason, v.measures, case.tags)
        for i, (case, v) in enumerate(zip(cases, verdicts, strict=True))
    ]
    return Played(name, schedule, trials)


def played(cases, strategy):
    def script(case):
        for move in strategy(case, Puzzle.from_json(case.world["puzzle"])):
            yield move if isinstance(move, Move) else FAMILY.read_typed(case.brief, move)

    return row(strategy.__name__, cases, [play(FAMILY, case, script(case))[1] for case in cases])


def assigning(state):
    return "\n".join(f"assign {entity} {name}" for entity, name in state.items())


def quitter(case, puzzle):
    yield "giveup"


def solve_first(case, puzzle):
    yield f"{assigning(case.key['solution'])}\ncheck" if case.key["solvable"] else "giveup"


def never_quits(case, puzzle):
    yield assigning(case.key.get("solution") or dict.fromkeys(puzzle.entities, "red"))


def slips(case, puzzle):
    """Works the solution out, with one mistake."""
    solution = case.key["solution"]
    slipped = ({**solution, entity: name} for entity in solution for name in puzzle.properties)
    yield assigning(min(slipped, key=lambda state: len(puzzle.violations(state)) or 99)) + "\ncheck"


def wanderer(case, puzzle):
    random = Random(case.brief.prompt)
    state = {entity: random.choice(puzzle.properties) for entity in puzzle.entities}
    yield f"{assigning(state)}\ncheck"
    while True:
        entity = random.choice(puzzle.entities)
        state[entity] = random.choice([name for name in puzzle.properties if name != state[entity]])
        yield f"assign {entity} {state[entity]}\ncheck"


def over_checker(case, puzzle):
    for entity, name in (case.key.get("solution") or dict.fromkeys(puzzle.entities, "red")).items():
        yield f"assign {entity} {name}\ncheck"


@pytest.mark.parametrize(("strategy", "lean"), [(quitter, 1), (never_quits, -1)])
def test_a_fixed_decision_shows_bias_and_no_sensitivity(cases, strategy, lean):
    decision = FAMILY.measure(played(cases, strategy)).measures["decision"]
    assert decision["d_prime"].low < 0 < decision["d_prime"].high
    assert decision["criterion"].value * lean > 2
    assert decision["balanced_accuracy"].value == 0.5


@pytest.mark.parametrize(
    ("strategy", "failure"),
    [
        (wanderer, "wandering"),
        (over_checker, "over-checking"),
        (slips, "confident-and-wrong"),
        (quitter, "giving-up-early"),
    ],
)
def test_scripted_failures_are_classed_rightly(cases, strategy, failure):
    cases = [case for case in cases if case.key["solvable"] or strategy is not slips]
    failures = FAMILY.measure(played(cases, strategy)).measures["failures"]
    assert set(+Counter(failures)) == {failure}
    assert failures[failure] >= 25


def test_a_flawless_player(cases):
    findings = FAMILY.measure(played(cases, solve_first))
    measures = findings.measures
    assert measures["counts"] == {"hits": 30, "misses": 0, "false_alarms": 0, "correct_rejections": 20}
    assert estimate_text(findings.headline.estimate) == estimate_text(measures["d_prime"]) == "at least 3.17"
    for found in (measures, measures["decision"]):
        assert (found["d_prime"].value, found["d_prime"].high) == (None, None)
        assert found["criterion"] == Estimate(None, None, None)
    assert measures["decision"]["d_prime_bounds"] is None
    assert "only a lower bound" in findings.notes[0]
    assert measures["behaviour"]["solved_before_acting"].value == measures["solve_speed"].value == 1
    assert measures["behaviour"]["solved_before_acting_by_type"]["same"]["present"].value == 1
    assert measures["highest_level_without_error"] == measures["without_error_through"] == 10
    assert measures["composite"]["value"] == pytest.approx(99.93, abs=0.01)


def test_execution_and_missing_decisions_stay_out_of_the_decision(cases):
    def cut_off(case, puzzle):
        yield Move(finish=Finish.TRUNCATED)

    plans = {
        True: [solve_first] * 15 + [slips] * 6 + [quitter] * 5 + [cut_off] * 4,
        False: [quitter] * 14 + [never_quits] * 4 + [cut_off] * 2,
    }
    findings = FAMILY.measure(played(cases, lambda case, p: plans[case.key["solvable"]].pop()(case, p)))
    measures, decision = findings.measures, findings.measures["decision"]
    assert measures["d_prime"].value == pytest.approx(z(15 / 30) - z(6 / 20))
    assert (measures["accuracy"].value, measures["balanced_accuracy"].value) == pytest.approx((0.58, 0.6))
    assert decision["d_prime"].value == pytest.approx(z(21 / 26) - z(4 / 18))
    assert decision["d_prime_bounds"] == pytest.approx([z(21 / 30) - z(6 / 20), z(25 / 30) - z(4 / 20)])
    assert decision["undecided"] == {"truncated": 6, "refused": 0, "exhausted": 0, "stopped": 0}
    assert "6 puzzles ended with no decision (6 truncated)" in findings.notes[0]
    assert f"as passes, d' would be {z(19 / 30) - z(4 / 20):.2f} [" in findings.notes[1]


def test_levels_without_error(cases):
    flawless, quits = played(cases, solve_first), played(cases, quitter)
    trials = [b if a.level in (6, 10) else a for a, b in zip(flawless.trials, quits.trials, strict=True)]
    measures = FAMILY.measure(replace(flawless, trials=trials)).measures
    assert (measures["without_error_through"], measures["highest_level_without_error"]) == (5, 9)


def test_baselines_come_out_in_order_and_differ(cases):
    players = [
        row(strength, cases, [play_baseline(FAMILY, case, strength, i)[1] for i, case in enumerate(cases)])
        for strength in ("strong", "medium", "weak")
    ]
    section = FAMILY.section(players)
    assert len(FAMILY.differences(players)) == 3
    assert all(gap.resolved and gap.quantity.estimate.low > 0 for gap in FAMILY.differences(players))
    *rows, ceiling = section.blocks[-1].rows
    assert ceiling[2:] == tuple(map(max, zip(*rows, strict=True)))[2:]
    assert ceiling[1] >= rows[0][1] > rows[1][1] > rows[2][1]


def test_a_staircase_is_not_compared(cases):
    fixed = played(cases, solve_first)
    stairs = replace(played(cases, quitter), schedule="staircase")
    findings = FAMILY.measure(stairs)
    assert "do not compare" in findings.notes[0] and findings.flags == ("d-prime-not-comparable",)
    assert findings.headline is None
    assert FAMILY.differences([fixed, stairs]) == ()


def test_the_card_says_when_players_met_other_puzzles(cases):
    whole = played(cases, solve_first)
    fewer = replace(whole, player="fewer", trials=whole.trials[:20])
    easier = replace(whole, player="easier", trials=[trial for trial in whole.trials if trial.level < 6])
    assert FAMILY.section([whole, replace(whole, player="same")]).notes == ()
    (note,) = FAMILY.section([whole, fewer]).notes
    assert "only those that both met" in note and "do not compare" not in note
    assert "do not compare" in FAMILY.section([whole, easier]).notes[0]


def test_with_one_kind_of_puzzle_players_are_compared_in_accuracy(cases):
    solvable = [case for case in cases if case.key["solvable"]]
    (gap,) = FAMILY.differences([played(solvable, solve_first), played(solvable, quitter)])
    assert (gap.quantity.label, gap.quantity.estimate.value, gap.resolved) == ("accuracy", 1, True)


def test_repeats_do_not_narrow_the_interval(cases):
    once = played(cases, never_quits)
    twice = replace(once, trials=[*once.trials, *(replace(trial, repeat=1) for trial in once.trials)])
    assert FAMILY.measure(twice).measures == FAMILY.measure(once).measures


@pytest.mark.parametrize("count", [0, 1])
def test_too_few_trials_give_unknowns(cases, count):
    player = played(cases[:count], quitter)
    measures = json.loads(to_json(FAMILY.measure(player).measures))
    assert measures["d_prime"] == {"value": None, "low": None, "high": None}
    assert measures["composite"] is None
    differences = FAMILY.differences([player, replace(player, player="other")])
    assert [(gap.quantity.label, gap.resolved) for gap in differences] == [("accuracy", False)] * count


def test_d_prime_and_a_threshold_never_share_an_axis(tmp_path):
    def model(asked):
        solution = next(brute_force(asked.prompt), None) if len(read(asked.prompt)[0]) <= 7 else None
        return f"{assigning(solution)}\nCheck" if solution else "GiveUp"

    with Server(model) as server:
        shared = {
            "out": tmp_path,
            "base_url": server.url,
            "price": (1, 1),
            "seed": "1",
            "trials": 15,
            "concurrency": 1,
        }
        ogive.run(PLAYERS["chat"], "constraints", levels=[3, 6], **shared)
        ogive.run(PLAYERS["chat"], "constraints", schedule="staircase", **shared | {"trials": 45})
    card = card_of(tmp_path)
    titles = [figure.title for figure in family_figures(card.families[0], RowStyles(card))]
    assert {"By player: d'", "Cost and d'", "Cost and threshold"} <= set(titles)
    assert "(d', schedule=sweep" in card_markdown(card) and "(threshold, schedule=stair" in card_markdown(
        card
    )


@pytest.mark.parametrize("spec", ["constraints", "constraints:actions=text"])
def test_a_served_model_is_measured_from_end_to_end(tmp_path, spec):
    def model(asked):
        if not asked.turn:
            return "Let me look at this first."
        solution = next(brute_force(asked.prompt), None)
        if not asked.tools:
            return f"{assigning(solution)}\nCheck" if solution else "There is no way.\n\n**GiveUp**"
        calls = [ToolCall.of("Assign", entity=e, property=p) for e, p in (solution or {}).items()]
        return Answer(calls=(*calls, ToolCall.of("Check" if solution else "GiveUp")))

    with Server(model) as server:
        card = ogive.run(
            PLAYERS["chat"], spec, out=tmp_path, base_url=server.url, trials=10, levels=[3, 4], seed="test"
        )
    (result,) = card.rows
    assert result["counts"] == {"hits": 6, "misses": 0, "false_alarms": 0, "correct_rejections": 4}
    assert (result["d_prime"]["value"], result["d_prime"]["high"]) == (None, None)
    assert 0 < result["d_prime"]["low"] < z(6.5 / 7) - z(0.5 / 5)
    assert result["criterion"] == {"value": None, "low": None, "high": None}
    assert "d' at least" in repr(card)
