"""Plays a grader's controls, to show that it passes what it must and fails what it must."""

import asyncio
import logging
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from ogive.core.cases import Case, Draw, Item
from ogive.core.errors import UsageError
from ogive.core.family import Control, Family, Host, Script
from ogive.core.transcripts import Outcome, Transcript, Verdict
from ogive.engine.episode import Limits, open_episode, play_out
from ogive.engine.grading import judge
from ogive.families.registry import family_label
from ogive.players.scripted import ScriptMover

_log = logging.getLogger(__name__)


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
    objections: tuple[str, ...] = ()  # The family's, to the controls' verdicts as a whole.

    needs: ClassVar[set[bool]] = {True, False}  # Whether a control must pass, for each that it needs.

    @property
    def tested(self) -> bool:
        """A grader that no control passes, or that none fails, has not been tested."""
        return {control.expected == Outcome.PASS for control in self.controls} >= self.needs

    @property
    def ok(self) -> bool:
        as_expected = all(control.expected == control.got for control in self.controls)
        return self.tested and as_expected and not self.objections


class _WithoutSolution(Subject):
    """A case whose right replies the family cannot write."""

    needs: ClassVar[set[bool]] = {False}


class _Catalogue(Subject):
    """The listed cases as a whole, which have no controls."""

    needs: ClassVar[set[bool]] = set()


def catalogue_subjects(family: Family) -> list[Subject]:
    objections = tuple(family.catalogue_objections())
    return [_Catalogue(family.name, (), objections)] if objections else []


async def play_script(family: Family, case: Case, script: Script, host: Host) -> Transcript:
    async with open_episode(family, case, host, Limits.of(family)) as episode:
        await play_out(episode, ScriptMover(script))
    return episode.transcript()


async def audit(
    family: Family, host: Host, draws: Mapping[str, Draw], repeats: int = 1
) -> AsyncIterator[Subject]:
    """Play every control at least `repeats` times on each of a prepared family's named draws."""
    for name, draw in draws.items():
        case = await asyncio.to_thread(family.generate, draw)
        results, verdicts = [], {}
        for control in family.controls(case):
            plays = [await _play(family, case, control, host) for _ in range(max(repeats, control.repeats))]
            results.append(_worst(control, plays))
            verdicts[control.name] = plays
        kind = Subject if family.knows_solutions else _WithoutSolution
        objections = [*family.objections(case, verdicts), *await family.play_objections(case, draw)]
        subject = kind(name, tuple(results), tuple(objections))
        family.record_audit(case, subject.ok)
        yield subject


async def admit(family: Family, host: Host, items: Sequence[Item]) -> None:
    """Audit those of the listed cases that need it, and raise UsageError if one fails."""
    for item in filter(family.needs_audit, items):
        _log.warning("Auditing %s before its first play. The result is remembered.", item.name)
        draw = Draw.of("audit", family.name, family.version, item.level, item.index)
        async for subject in audit(family, host, {item.name: draw}):
            if not subject.ok:
                sandbox = f" --sandbox {host.sandbox}" if host.sandbox else ""
                raise UsageError(
                    f"Not admitted: {item.name} failed its audit. "
                    f"To see why, run: ogive audit {family_label(family)}{sandbox}"
                )


async def _play(family: Family, case: Case, control: Control, host: Host) -> Verdict:
    return judge(family, case, await play_script(family, case, control.script(), host))


def _worst(control: Control, verdicts: Sequence[Verdict]) -> ControlResult:
    results = [_result(control, verdict) for verdict in verdicts]
    return next((result for result in results if result.got != result.expected), results[0])


def _result(control: Control, verdict: Verdict) -> ControlResult:
    objection = control.objection(verdict) if control.objection else None
    got = f"{verdict.outcome}, but {objection}" if objection else verdict.outcome
    return ControlResult(control.name, control.expected_given(verdict.outcome), got, verdict.reason)
