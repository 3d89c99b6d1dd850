"""The rules of play."""

from collections.abc import Sequence
from dataclasses import asdict

from ogive.core.moves import Json, Move, Observation
from ogive.core.text import clip
from ogive.core.transcripts import Ending, Step
from ogive.families.constraints.actions import ASSIGN, CHECK, GIVE_UP, Action, read_call, read_lines
from ogive.families.constraints.prompt import menu
from ogive.families.puzzles.model import Puzzle
from ogive.families.puzzles.wording import numbered

ERROR = "error"  # The verb in the log of an action that changed nothing but the budget.


class Board:
    """One episode. Each step's facts log the actions that it carried out."""

    def __init__(self, puzzle: Puzzle, budget: int, *, tools: bool) -> None:
        self._puzzle, self._left, self._tools = puzzle, budget, tools
        self._assignment: dict[str, str] = {}
        self._ending: Ending | None = None
        self._reminded = False

    async def act(self, move: Move, seconds_left: float | None) -> Step:
        actions = [read_call(call) for call in move.calls] or read_lines(move.text, terse=not self._tools)
        if not actions:
            return self._remind()
        self._reminded = False
        log, results = [], []
        for action in actions:
            if self._ending:
                break
            done, result = self._carry_out(action)
            log.append(asdict(done))
            results.append(result)
        results[-1] += "\nThe session has ended." if self._ending else f"\nActions available: {self._left}."
        if move.calls:
            seen = Observation((*results, *["Not carried out."] * (len(actions) - len(results))))
        else:
            seen = Observation(text="\n".join(results))
        return Step(seen, {"actions": log}, self._ending)

    async def collect(self) -> Json:
        return {}

    def _remind(self) -> Step:
        if self._reminded:
            return Step(ending=Ending.FINISHED)
        self._reminded = True
        return Step(Observation(text=f"{menu(tools=self._tools)}\n\nActions available: {self._left}."))

    def _carry_out(self, action: Action) -> tuple[Action, str]:
        self._left -= 1
        if not self._left:
            self._ending = Ending.OUT_OF_ACTIONS
        if action.verb == ASSIGN:
            return self._assign(action)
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

    def _check(self) -> str:
        puzzle, assignment = self._puzzle, self._assignment
        if puzzle.solved_by(assignment):
            self._ending = Ending.FINISHED
        state = ", ".join(f"{entity} {assignment.get(entity, 'unassigned')}" for entity in puzzle.entities)
        violated = [numbered(puzzle, number) for number in puzzle.violations(assignment)]
        return "\n".join([f"State: {state}.", f"Violated:{'' if violated else ' none.'}", *violated])


def _find(given: str, names: Sequence[str]) -> str | None:
    return next((name for name in names if name.lower() == given.lower()), None)
