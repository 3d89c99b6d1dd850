"""One episode of `constraints`: carries out the actions, and keeps their budget."""

from dataclasses import dataclass

from ogive.core.moves import Json, Move, Observation
from ogive.core.text import clip
from ogive.core.transcripts import Ending, Step
from ogive.families.constraints.actions import ASSIGN, ASSIGN_MANY, CHECK, GIVE_UP, Action, read_call
from ogive.families.constraints.prompt import available
from ogive.families.constraints.text_actions import read_lines
from ogive.families.puzzles.puzzle import Puzzle
from ogive.families.puzzles.wording import numbered

ERROR = "error"  # The verb in the log of an action that changed nothing but the budget.


@dataclass(frozen=True)
class PlayRules:
    budget: int
    checks: int  # How many of the actions may be Checks.
    reminder: str  # The answer to a reply with no action.
    tools: bool
    many: bool = True  # Whether AssignMany is one of the actions.


class ConstraintsWorld:
    """Holds the assignment. Each step's facts log the actions that it carried out."""

    def __init__(self, puzzle: Puzzle, rules: PlayRules) -> None:
        self._puzzle, self._rules = puzzle, rules
        self._left, self._checks_left = rules.budget, rules.checks
        self._entities = {name.lower(): name for name in puzzle.entities}
        self._properties = {name.lower(): name for name in puzzle.properties}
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
        if self._ending:
            results[-1] += "\nThe session has ended."
        else:
            results[-1] += f"\n{self._available()}"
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
        if error := self._unknown_name(action):
            return Action(ERROR), error
        [(entity, name)] = self._set(action)
        return Action(ASSIGN, entity, name), f"{entity} is now {name}."

    def _assign_many(self, action: Action) -> tuple[Action, str]:
        """Set all or nothing, so that the player knows the state after an error."""
        if not action.pairs:
            return Action(ERROR), "AssignMany takes pairs of an entity and a property. Nothing was set."
        if error := self._unknown_name(action):
            return Action(ERROR), f"{error} Nothing was set."
        pairs = self._set(action)
        return Action(ASSIGN_MANY, pairs=pairs), f"Set {len(pairs)} of the {len(self._entities)} entities."

    def _unknown_name(self, action: Action) -> str | None:
        for entity, name in action.assignments():
            if entity.lower() not in self._entities:
                return f"Unknown entity {clip(entity, 30)!a}."
            if name.lower() not in self._properties:
                return f"Unknown property {clip(name, 30)!a}."
        return None

    def _set(self, action: Action) -> tuple[tuple[str, str], ...]:
        """Assign the action's pairs, and return them as the puzzle spells them."""
        changes = {self._entities[e.lower()]: self._properties[p.lower()] for e, p in action.assignments()}
        self._assignment.update(changes)
        return tuple(changes.items())

    def _check(self) -> str:
        self._checks_left -= 1
        puzzle, assignment = self._puzzle, self._assignment
        if puzzle.solved_by(assignment):
            self._ending = Ending.FINISHED
        state = ", ".join(f"{entity} {assignment.get(entity, 'unassigned')}" for entity in puzzle.entities)
        violated = [numbered(puzzle, number) for number in puzzle.violations(assignment)]
        if not violated:
            return f"State: {state}.\nViolated: none."
        return "\n".join([f"State: {state}.", "Violated:", *violated])
