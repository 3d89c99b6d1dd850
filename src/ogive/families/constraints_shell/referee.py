"""The state of a puzzle, kept outside the sandbox. It never holds the key, and trusts nothing that it reads.

A request is one line of words. A reply is one line: an exit status, then text with tabs for its newlines.
"""

import json
import time
from collections import Counter

from ogive.core.moves import Json
from ogive.core.text import clip, counted
from ogive.families.puzzles.puzzle import Puzzle
from ogive.families.puzzles.verdicts import Decision
from ogive.families.puzzles.wording import describe, numbered

MAX_REQUEST_BYTES = 1 << 16

USAGE = """Usage: ./system COMMAND

  inspect                 Show the system and the current assignment.
  assign ENTITY PROPERTY  Give an entity a property, in place of any that it had.
  load FILE               Assign many, from a JSON object of entities and properties. - is standard input.
  check                   Show the constraints that the assignment violates.
  submit                  Hand in the assignment. This closes the system.
  giveup                  Hand in nothing. This closes the system."""


class _Refusal(Exception):
    """A request that changes nothing."""


class Referee:
    def __init__(self, puzzle: Puzzle) -> None:
        self.decision: Decision | None = None
        self.deadline: float | None = None  # On the monotonic clock.
        self._puzzle = puzzle
        self._assignment: dict[str, str] = {}
        self._late = False
        self._requests: Counter[str] = Counter()
        self._checks: list[int] = []
        self._entities = {name.lower(): name for name in puzzle.entities}
        self._properties = {name.lower(): name for name in puzzle.properties}

    async def reply(self, line: bytes) -> bytes:
        try:
            status, text = 0, self._answer(line.decode(errors="replace"))
        except _Refusal as refusal:
            status, text = 1, str(refusal)
        return f"{status}{text}".replace("\n", "\t").encode()

    def take_facts(self) -> Json:
        """What was asked since this was last called, and the violations that the last full check found."""
        requests, checks = dict(self._requests), self._checks
        self._requests, self._checks = Counter(), []
        return {"requests": requests, "violations": checks[0] if checks else None}

    def record(self) -> Json:
        return {
            "decision": self.decision.value if self.decision else None,
            "late": self._late,
            "assignment": dict(self._assignment),
        }

    def _answer(self, request: str) -> str:
        if self.decision:
            raise _Refusal("The system is closed.")
        verb, *rest = request.split(maxsplit=1) or ["help"]
        if verb in ("help", "-h", "--help"):
            return USAGE
        text = self._run(verb, "".join(rest))
        self._requests[verb] += 1
        return text

    def _run(self, verb: str, rest: str) -> str:
        match [verb, *rest.split()]:
            case ["inspect"]:
                return f"{describe(self._puzzle)}\n\n{self._assignment_text()}"
            case ["assign", entity, name]:
                return self._assign({entity: name})
            case ["load", _, *_]:
                return self._assign(_read_object(rest))
            case ["check"]:
                return self._check()
            case ["submit"]:
                missing = self._puzzle.unassigned(self._assignment)
                if missing:
                    raise _Refusal(f"Not handed in. Unassigned: {', '.join(missing)}")
                return self._close(Decision.SUBMITTED)
            case ["giveup"]:
                return self._close(Decision.GAVE_UP)
        raise _Refusal(USAGE)

    def _assign(self, wanted: Json) -> str:
        """Assigns all of them, or none if a name is unknown."""
        self._assignment |= {
            _known(entity, self._entities, "entity"): _known(name, self._properties, "property")
            for entity, name in wanted.items()
        }
        return f"{len(self._assignment)} of {len(self._entities)} entities are assigned."

    def _check(self) -> str:
        violated = self._puzzle.violations(self._assignment)
        missing = self._puzzle.unassigned(self._assignment)
        if not missing:
            self._checks = [len(violated)]
        lines = [
            f"{counted(len(violated), 'constraint')} violated.",
            *(numbered(self._puzzle, number) for number in violated),
            f"Unassigned: {', '.join(missing) or 'none'}",
        ]
        return "\n".join(lines)

    def _assignment_text(self) -> str:
        held = self._assignment
        pairs = (f"{entity}={held[entity]}" for entity in self._puzzle.entities if entity in held)
        return f"Assignment: {', '.join(pairs) or 'none'}"

    def _close(self, decision: Decision) -> str:
        self.decision = decision
        self._late = self.deadline is not None and time.monotonic() > self.deadline
        return "The system is now closed."


def _read_object(text: str) -> Json:
    try:
        found = json.loads(text)
    except (ValueError, RecursionError):
        found = None
    if not isinstance(found, dict) or not all(isinstance(value, str) for value in found.values()):
        raise _Refusal('Nothing was assigned. load takes a JSON object: {"ENTITY": "PROPERTY", ...}')
    return found


def _known(name: str, names: dict[str, str], noun: str) -> str:
    if name.lower() not in names:
        raise _Refusal(f"Nothing was assigned. There is no {noun} {clip(name, 40)!a}.")
    return names[name.lower()]
