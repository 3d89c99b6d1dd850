"""Any family in Gymnasium's calling convention, with text or tool calls in, and text out."""

import secrets
from typing import Any, Self

from ogive.adapters.rl.actions import structured_move
from ogive.adapters.rl.curriculum import Curriculum
from ogive.adapters.rl.sessions import EpisodeSession, OneReply, Session, ends_at_first_reply, wait
from ogive.core.cases import Case
from ogive.core.errors import UsageError
from ogive.core.family import Family, Host
from ogive.core.json_encoding import as_stored
from ogive.core.moves import Move, Observation, Tool
from ogive.core.player import View
from ogive.core.settings import Settings, validated
from ogive.core.transcripts import Transcript, Verdict
from ogive.engine.audit import admit
from ogive.engine.case_sampling import nth_draw
from ogive.engine.episode import Limits
from ogive.engine.grading import judge
from ogive.engine.text_moves import text_move
from ogive.families.registry import load_family

_StepResult = tuple[str, float, bool, bool, dict[str, Any]]


def make(
    family: str,
    level: float | Curriculum | None = None,
    *,
    minutes: float | None = None,
    sandbox: str | None = None,
    structured: bool = False,
) -> "Environment":
    """An environment whose reward is the verdict's score, at one level or at a curriculum's.

    `structured` is for a learner that is given `env.tools`: its prompt does not say how to type a call,
    and text is never read as one.

    >>> import ogive
    >>> env = ogive.make("sat", level=3.3)
    >>> observation, info = env.reset(seed=1)
    >>> env.step("I give up.")[1:4]
    (0.0, True, False)
    """
    settings = validated(Settings, {"minutes": minutes, "sandbox": sandbox}, "setting")
    return Environment(load_family(family), level, settings, structured)


class Environment:
    """Made by `ogive.make`. Close it, or use it in a `with` block, to end a sandboxed episode."""

    _session: Session | None = None

    def __init__(
        self, family: Family, level: float | Curriculum | None, settings: Settings, structured: bool = False
    ) -> None:
        self._family = family
        self._structured = structured
        self._tools: tuple[Tool, ...] | None = None
        self._host = Host(settings.sandbox)
        self._limits = Limits.of(family, settings.minutes)
        # Handing such an episode to the event loop's thread would take ten times as long as playing it.
        self._needs_no_loop = ends_at_first_reply(family) and self._limits.seconds is None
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
        wait(family.require_admission(self._host))
        wait(family.prepare(self._host))
        wait(admit(family, self._host, family.catalogue() or ()))

    @property
    def tools(self) -> list[dict[str, Any]]:
        """Each tool's `name`, `description` and `parameters`, which are a JSON Schema."""
        if self._tools is None:
            easiest = self._level if self._family.catalogue() else self._family.dial.spread(2)[0]
            self._tools = self._family.generate(nth_draw(self._family, "specimen", easiest, 0)).brief.tools
        return list(as_stored(self._tools))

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
        self._session = self._started(case)
        brief = self._limits.stated_in(case.brief, self._family)
        self._tools = brief.tools
        typing_help = "" if self._structured else self._family.typing_help(brief)
        return f"{brief.prompt}\n\n{typing_help}".strip(), dict(self._info)

    def step(self, action: object) -> _StepResult:
        """Returns the observation, the reward, terminated, truncated (a budget ran out) and info.

        An action is text, an assistant's message, a tool call, or a list of calls or content blocks.
        A failure of the harness raises RuntimeError, since it must never be learnt as a reward of 0.
        """
        session = self._session
        if session is None:
            raise UsageError("No episode is in play. Call reset() first.")
        move = self._move_of(action, session.case)
        self._session = None
        result = session.advance(move)
        observation = result.turns[-1].observation if result.turns else Observation()
        info = dict(self._info)
        if self._structured or not isinstance(action, str):
            # A chat needs an answer to every call, even one that came too late to be made.
            info["tool_results"] = list(observation.results) or [""] * len(move.calls)
        if isinstance(result, View):
            self._session = session
            return observation.as_text(), 0.0, False, False, info
        return self._last_step(result, judge(self._family, session.case, result), info)

    def close(self) -> None:
        session, self._session = self._session, None
        if session:
            session.abandon()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        if self._session:
            self._session.abandon_soon()

    def _started(self, case: Case) -> Session:
        if self._needs_no_loop:
            return OneReply(case)
        return EpisodeSession(self._family, case, self._host, self._limits)

    def _move_of(self, action: object, case: Case) -> Move:
        if not isinstance(action, str):
            return structured_move(action)
        if self._structured or (self._needs_no_loop and not case.brief.tools):
            return Move(action)
        return text_move(self._family, case.brief, action)

    def _next_level(self, options: dict[str, Any]) -> float | None:
        for name in options.keys() - {"level"}:
            raise UsageError.unknown("option of reset", name, ["level"])
        if "level" in options:
            return self._family.dial.check(options["level"])
        if self._curriculum:
            return self._family.dial.check(self._curriculum.ask())
        return self._level

    def _last_step(self, transcript: Transcript, verdict: Verdict, info: dict[str, Any]) -> _StepResult:
        if verdict.score is None:
            raise RuntimeError(f"The episode has no score: {verdict.reason}")
        if self._curriculum:
            self._curriculum.tell(self._info["level"], verdict.outcome == "pass")
        # The verdict's reason and measures can give the key away, so they stay out of the info.
        info, truncated = {**info, "outcome": verdict.outcome.value}, transcript.ending.exhausted
        return transcript.turns[-1].observation.as_text(), verdict.score, not truncated, truncated, info
