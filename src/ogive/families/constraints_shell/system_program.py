"""The one program in the player's folder. In every form it only passes its arguments to the referee."""

import json

from ogive.families.constraints_shell.levels import Form
from ogive.families.constraints_shell.programs import source
from ogive.families.puzzles.puzzle import Puzzle
from ogive.sandbox import compile_c

NAME = "system"

_DATA_LINE = "SYSTEM: dict[str, object] = {}\n"
_SLOT = b"@SYSTEM@".ljust(32_768, b"\0")
_compiled: dict[str | None, bytes] = {}  # By back end. Each case is written into a copy.


async def build(puzzle: Puzzle, form: Form, backend: str | None) -> bytes:
    if form is Form.SOURCE:
        return source("system.py").replace(_DATA_LINE, f"SYSTEM = {_data(puzzle)}\n").encode()
    if backend not in _compiled:
        flags = ("-O1", "-s", f"-DSLOT={len(_SLOT)}")
        _compiled[backend] = await compile_c(backend, source("system.c"), flags)
    held = _data(puzzle).encode() if form is Form.BINARY else b""
    return _compiled[backend].replace(_SLOT, held.ljust(len(_SLOT), b"\0"))


def _data(puzzle: Puzzle) -> str:
    """The puzzle as both JSON and Python. It differs from `inspect`, so that a copy shows its origin."""
    rules = []
    for rule in puzzle.constraints:
        record: dict[str, object] = {"type": rule.kind.value, "entities": rule.entities}
        if rule.properties:
            record["properties"] = rule.properties
        if rule.kind.counting:
            record["count"] = rule.count
        rules.append(record)
    listed = ",\n".join(f"    {json.dumps(rule)}" for rule in rules)
    return (
        f'{{\n  "entities": {json.dumps(puzzle.entities)},\n'
        f'  "properties": {json.dumps(puzzle.properties)},\n'
        f'  "constraints": [\n{listed}\n  ]\n}}'
    )
