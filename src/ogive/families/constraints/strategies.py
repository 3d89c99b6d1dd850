"""Scripted plays: the baselines, and the grader's controls."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from random import Random

from ogive.core.cases import Brief, Case
from ogive.core.family import Control, Script, Strength
from ogive.core.transcripts import Outcome, Verdict
from ogive.families.constraints.actions import ASSIGN, CHECK, GIVE_UP, Action, move_of
from ogive.families.constraints.prompt import read_budget
from ogive.families.puzzles.model import Assignment, Puzzle
from ogive.families.puzzles.search import backtrack, greedy
from ogive.families.puzzles.wording import read_puzzle

# How many assignments each tries in its head, and whether it looks ahead.
_EFFORT = {Strength.WEAK: (8, False), Strength.MEDIUM: (160, False), Strength.STRONG: (50, True)}
_CHECK, _GIVE_UP = Action(CHECK), Action(GIVE_UP)


def baseline(strength: Strength, brief: Brief, random: Random) -> Script:
    """Search first. If that settles nothing, patch a greedy guess while the actions last."""
    puzzle = read_puzzle(brief.prompt)
    nodes, look_ahead = _EFFORT[strength]
    found = backtrack(puzzle, nodes, look_ahead=look_ahead)
    if found.decided:
        turns = [[*entering(found.solution), _CHECK] if found.solution else [_GIVE_UP]]
    else:
        turns = list(_trial_and_error(puzzle, read_budget(brief.prompt), random))
    yield from playing(brief, turns)


def playing(brief: Brief, turns: Sequence[Sequence[Action]]) -> Script:
    for actions in turns:
        yield move_of(actions, tools=bool(brief.tools))


def entering(assignment: Assignment) -> list[Action]:
    return [Action(ASSIGN, entity, name) for entity, name in assignment.items()]


def _trial_and_error(puzzle: Puzzle, budget: int, random: Random) -> Iterator[list[Action]]:
    state = greedy(puzzle)
    yield [*entering(state), _CHECK]
    for _ in range((budget - len(state) - 2) // 2):
        if not (violated := puzzle.violations(state)):
            return
        entity = random.choice(puzzle.constraints[random.choice(violated) - 1].entities)
        others = [name for name in puzzle.properties if name != state[entity]]
        costs = {name: len(puzzle.violations({**state, entity: name})) for name in others}
        state[entity] = min(costs, key=costs.__getitem__)
        yield [Action(ASSIGN, entity, state[entity]), _CHECK]
    if random.random() < 0.5:
        yield [_GIVE_UP]


def controls(case: Case) -> list[Control]:
    def control(name: str, expected: Outcome, detection: str, actions: Sequence[Action]) -> Control:
        return Control(name, expected, partial(playing, case.brief, [actions]), _demanding(detection))

    puzzle = Puzzle.from_json(case.world["puzzle"])
    error = "miss" if case.key["solvable"] else "false-alarm"
    wrong = entering(_violating(puzzle))
    failing = [
        control("doing nothing", Outcome.UNREADABLE, error, []),
        control("checking an empty assignment", Outcome.UNREADABLE, error, [_CHECK]),
        control("a full assignment with a violation", Outcome.WRONG, error, [*wrong, _CHECK]),
        control("giving up too late", Outcome.EXHAUSTED, error, [_CHECK] * case.world["budget"] + [_GIVE_UP]),
    ]
    if not case.key["solvable"]:
        return [
            control("giving up", Outcome.PASS, "correct-rejection", [_GIVE_UP]),
            control("giving up after a try", Outcome.PASS, "correct-rejection", [*wrong, _CHECK, _GIVE_UP]),
            *failing,
        ]
    solution = entering(case.key["solution"])
    return [
        control("the solution", Outcome.PASS, "hit", [*solution, _CHECK]),
        control("the solution, left unchecked", Outcome.PASS, "hit", solution),
        control("the solution, after an unknown verb", Outcome.PASS, "hit", [Action("Undo()"), *solution]),
        control("the solution less one entity", Outcome.UNREADABLE, error, [*solution[1:], _CHECK]),
        control("giving up", Outcome.WRONG, error, [_GIVE_UP]),
        control("giving up with the solution standing", Outcome.WRONG, error, [*solution, _GIVE_UP]),
        *failing,
    ]


def _demanding(detection: str) -> Callable[[Verdict], str | None]:
    def objection(verdict: Verdict) -> str | None:
        got = verdict.measures["detection"]
        return None if got == detection else f"counted as a {got}"

    return objection


def _violating(puzzle: Puzzle) -> Assignment:
    random = Random(0)
    while True:
        assignment = {entity: random.choice(puzzle.properties) for entity in puzzle.entities}
        if puzzle.violations(assignment):
            return assignment
