import json
from random import Random

import pytest

import ogive
from ogive.core.cases import Case
from ogive.core.moves import Finish, Move, ToolCall
from ogive.core.transcripts import Ending, Outcome
from ogive.families.constraints.prompt import menu, write_brief
from ogive.families.constraints.text_actions import read_lines
from ogive.families.puzzles.wording import read_puzzle
from testkit.play import case_of, play, play_baseline, prepared

FAMILY = prepared("constraints")
CHAIN = """Entities: A, B, C, D
Properties: red, blue, green
1. A and B are different.
2. B and C are different.
3. C and D are different.
4. A is not green.
"""
SOLUTION = "assign A red B blue C red D blue"
AT_ONCE = "AssignMany A red, B blue, C red, D blue"


def chain(*, solvable=True, budget=20, checks=6, tools=True):
    puzzle = read_puzzle(CHAIN if solvable else f"{CHAIN}5. A is green.\n")
    key = {"solvable": True} if solvable else {"solvable": False, "core": [4, 5]}
    brief = write_brief(puzzle, budget, checks, "explore", tools=tools)
    return Case(brief, {"puzzle": puzzle.to_json(), "budget": budget, "checks": checks}, key)


def played(*moves, **options):
    case = chain(**options)

    def script():
        for move in moves:
            yield move if isinstance(move, Move) else FAMILY.read_typed(case.brief, move)

    return play(FAMILY, case, script())


def seen(turn):
    return "\n".join([*turn.observation.results, turn.observation.text])


@pytest.mark.parametrize("tools", [True, False])
def test_a_clean_check_of_a_full_assignment_ends_play(tools):
    transcript, verdict = played(
        "assign A red; check", "assign B red\ncheck", f"{SOLUTION}, check, giveup", tools=tools
    )
    first, second, last = map(seen, transcript.turns)
    assert "B unassigned" in first and "Violated: none." in first and "Actions available: 18." in first
    assert "Violated:\n1. A and B are different." in second
    assert "The session has ended." in last
    assert len(transcript.turns[-1].observation.results) == (6 if tools else 0)
    assert (verdict.outcome, verdict.measures["speed"]) == (Outcome.PASS, 2 / 6)


def test_typed_pairs_need_no_verb():
    verdict = played("A red", "b=blue, C: red", "A contradiction.", "d blue check")[1]
    assert (verdict.outcome, verdict.measures["actions"]) == (Outcome.PASS, 5)


def test_a_reply_with_no_action_gets_one_reminder():
    transcript, verdict = played("Hello there.", "assign A red", "Let me think.", "I see no point.")
    assert [("GiveUp: Ends" in turn.observation.text) for turn in transcript.turns] == [
        True,
        False,
        True,
        False,
    ]
    assert (verdict.outcome, verdict.measures["actions"]) == (Outcome.UNREADABLE, 1)


CUT, REFUSAL = Move(calls=(ToolCall.of("GiveUp"),), finish=Finish.TRUNCATED), Move(finish=Finish.REFUSED)


@pytest.mark.parametrize(
    ("moves", "options", "expected"),
    [
        ([SOLUTION], {}, ("pass", "hit", "submitted")),
        ([SOLUTION], {"budget": 4}, ("pass", "hit", "submitted")),
        ([SOLUTION], {"budget": 3}, ("exhausted", "miss", "exhausted")),
        ([SOLUTION, "assign D red"], {"budget": 5}, ("wrong", "miss", "submitted")),
        ([SOLUTION, "giveup"], {}, ("wrong", "miss", "gave-up")),
        ([SOLUTION, CUT], {}, ("truncated", "miss", "truncated")),
        (["check", "giveup"], {"solvable": False, "budget": 2}, ("pass", "correct-rejection", "gave-up")),
        ([SOLUTION], {"solvable": False}, ("wrong", "false-alarm", "submitted")),
        (["It has no solution."], {"solvable": False}, ("unreadable", "false-alarm", "stopped")),
        ([CUT], {"solvable": False}, ("truncated", "false-alarm", "truncated")),
        ([REFUSAL], {"solvable": False}, ("refused", "false-alarm", "refused")),
    ],
)
def test_each_ending_is_counted(moves, options, expected):
    verdict = played(*moves, **options)[1]
    assert (verdict.outcome, verdict.measures["detection"], verdict.measures["decision"]) == expected


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (ToolCall.of("Assign", entity="Z", property="red"), "Unknown entity 'Z'."),
        (ToolCall.of("Assign", entity="A", property="pink"), "Unknown property 'pink'."),
        (ToolCall.of("Assign", entity=["A"], property=3), "Assign takes an entity and a property."),
        (ToolCall("", "Assign", '{"entity": "A", '), "Assign takes an entity and a property."),
        (ToolCall("", "Assign", "[" * 100_000), "Assign takes an entity and a property."),
        (ToolCall.of("Solve" * 99), f"Unknown action '{'Solve' * 6}"[:-1]),
        (ToolCall.of("AssignMany", assignments="A green, Z red"), "Unknown entity 'Z'. Nothing was set."),
        (ToolCall.of("AssignMany", assignments="A green, B pink"), "Unknown property 'pink'."),
        (ToolCall.of("AssignMany", assignments="A green, B"), "AssignMany takes pairs"),
        (ToolCall.of("AssignMany", assignments=None), "AssignMany takes pairs"),
        (ToolCall("", "AssignMany", "[" * 100_000), "AssignMany takes pairs"),
    ],
    ids=range(11),
)
def test_a_bad_action_gets_a_short_error_and_costs_one(call, message):
    transcript, verdict = played(Move(calls=(call,)), f"{SOLUTION} check")
    (result,) = transcript.turns[0].observation.results
    assert result.startswith(message) and len(result) < 120
    assert result.endswith("Actions available: 19. Checks available: 6.")
    assert (verdict.outcome, verdict.measures["speed"]) == (Outcome.PASS, 2 / 3)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("assign a RED", "Assign a RED"),
        ("1. **Assign A red**\n2. `Assign(B, blue)`\n- Check.", "Assign A red|Assign B blue|Check"),
        ("```\nAssign A = red  # forced\nCheck()\n```", "Assign A red|Check"),
        ('ACTION: Assign(entity="E07", property="red")', "Assign E07 red"),
        ('Assign {"entity": "A", "property": "red"}', "Assign A red"),
        ("Step 1: Assign red to A (by constraint 2)", "Assign A red"),
        ("assign A red, B blue and then check", "Assign A red|Assign B blue|Check"),
        ("Now I will assign:\nAssign A red", "Assign A red"),
        ("That is a contradiction.\n\nGive up", "GiveUp"),
        ("give_up", "GiveUp"),
        ("Assign A red (then B blue)\nAssign (B, green)", "Assign A red|Assign B green"),
        ("Paint A red\nSolve()", "Paint|Solve"),
        ("chek", "chek"),
        ("asign a red", "asign"),
        ("assign a red b", "Assign"),
        ("assign A", "Assign A"),
        ("assign Zebra pink", "Assign Zebra pink"),
        ("I will not give up.", ""),
        ("Give up?", ""),
        ("Check constraint 3 first.\n**Check:**\n## Check", ""),
        ("If I assign A red then B fails.\nSo B blue\nA is red", ""),
        ("Hence B blue\nTherefore C red\nE07 E08 different\nCheck", "Check"),
        ("<think>\nGiveUp\n</think>\nCheck", "Check"),
        ("<think>\nGiveUp", ""),
        ("~~GiveUp~~", ""),
        ("The actions are\n- Assign <entity> <property>\n- Check\n- GiveUp", ""),
        ("1. Assign (sets a property)\n2. Check (lists violations)\n3. GiveUp (ends it)", ""),
        ("Assign, Check, GiveUp", ""),
        ("AssignMany A red, B blue; Check", "AssignMany A red, B blue|Check"),
        ('1. `assign_many(assignments="A=red, B=blue")`', "AssignMany A red, B blue"),
        ("AssignMany:\nE01 red, E02 blue,\nE03 red\nCheck", "AssignMany E01 red, E02 blue, E03 red|Check"),
        ("AssignMany A red, B, C blue\nCheck", "AssignMany|Check"),
        ("I could AssignMany A red, B blue later.\nAssignMany sets several at once.", ""),
        (menu(tools=False), ""),
    ],
)
def test_actions_are_read_from_text_and_prose_is_not(text, expected):
    assert "|".join(action.line() for action in read_lines(text, terse=True)) == expected


@pytest.mark.parametrize("spec", ["constraints", "constraints:actions=text"])
def test_no_jumble_crashes_an_episode_or_outlasts_its_budget(spec):
    family, random = prepared(spec), Random(0)
    words = ["Assign", "AssignMany", "check", "A", "b", "red", "blue", "\n", "\n", "(", ")"]
    words += ["\ud800", "\0", "{", "<think>"]

    def jumble():
        return " ".join(random.choices(words, k=random.randint(0, 6)))

    def script():
        while True:
            calls = [ToolCall("", random.choice(words), jumble()) for _ in range(random.randint(0, 2))]
            yield Move(jumble(), tuple(calls))

    for index in range(40):
        case = case_of(family, 2, index)
        transcript, verdict = play(family, case, script())
        assert transcript.ending in (Ending.FINISHED, Ending.OUT_OF_ACTIONS)
        assert all(len(turn.observation.results) == len(turn.move.calls) for turn in transcript.turns)
        assert verdict.measures["actions"] <= case.world["budget"]
        assert json.loads(json.dumps(verdict.measures)) == verdict.measures


@pytest.mark.parametrize(
    ("moves", "expected"),
    [
        (f"{SOLUTION} check", {"solved_before_acting": True, "speed": 1, "behaviour": 1, "check_share": 0.2}),
        (SOLUTION, {"solved_before_acting": True, "speed": 1, "unchecked_submission": True}),
        (f"check {SOLUTION} check", {"solved_before_acting": True, "speed": 2 / 3}),
        (f"assign A red check {SOLUTION}", {"solved_before_acting": False, "revisited_states": 0}),
        ("assign A red A blue A red", {"revisited_states": 1, "unchecked_submission": None}),
        # A swap passes through a violation, and mends what it breaks.
        ("assign A red B blue check assign A blue B red", {"repairs": 1, "harmful_repairs": 0}),
        ("assign A red B red C blue check assign B blue check", {"repairs": 1, "harmful_repairs": 1}),
        ("giveup", {"failure": "giving-up-early", "failure_evidence": "Gave up after 1 action."}),
        ("assign A red B blue C red D red", {"failure": "confident-and-wrong", "unchecked_submission": True}),
        (f"{AT_ONCE}; check", {"solved_before_acting": True, "speed": 1, "behaviour": 1, "actions": 2}),
        (
            f"AssignMany A blue, B red\n{AT_ONCE}; check",
            {"repairs": 1, "revisited_states": 0, "speed": 2 / 3},
        ),
        (f"{AT_ONCE}\nAssignMany A blue, B red\n{AT_ONCE}", {"revisited_states": 1}),
        (f"AssignMany A red, B red; check\n{AT_ONCE}", {"solved_before_acting": False, "harmful_repairs": 0}),
        (CUT, {"failure": "unclassed", "behaviour": None}),
    ],
)
def test_behaviour_is_read_from_the_log(moves, expected):
    measures = played(moves)[1].measures
    assert {name: measures[name] for name in expected} == expected


@pytest.mark.parametrize(
    "move",
    [
        AT_ONCE,
        Move(AT_ONCE),
        Move(calls=(ToolCall.of("AssignMany", assignments="a red, b BLUE, C: red; D=blue"),)),
        Move(calls=(ToolCall.of("assign_many", assignments=["A red", "B blue", "C red", "D blue"]),)),
        Move(
            calls=(ToolCall.of("AssignMany", assignments={"A": "red", "B": "blue", "C": "red", "D": "blue"}),)
        ),
    ],
    ids=range(5),
)
def test_many_entities_cost_one_action(move):
    transcript, verdict = played(move, "check", budget=2)
    assert "Set 4 of the 4 entities.\nActions available: 1." in seen(transcript.turns[0])
    assert (verdict.outcome, verdict.measures["speed"], verdict.measures["behaviour"]) == (Outcome.PASS, 1, 1)


def test_an_error_in_a_list_sets_nothing():
    transcript, _ = played("AssignMany A red, Z blue; check")
    assert "State: A unassigned" in seen(transcript.turns[0])


def test_a_check_beyond_the_allowance_shows_nothing_and_leaves_play_open():
    transcript, verdict = played("assign A red B red; check", "check", "giveup", checks=1, solvable=False)
    first, second, _ = map(seen, transcript.turns)
    assert "A and B are different" in first and "Checks available: 0." in first
    assert second.startswith("No Checks are left.\nActions available: 16.")
    assert (verdict.outcome, verdict.measures["checks"]) == (Outcome.PASS, 1)


@pytest.mark.parametrize("entry", ["assign {} {}", "AssignMany {} {}"])
def test_a_solution_entered_one_entity_a_turn_is_flawless(entry):
    family = prepared("constraints:solvable=1")
    case = case_of(family, 10)
    lines = [*(entry.format(*pair) for pair in case.key["solution"].items()), "check"]
    verdict = play(family, case, (family.read_typed(case.brief, line) for line in lines))[1]
    assert (verdict.outcome, verdict.measures["speed"], verdict.measures["behaviour"]) == (Outcome.PASS, 1, 1)
    assert verdict.measures["actions"] == len(lines)


@pytest.mark.parametrize("spec", ["constraints", "constraints:actions=text"])
def test_a_learner_is_told_one_way_to_act(spec):
    environment = ogive.make(spec)
    prompt, _ = environment.reset(seed=1)
    reminder, *_ = environment.step("Let me think about it.")
    environment.close()
    assert "GiveUp: Ends" in reminder
    assert "tool" not in prompt + reminder
    assert prompt.count("Write ") == 1


def test_stronger_baselines_pass_more_of_the_default_mix():
    cases = [case_of(FAMILY, level, index) for index, level in enumerate(FAMILY.design.levels * 3)]
    weak, medium, strong = (
        sum(play_baseline(FAMILY, case, strength)[1].score for case in cases)
        for strength in ("weak", "medium", "strong")
    )
    assert weak < medium < strong


def test_version_1_has_no_assign_many_and_counts_every_assign():
    family = prepared("constraints@1:solvable=1")
    case = case_of(family, 3)
    assert [tool.name for tool in case.brief.tools] == ["Assign", "Check", "GiveUp"]
    calls = [ToolCall.of("Assign", entity=e, property=name) for e, name in case.key["solution"].items()]
    moves = [
        Move(calls=(ToolCall.of("AssignMany", assignments="A red"),)),
        Move(calls=(*calls, ToolCall.of("Check"))),
    ]
    transcript, verdict = play(family, case, (move for move in moves))
    assert transcript.turns[0].observation.results == (
        "Unknown action 'AssignMany'.\nActions available: 19.",
    )
    assert verdict.measures["speed"] == (len(calls) + 1) / (len(calls) + 2)
