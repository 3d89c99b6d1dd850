"""The rules of play."""

from collections.abc import Sequence
from dataclasses import dataclass

from ogive.core.moves import Json, Move, Observation
from ogive.core.text import clip
from ogive.core.transcripts import Ending, Step
from ogive.families.constraints.actions import (
    ASSIGN,
    ASSIGN_MANY,
    CHECK,
    GIVE_UP,
    Action,
    read_call,
    read_lines,
)
from ogive.families.constraints.prompt import available
from ogive.families.puzzles.model import Puzzle
from ogive.families.puzzles.wording import numbered

ERROR = "error"  # The verb in the log of an action that changed nothing but the budget.


@dataclass(frozen=True)
class Rules:
    budget: int
    checks: int  # How many of the actions may be Checks.
    reminder: str  # The answer to a reply with no action.
    tools: bool
    many: bool = True  # Whether AssignMany is one of the actions.


class Board:
    """One episode. Each step's facts log the actions that it carried out."""

    def __init__(self, puzzle: Puzzle, rules: Rules) -> None:
        self._puzzle, self._rules = puzzle, rules
        self._left, self._checks_left = rules.budget, rules.checks
        self._assignment: dict[str, str] = {}
        self._ending: Ending | None = None
        self._reminded = False

    async def act(self, move: Move, seconds_left: float | None) -> Step:
        actions = self._read(move)
        if not actions:
            return self._remind()
        self._reminded = False
        log, results = [], []
        for action in actions:
            if self._ending:
                break
            done, result = self._carry_out(action)
            log.append(done.to_json())
            results.append(result)
        results[-1] += "\nThe session has ended." if self._ending else f"\n{self._available()}"
        if move.calls:
            seen = Observation((*results, *["Not carried out."] * (len(actions) - len(results))))
        else:
            seen = Observation(text="\n".join(results))
        return Step(seen, {"actions": log}, self._ending)

    async def collect(self) -> Json:
        return {}

    def _read(self, move: Move) -> list[Action]:
        if move.calls:
            return [read_call(call, many=self._rules.many) for call in move.calls]
        return read_lines(move.text, terse=not self._rules.tools, many=self._rules.many)

    def _available(self) -> str:
        return available(self._left, self._checks_left)

    def _remind(self) -> Step:
        if self._reminded:
            return Step(ending=Ending.FINISHED)
        self._reminded = True
        return Step(Observation(text=f"{self._rules.reminder}\n\n{self._available()}"))

    def _carry_out(self, action: Action) -> tuple[Action, str]:
        self._left -= 1
        if not self._left:
            self._ending = Ending.OUT_OF_ACTIONS
        if action.verb == ASSIGN:
            return self._assign(action)
        if action.verb == ASSIGN_MANY and self._rules.many:
            return self._assign_many(action)
        if action.verb == CHECK and not self._checks_left:
            return Action(ERROR), "No Checks are left."
        if action.verb == CHECK:
            return action, self._check()
        if action.verb == GIVE_UP:
            self._ending = Ending.FINISHED
            return action, "Noted."
        return Action(ERROR), f"Unknown action {clip(action.verb, 30)!a}."

    def _assign(self, action: Action) -> tuple[Action, str]:
        if not action.entity or not action.property:
            return Action(ERROR), "Assign takes an entity and a property."
        if not (entity := _find(action.entity, self._puzzle.entities)):
            return Action(ERROR), f"Unknown entity {clip(action.entity, 30)!a}."
        if not (name := _find(action.property, self._puzzle.properties)):
            return Action(ERROR), f"Unknown property {clip(action.property, 30)!a}."
        self._assignment[entity] = name
        return Action(ASSIGN, entity, name), f"{entity} is now {name}."

    def _assign_many(self, action: Action) -> tuple[Action, str]:
        """All or nothing, so that the player knows what stands after an error."""
        if not action.pairs:
            return Action(ERROR), "AssignMany takes pairs of an entity and a property. Nothing was set."
        assignment = {}
        for given_entity, given_property in action.pairs:
            entity = _find(given_entity, self._puzzle.entities)
            name = _find(given_property, self._puzzle.properties)
            if not entity:
                return Action(ERROR), f"Unknown entity {clip(given_entity, 30)!a}. Nothing was set."
            if not name:
                return Action(ERROR), f"Unknown property {clip(given_property, 30)!a}. Nothing was set."
            assignment[entity] = name
        self._assignment.update(assignment)
        result = f"Set {len(assignment)} of the {len(self._puzzle.entities)} entities."
        return Action(ASSIGN_MANY, pairs=tuple(assignment.items())), result

    def _check(self) -> str:
        self._checks_left -= 1
        puzzle, assignment = self._puzzle, self._assignment
        if puzzle.solved_by(assignment):
            self._ending = Ending.FINISHED
        state = ", ".join(f"{entity} {assignment.get(entity, 'unassigned')}" for entity in puzzle.entities)
        violated = [numbered(puzzle, number) for number in puzzle.violations(assignment)]
        return "\n".join([f"State: {state}.", f"Violated:{'' if violated else ' none.'}", *violated])


def _find(given: str, names: Sequence[str]) -> str | None:
    return next((name for name in names if name.lower() == given.lower()), None)
