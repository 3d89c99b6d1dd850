"""Scripted plays: the baselines, and the grader's controls."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from random import Random

from ogive.core.cases import Brief, Case
from ogive.core.family import Control, Script, Strength
from ogive.core.transcripts import Outcome, Verdict
from ogive.families.constraints.actions import ASSIGN, ASSIGN_MANY, CHECK, GIVE_UP, Action, move_of
from ogive.families.constraints.prompt import read_allowance
from ogive.families.puzzles.model import Assignment, Puzzle
from ogive.families.puzzles.reference import ORDERS, ReferenceSolver
from ogive.families.puzzles.search import greedy
from ogive.families.puzzles.wording import read_puzzle

# How many dead ends each can get past in its head.
_EFFORT = {Strength.WEAK: 2, Strength.MEDIUM: 12, Strength.STRONG: 50}
_CHECK, _GIVE_UP = Action(CHECK), Action(GIVE_UP)


def baseline(strength: Strength, brief: Brief, random: Random) -> Script:
    """Search first. If that settles nothing, patch a greedy guess while the Checks last."""
    puzzle = read_puzzle(brief.prompt)
    # Not one of the orders by which the puzzle was chosen.
    found = ReferenceSolver(puzzle).search(max(ORDERS) + 1, _EFFORT[strength])
    if found.solution:
        turns = [[entering_at_once(found.solution), _CHECK]]
    elif found.decided:
        turns = [[_GIVE_UP]]
    else:
        guess = greedy(puzzle)
        repairs = read_allowance(brief.prompt, "Checks") - 1
        turns = [[entering_at_once(guess), _CHECK], *trial_and_error(puzzle, guess, repairs, random)]
    yield from playing(brief, turns)


def playing(brief: Brief, turns: Sequence[Sequence[Action]]) -> Script:
    for actions in turns:
        yield move_of(actions, tools=bool(brief.tools))


def entering(assignment: Assignment) -> list[Action]:
    return [Action(ASSIGN, entity, name) for entity, name in assignment.items()]


def entering_at_once(assignment: Assignment) -> Action:
    return Action(ASSIGN_MANY, pairs=tuple(assignment.items()))


def trial_and_error(
    puzzle: Puzzle, guess: Assignment, repairs: int, random: Random
) -> Iterator[list[Action]]:
    """Change one entity and check, so many times, and then toss a coin on giving up."""
    state = dict(guess)
    for _ in range(repairs):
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
    return [*single_assign_controls(case), *_assign_many_controls(case)]


def _assign_many_controls(case: Case) -> list[Control]:
    control = partial(_control, case)
    puzzle = Puzzle.from_json(case.world["puzzle"])
    error = "miss" if case.key["solvable"] else "false-alarm"
    wrong = entering_at_once(_violating(puzzle))
    failing = control("a violation, entered at once", Outcome.WRONG, error, [wrong, _CHECK])
    if not case.key["solvable"]:
        return [failing]
    solution = entering_at_once(case.key["solution"])
    misspelt = entering_at_once({**case.key["solution"], "Nobody": puzzle.properties[0]})
    every_check = [_CHECK] * case.world["checks"]
    return [
        control("the solution, entered at once", Outcome.PASS, "hit", [solution, _CHECK]),
        control("the solution, in place of a try", Outcome.PASS, "hit", [wrong, _CHECK, solution, _CHECK]),
        control("the solution, with no Check left", Outcome.PASS, "hit", [*every_check, solution, _CHECK]),
        control("the solution, with an unknown entity", Outcome.UNREADABLE, error, [misspelt, _CHECK]),
        control("a try, in place of the solution", Outcome.WRONG, error, [solution, wrong]),
        failing,
    ]


def single_assign_controls(case: Case) -> list[Control]:
    control = partial(_control, case)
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


def _control(case: Case, name: str, expected: Outcome, detection: str, actions: Sequence[Action]) -> Control:
    return Control(name, expected, partial(playing, case.brief, [actions]), _demanding(detection))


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
