"""How a puzzle was played, from the log of its actions alone."""

from collections.abc import Sequence
from enum import StrEnum
from statistics import fmean

from ogive.core.moves import Json
from ogive.core.text import counted
from ogive.families.constraints.actions import CHECK, GIVE_UP, Action
from ogive.families.puzzles.puzzle import Assignment, Puzzle
from ogive.families.puzzles.verdicts import Decision

_MANY_IDLE_CHECKS = 3
_MANY_REPAIRS = 3
_NEAR_MISS = 2  # A first full assignment that violates no more constraints than this was worked out.


class Failure(StrEnum):
    WANDERING = "wandering"
    OVER_CHECKING = "over-checking"
    CONFIDENT = "confident-and-wrong"
    GIVING_UP = "giving-up-early"
    UNCLASSED = "unclassed"  # Play was cut short, or broke off, before the log showed any of these.


class Replay:
    """The states that a log of actions passed through. `steps` is the log, with some actions grouped."""

    def __init__(self, puzzle: Puzzle, log: Sequence[Action], steps: Sequence[Action]) -> None:
        self.puzzle, self.log, self.steps = puzzle, log, steps
        self.state: Assignment = {}
        self.checked: list[Assignment] = []
        self.changes = 0  # Of an entity that already had another property.
        self.revisits = 0
        self._states: list[Assignment] = []
        self._repairs: list[tuple[Assignment, Assignment]] = []
        self._repairing = False
        for action in steps:
            after = {**self.state, **dict(action.assignments())}
            if after != self.state:
                self._move_to(after)
            elif action.verb == CHECK:
                self.checked.append(self.state)
                self._repairing = False

    def _move_to(self, after: Assignment) -> None:
        before, self.state = self.state, after
        if self.state in self._states:
            self.revisits += 1
        self._states.append(self.state)
        changes = sum(after[entity] != name for entity, name in before.items())
        if changes:
            self.changes += changes
            # All the changes between two Checks are one repair: a swap must pass through a violation.
            if self._repairing:
                before, _ = self._repairs.pop()
            self._repairs.append((before, {entity: self.state[entity] for entity in before}))
            self._repairing = True

    @property
    def gave_up(self) -> bool:
        return Action(GIVE_UP) in self.log

    @property
    def full(self) -> bool:
        return not self.puzzle.unassigned(self.state)

    @property
    def repairs(self) -> int:
        return len(self._repairs)

    @property
    def harmful_repairs(self) -> int:
        violations = self.puzzle.violations
        return sum(bool({*violations(after)} - {*violations(before)}) for before, after in self._repairs)

    @property
    def idle_checks(self) -> int:
        """Checks of a partial assignment, or of one that had been checked just before."""
        pairs = zip(self.checked, [None, *self.checked], strict=False)
        return sum(bool(self.puzzle.unassigned(state)) or state == last for state, last in pairs)

    @property
    def first_violations(self) -> int | None:
        """How many constraints the first full assignment violated."""
        full = (state for state in self._states if not self.puzzle.unassigned(state))
        return next((len(self.puzzle.violations(state)) for state in full), None)

    @property
    def solved_before_acting(self) -> bool:
        """Whether a solution was entered with no change of property, and no Check of a part of it."""
        unaided = all(state in ({}, self.state) for state in self.checked)
        return self.puzzle.solved_by(self.state) and unaided and not self.changes

    def orderliness(self, decision: Decision) -> float | None:
        """The behaviour part of the composite: 1 minus the mean of four faults from 0 to 1."""
        if not self._states:
            return None
        faults = (
            self.revisits / len(self._states),
            self.idle_checks / len(self.steps),
            self.harmful_repairs / max(self.repairs, 1),
            float(self._unchecked(decision)),
        )
        return 1 - fmean(faults)

    def measures(self, decision: Decision) -> Json:
        submitted = decision is Decision.SUBMITTED
        hit = submitted and self.puzzle.solved_by(self.state)
        return {
            "actions": len(self.log),
            "checks": len(self.checked),
            "check_share": len(self.checked) / len(self.log) if self.log else None,
            "revisited_states": self.revisits,
            "repairs": self.repairs,
            "harmful_repairs": self.harmful_repairs,
            "solved_before_acting": self.solved_before_acting if hit else None,
            "unchecked_submission": self._unchecked(decision) if submitted else None,
        }

    def _unchecked(self, decision: Decision) -> bool:
        return decision is Decision.SUBMITTED and self.state not in self.checked


def classify(replay: Replay, decision: Decision, solvable: bool) -> Failure:
    """How a failed play failed. What used up its actions counts before how it ended."""
    wandered = _wandered(replay)
    mostly_checked = not wandered or replay.idle_checks >= replay.changes
    if replay.idle_checks >= _MANY_IDLE_CHECKS and mostly_checked:
        return Failure.OVER_CHECKING
    if wandered:
        return Failure.WANDERING
    if decision is Decision.SUBMITTED:
        return Failure.CONFIDENT
    if solvable and decision in (Decision.GAVE_UP, Decision.STOPPED):
        return Failure.GIVING_UP
    return Failure.UNCLASSED


def _wandered(replay: Replay) -> bool:
    repaired_a_guess = replay.repairs > 0 and (replay.first_violations or 0) > _NEAR_MISS
    went_in_circles = replay.revisits + replay.harmful_repairs >= 2
    return repaired_a_guess or went_in_circles or replay.repairs >= _MANY_REPAIRS


def evidence(replay: Replay, decision: Decision) -> str:
    """Every figure that `classify` weighed, in a sentence."""
    parts = [f"{decision.replace('-', ' ').capitalize()} after {counted(len(replay.log), 'action')}"]
    if replay.first_violations is not None:
        parts.append(f"the first full assignment violated {counted(replay.first_violations, 'constraint')}")
    if replay.checked:
        checks = counted(len(replay.checked), "check")
        parts.append(f"{checks}, {replay.idle_checks} of a partial or unchanged state")
    elif replay.state:
        parts.append("no check")
    if replay.repairs:
        parts.append(f"{counted(replay.repairs, 'repair')}, {replay.harmful_repairs} making new violations")
    if replay.revisits:
        parts.append(f"{counted(replay.revisits, 'state')} revisited")
    return "; ".join(parts) + "."
