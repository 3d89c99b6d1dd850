"""Any family in Gymnasium's calling convention, with text in and out."""

import asyncio
import os
import secrets
from collections.abc import Coroutine
from contextlib import suppress
from functools import cache
from typing import Any, Self, TypeVar

from ogive.adapters.rl.curriculum import Curriculum
from ogive.core.cases import Case
from ogive.core.errors import Fault, UsageError
from ogive.core.family import Family, Host
from ogive.core.moves import Move
from ogive.core.player import View
from ogive.core.settings import Settings, validated
from ogive.core.transcripts import Transcript, Verdict
from ogive.engine.audit import admit
from ogive.engine.case_sampling import nth_draw
from ogive.engine.episode import Limits, open_episode, play_out
from ogive.engine.grading import judge
from ogive.engine.sync_bridge import LoopThread
from ogive.engine.text_moves import text_move
from ogive.families.registry import load_family

_Result = TypeVar("_Result")
_StepResult = tuple[str, float, bool, bool, dict[str, Any]]


def make(
    family: str,
    level: float | Curriculum | None = None,
    *,
    minutes: float | None = None,
    sandbox: str | None = None,
) -> "Environment":
    """An environment whose reward is the verdict's score, at one level or at a curriculum's.

    >>> import ogive
    >>> env = ogive.make("sat", level=3.3)
    >>> observation, info = env.reset(seed=1)
    >>> env.step("I give up.")[1:4]
    (0.0, True, False)
    """
    settings = validated(Settings, {"minutes": minutes, "sandbox": sandbox}, "setting")
    return Environment(load_family(family), level, settings)


class Environment:
    """Made by `ogive.make`. Close it, or use it in a `with` block, to end a sandboxed episode."""

    _session: "_Session | None" = None

    def __init__(self, family: Family, level: float | Curriculum | None, settings: Settings) -> None:
        self._family = family
        self._host = Host(settings.sandbox)
        self._limits = Limits.of(family, settings.minutes)
        self._curriculum: Curriculum | None = None
        self._level: float | None = None
        if isinstance(level, Curriculum):
            self._curriculum = level
        elif level is not None:
            self._level = family.dial.check(level)
        self._secret, self._played = secrets.token_hex(16), 0
        self._info: dict[str, Any] = {}
        if family.consultants:
            raise UsageError("An environment calls no model, so it can have no judge. Leave that option out.")
        _wait(family.require_admission(self._host))
        _wait(family.prepare(self._host))
        _wait(admit(family, self._host, family.catalogue() or ()))

    def reset(
        self, *, seed: int | str | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, dict[str, Any]]:
        """Start the next case of the seed's sequence. `options={"level": L}` sets this case's level."""
        self.close()
        if seed is not None:
            self._secret, self._played = str(seed), 0
        draw = nth_draw(self._family, self._secret, self._next_level(options or {}), self._played)
        self._played += 1
        case = self._family.generate(draw)
        self._info = {"case": case.identify(draw), "level": draw.level}
        session = _Session(self._family, case, self._host, self._limits)
        _wait(session.start())
        self._session = session
        brief = self._limits.stated_in(case.brief, self._family)
        return f"{brief.prompt}\n\n{self._family.typing_help(brief)}".strip(), dict(self._info)

    def step(self, action: str) -> _StepResult:
        """Returns the observation, the reward, terminated, truncated (a budget ran out) and info.

        A failure of the harness raises RuntimeError, since it must never be learnt as a reward of 0.
        """
        if not isinstance(action, str):
            raise UsageError(f"An action is text, not {type(action).__name__}. Pass the learner's reply.")
        session, self._session = self._session, None
        if session is None:
            raise UsageError("No episode is in play. Call reset() first.")
        result = _wait(session.advance(text_move(self._family, session.case.brief, action)))
        if isinstance(result, View):
            self._session = session
            return result.turns[-1].observation.as_text(), 0.0, False, False, dict(self._info)
        return self._last_step(result, judge(self._family, session.case, result))

    def close(self) -> None:
        session, self._session = self._session, None
        if session:
            _wait(session.abandon())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        if self._session:
            self._session.abandon_soon()

    def _next_level(self, options: dict[str, Any]) -> float | None:
        for name in options.keys() - {"level"}:
            raise UsageError.unknown("option of reset", name, ["level"])
        if "level" in options:
            return self._family.dial.check(options["level"])
        if self._curriculum:
            return self._family.dial.check(self._curriculum.ask())
        return self._level

    def _last_step(self, transcript: Transcript, verdict: Verdict) -> _StepResult:
        if verdict.score is None:
            raise RuntimeError(f"The episode has no score: {verdict.reason}")
        if self._curriculum:
            self._curriculum.tell(self._info["level"], verdict.outcome == "pass")
        # The verdict's reason and measures can give the key away, so they stay out of the info.
        info, truncated = {**self._info, "outcome": verdict.outcome.value}, transcript.ending.exhausted
        return transcript.turns[-1].observation.as_text(), verdict.score, not truncated, truncated, info


class _Session:
    """An episode in a task of its own, which waits for each move from a blocking caller."""

    def __init__(self, family: Family, case: Case, host: Host, limits: Limits) -> None:
        self.case = case
        self._episode_context = open_episode(family, case, host, limits)
        self._moves = asyncio.Queue[Move]()
        self._views = asyncio.Queue[View]()

    async def start(self) -> None:
        self._task = asyncio.create_task(self._play())
        await self._next()

    async def advance(self, move: Move) -> View | Transcript:
        self._moves.put_nowait(move)
        return await self._next()

    async def abandon(self) -> None:
        self._task.cancel()
        with suppress(asyncio.CancelledError):
            await self._task

    def abandon_soon(self) -> None:
        """Abandon it from any thread, without waiting."""
        self._task.get_loop().call_soon_threadsafe(self._task.cancel)

    async def _play(self) -> Transcript:
        async with self._episode_context as episode:
            await play_out(episode, self._move)
        return episode.transcript()

    async def _move(self, view: View) -> Move:
        self._views.put_nowait(view)
        return await self._moves.get()

    async def _next(self) -> View | Transcript:
        view = asyncio.create_task(self._views.get())
        await asyncio.wait([view, self._task], return_when=asyncio.FIRST_COMPLETED)
        if view.done():
            return view.result()
        view.cancel()
        return self._task.result()


def _wait(work: Coroutine[Any, Any, _Result]) -> _Result:
    try:
        return _loop_of(os.getpid()).wait(work)
    except Fault as fault:
        raise RuntimeError(f"The episode has no score: {fault}") from fault


@cache
def _loop_of(process: int) -> LoopThread:
    """The event loop: one for all environments, and a new one in each process that a trainer forks."""
    return LoopThread()
