"""Plays that test a family's Python tools, with no player and no sandbox."""

import asyncio
from collections.abc import Callable, Sequence

from ogive.core.cases import Case
from ogive.core.family import Script
from ogive.core.json_encoding import to_json
from ogive.core.moves import Move
from ogive.core.transcripts import Turn
from ogive.families.tool_family.leaks import Place, blind_calls, key_parts, places_of
from ogive.families.tool_family.world import DIGEST, Rules, ToolWorld

_CASES_FOR_A_LEAK = 24  # A key that is one of two choices keeps its place by chance once in 8 million.


async def turns_of(rules: Rules, case: Case, script: Script) -> list[Turn]:
    """A script's turns, up to its first call of a tool that is not in Python."""
    world, turns = ToolWorld(rules, case), list[Turn]()
    move = await asyncio.to_thread(next, script)
    while move.calls and move.calls[0].name in rules.tools:
        step = await world.act(move, None)
        turns.append(Turn(move, step.observation, step.facts))
        if step.ending:
            break
        move = await asyncio.to_thread(script.send, step.observation)
    return turns


async def first_difference(rules: Rules, case: Case, turns: Sequence[Turn]) -> str:
    """The tools of the first turn whose answers or state differ when it is played again, if one does."""
    world = ToolWorld(rules, case)
    for turn in turns:
        if DIGEST in turn.facts:
            step = await world.act(turn.move, None)
            if step.facts[DIGEST] != turn.facts[DIGEST]:
                return " or ".join(dict.fromkeys(call.name for call in turn.move.calls))
    return ""


async def blind_turns(rules: Rules, case: Case) -> list[Turn]:
    """Calls that take no thought, each as the first of an episode."""
    turns = []
    for tool in rules.tools.values():
        for call in blind_calls(tool.definition):
            move = Move(calls=(call,))
            step = await ToolWorld(rules, case).act(move, None)
            turns.append(Turn(move, step.observation, step.facts))
    return turns


async def leaks(rules: Rules, nth_case: Callable[[int], Case]) -> list[str]:
    """A sentence for each part of the key that is shown in the same place in every case."""
    common: set[Place] = set()
    keys = []
    for index in range(_CASES_FOR_A_LEAK):
        case = await asyncio.to_thread(nth_case, index)
        shown = {"the prompt": case.brief.prompt, "the tools' descriptions": to_json(case.brief.tools)}
        for turn in await blind_turns(rules, case):
            call = turn.move.calls[0]
            shown[f"the answer to {call.name} {call.arguments}"] = turn.observation.as_text()
        keys.append(key_parts(case.key["key"]))
        places = places_of(keys[-1], shown)
        common = common & places if index else places
        if not common:
            return []
    found = sorted({(part, source) for part, source, *_ in common})
    return [
        f"{part} can be copied from {source}, where it had the same place in {len(keys)} cases. "
        "Stop showing it, or if it is no secret, move it from the key to the state."
        for part, source in found
        if any(key[part] != keys[0][part] for key in keys)  # What never varies is no secret.
    ]
