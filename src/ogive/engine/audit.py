"""Plays a grader's controls, to show that it passes what it must and fails what it must."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass

from ogive.core.cases import Case, Draw
from ogive.core.family import Control, Family, Host, Script
from ogive.core.transcripts import Outcome, Transcript
from ogive.engine.episode import Limits, open_episode, play_out
from ogive.engine.grading import judge
from ogive.players.scripted import ScriptMover


@dataclass(frozen=True)
class ControlResult:
    name: str
    expected: str
    got: str
    detail: str = ""


@dataclass(frozen=True)
class Subject:
    name: str
    controls: tuple[ControlResult, ...]

    @property
    def tested(self) -> bool:
        """A grader that no control passes, or that none fails, has not been tested."""
        return {control.expected == Outcome.PASS for control in self.controls} == {True, False}

    @property
    def ok(self) -> bool:
        return self.tested and all(control.expected == control.got for control in self.controls)


async def play_script(family: Family, case: Case, script: Script, host: Host) -> Transcript:
    async with open_episode(family, case, host, Limits.of(family)) as episode:
        await play_out(episode, ScriptMover(script))
    return episode.transcript()


async def audit(family: Family, host: Host, draws: Mapping[str, Draw]) -> AsyncIterator[Subject]:
    """Play every control on each of a prepared family's named draws."""
    for name, draw in draws.items():
        case = await asyncio.to_thread(family.generate, draw)
        results = [await _run(family, case, control, host) for control in family.controls(case)]
        yield Subject(name, tuple(results))


async def _run(family: Family, case: Case, control: Control, host: Host) -> ControlResult:
    verdict = judge(family, case, await play_script(family, case, control.script(), host))
    objection = control.objection(verdict) if control.objection else None
    got = f"{verdict.outcome}, but {objection}" if objection else verdict.outcome
    return ControlResult(control.name, control.expected, got, verdict.reason)
