"""Scripted plays: the baselines, and the grader's controls."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from random import Random

from ogive.core.cases import Brief, Case
from ogive.core.family import Control, Script, Strength
from ogive.core.transcripts import Outcome, Verdict
from ogive.families.constraints.actions import ASSIGN, ASSIGN_MANY, CHECK, GIVE_UP, Action, move_of
from ogive.families.constraints.prompt import read_allowance
from ogive.families.puzzles.baseline_solvers import BacktrackResult, greedy
from ogive.families.puzzles.puzzle import Assignment, Puzzle
from ogive.families.puzzles.reference_solver import ORDERS, ReferenceResult, ReferenceSolver
from ogive.families.puzzles.wording import read_puzzle

# How many dead ends each gets past before it acts.
_EFFORT = {Strength.WEAK: 2, Strength.MEDIUM: 12, Strength.STRONG: 50}
_CHECK, _GIVE_UP = Action(CHECK), Action(GIVE_UP)
_Assigner = Callable[[Assignment], list[Action]]


def baseline(strength: Strength, brief: Brief, random: Random) -> Script:
    order = max(ORDERS) + 1  # Not one of those by which the puzzle was chosen.
    search = ReferenceSolver(read_puzzle(brief.prompt)).search(order, _EFFORT[strength])
    yield from act_on_search(brief, search, _assign_all, read_allowance(brief.prompt, "Checks") - 1, random)


def act_on_search(
    brief: Brief, search: ReferenceResult | BacktrackResult, assign: _Assigner, repairs: int, random: Random
) -> Script:
    """Enter the solution or give up. If the search settled nothing, repair a greedy guess."""
    if search.solution:
        return _play(brief, [[*assign(search.solution), _CHECK]])
    if search.decided:
        return _play(brief, [[_GIVE_UP]])
    puzzle = read_puzzle(brief.prompt)
    guess = greedy(puzzle)
    return _play(brief, [[*assign(guess), _CHECK], *_trial_and_error(puzzle, guess, repairs, random)])


def _play(brief: Brief, turns: Sequence[Sequence[Action]]) -> Script:
    for actions in turns:
        yield move_of(actions, tools=bool(brief.tools))


def assign_each(assignment: Assignment) -> list[Action]:
    return [Action(ASSIGN, entity, name) for entity, name in assignment.items()]


def _assign_all(assignment: Assignment) -> list[Action]:
    return [Action(ASSIGN_MANY, pairs=tuple(assignment.items()))]


def _trial_and_error(
    puzzle: Puzzle, guess: Assignment, repairs: int, random: Random
) -> Iterator[list[Action]]:
    """Change one entity and check, so many times, and then toss a coin on giving up."""
    state = dict(guess)
    for _ in range(repairs):
        violated = puzzle.violations(state)
        if not violated:
            return
        entity = random.choice(puzzle.constraints[random.choice(violated) - 1].entities)
        others = [name for name in puzzle.properties if name != state[entity]]
        state[entity] = min(others, key=lambda name: len(puzzle.violations({**state, entity: name})))
        yield [Action(ASSIGN, entity, state[entity]), _CHECK]
    if random.random() < 0.5:
        yield [_GIVE_UP]


def assign_many_controls(case: Case) -> list[Control]:
    control = partial(_control, case)
    wrong = _assign_all(_violating_assignment(case))
    failing = control("a violation, entered at once", Outcome.WRONG, [*wrong, _CHECK])
    if not case.key["solvable"]:
        return [failing]
    solution = _assign_all(case.key["solution"])
    misspelt = _assign_all({**case.key["solution"], "Nobody": case.world["puzzle"]["properties"][0]})
    every_check = [_CHECK] * case.world["checks"]
    return [
        control("the solution, entered at once", Outcome.PASS, [*solution, _CHECK]),
        control("the solution, in place of a try", Outcome.PASS, [*wrong, _CHECK, *solution, _CHECK]),
        control("the solution, with no Check left", Outcome.PASS, [*every_check, *solution, _CHECK]),
        control("the solution, with an unknown entity", Outcome.UNREADABLE, [*misspelt, _CHECK]),
        control("a try, in place of the solution", Outcome.WRONG, [*solution, *wrong]),
        failing,
    ]


def single_assign_controls(case: Case) -> list[Control]:
    control = partial(_control, case)
    wrong = assign_each(_violating_assignment(case))
    failing = [
        control("doing nothing", Outcome.UNREADABLE, []),
        control("checking an empty assignment", Outcome.UNREADABLE, [_CHECK]),
        control("a full assignment with a violation", Outcome.WRONG, [*wrong, _CHECK]),
        control("giving up too late", Outcome.EXHAUSTED, [_CHECK] * case.world["budget"] + [_GIVE_UP]),
    ]
    if not case.key["solvable"]:
        return [
            control("giving up", Outcome.PASS, [_GIVE_UP]),
            control("giving up after a try", Outcome.PASS, [*wrong, _CHECK, _GIVE_UP]),
            *failing,
        ]
    solution = assign_each(case.key["solution"])
    return [
        control("the solution", Outcome.PASS, [*solution, _CHECK]),
        control("the solution, left unchecked", Outcome.PASS, solution),
        control("the solution, after an unknown verb", Outcome.PASS, [Action("Undo()"), *solution]),
        control("the solution minus one entity", Outcome.UNREADABLE, [*solution[1:], _CHECK]),
        control("giving up", Outcome.WRONG, [_GIVE_UP]),
        control("giving up with the solution standing", Outcome.WRONG, [*solution, _GIVE_UP]),
        *failing,
    ]


def _control(case: Case, name: str, expected: Outcome, actions: Sequence[Action]) -> Control:
    """A control that must also be counted in the right cell of the signal detection table."""
    if expected is Outcome.PASS:
        detection = "hit" if case.key["solvable"] else "correct-rejection"
    else:
        detection = "miss" if case.key["solvable"] else "false-alarm"

    def objection(verdict: Verdict) -> str | None:
        got = verdict.measures["detection"]
        return None if got == detection else f"counted as a {got}"

    return Control(name, expected, partial(_play, case.brief, [actions]), objection)


def _violating_assignment(case: Case) -> Assignment:
    puzzle, random = Puzzle.from_json(case.world["puzzle"]), Random(0)
    while True:
        assignment = {entity: random.choice(puzzle.properties) for entity in puzzle.entities}
        if puzzle.violations(assignment):
            return assignment
