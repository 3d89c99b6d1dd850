"""A Python function as a player, so that a user's own pipeline can be measured."""

import inspect
import logging
import re
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from ogive.core.errors import Fault, UsageError
from ogive.core.function_runner import FunctionRunner, Result
from ogive.core.json_encoding import as_stored
from ogive.core.moves import Json, Move, Usage
from ogive.core.player import Mover, Player, PlayerContext, Reply, Request, View
from ogive.core.sampling import Sampling
from ogive.core.study_records import Condition
from ogive.core.user_code import import_user_code
from ogive.players.function_identity import FunctionIdentity
from ogive.players.function_reply import Reply as FunctionReply
from ogive.players.function_reply import finish_of

# What asyncio and aiohttp say when an object is used outside the event loop that it belongs to.
_OTHER_LOOP = re.compile(r"different (event )?loop|should be used inside a task")
_OTHER_LOOP_CURE = (
    ". It uses something that belongs to another event loop. Make that inside the function, "
    "or start the study from that loop with `await ogive.run_async(...)`."
)

_log = logging.getLogger(__name__)


def function_name(function: Callable[..., Any]) -> str:
    while isinstance(function, partial) and not hasattr(function, "__name__"):
        function = function.func
    return f"python/{getattr(function, '__name__', type(function).__name__)}"


def load_function(reference: str) -> Callable[..., Any]:
    """The function named by `FILE.py:NAME` or `MODULE:NAME`."""
    source, _, name = reference.rpartition(":")
    if not source:
        raise UsageError(f"Cannot read the player python/{reference}. Write python/FILE.py:FUNCTION.")
    function: Callable[..., Any] | None = getattr(import_user_code(source), name, None)
    if not callable(function):
        raise UsageError(f"{source} has no function {name!r}. Check its name.")
    return function


class FunctionPlayer(Player):
    """A function from text to text. If its argument is named `messages`, it gets chat messages instead."""

    kind = "function"

    def __init__(self, function: Callable[..., Any], sampling: Sampling) -> None:
        self.name = function_name(function)
        try:
            signature = inspect.signature(function)
            signature.bind("")
        except (TypeError, ValueError):
            raise UsageError(f"{self.name} must take one argument: the prompt, or `messages`.") from None
        self._takes_messages = next(iter(signature.parameters)) == "messages"
        if sampling.system and not self._takes_messages:
            raise UsageError(
                f"{self.name} takes plain text, which has no place for --system. "
                "Name its argument `messages`, or put the text in --template."
            )
        self._sampling = sampling
        self._identity = FunctionIdentity(function)
        self._code, self.state = self._identity.code, self._identity.state()
        self._runner = FunctionRunner(self._identity.call)

    def condition(self) -> Json:
        return {"code": self._code, **self._sampling.given()}

    def continue_released_row(self, stored: Sequence[Condition]) -> None:
        """Go by the first release's fingerprint, if one of these rows does."""
        rows = [row.player_settings for row in stored if row.player == self.name]
        own = as_stored(self.identity())
        if rows and own not in rows:
            released = self._identity.released_code()
            if {**own, "code": released} in rows:
                self._code, self.state = released, self._identity.released_state()

    async def close(self) -> None:
        self._identity.end_run()

    @asynccontextmanager
    async def join(self, context: PlayerContext) -> AsyncIterator[Mover]:
        yield partial(self._move, context)

    async def _move(self, context: PlayerContext, view: View) -> Move:
        messages = _messages(context, view, self._sampling)
        argument = messages if self._takes_messages else _as_text(messages)
        blocked = 0.0

        async def send() -> Reply:
            nonlocal blocked
            result, blocked = await self._runner.call(argument, view.seconds_left)
            return self._reply(context, result)

        # Stored as a call, with any cost that it states. Its price is unknown, so nothing is reserved.
        move = await context.call(Request(send, 0, 0))
        return replace(move, waited=move.waited + blocked)

    def _reply(self, context: PlayerContext, result: Result) -> Reply:
        if result.timed_out:
            _log.info("%s had not returned from trial %d at its time limit.", self.row_name, context.trial)
            return Reply(Move())  # The episode's clock has run out too, so this is never graded.
        if result.error is not None:
            _log.warning(
                "%s raised an error in trial %d.", self.row_name, context.trial, exc_info=result.error
            )
            cure = _OTHER_LOOP_CURE if _OTHER_LOOP.search(str(result.error)) else ""
            raise Fault(f"{self.name} raised {type(result.error).__name__}: {result.error}{cure}")
        given = FunctionReply(result.value) if isinstance(result.value, str) else result.value
        if not isinstance(given, FunctionReply):
            raise Fault(f"{self.name} returned {type(given).__name__}, not text or an ogive.Reply.")
        calls = context.read_typed(context.brief, given.text).calls
        usage = Usage(given.input_tokens, given.output_tokens)
        move = Move(given.text, calls, finish=finish_of(given.stop), usage=usage)
        return Reply(move, cost_usd=given.cost_usd)


def _messages(context: PlayerContext, view: View, sampling: Sampling) -> list[dict[str, str]]:
    messages = [{"role": "system", "content": sampling.system}] if sampling.system else []
    task = f"{context.brief.prompt}\n\n{context.typing_help}".strip()
    messages.append({"role": "user", "content": sampling.wrapped(task)})
    for turn in view.turns:
        messages.append({"role": "assistant", "content": turn.move.text})
        messages.append({"role": "user", "content": turn.observation.as_text()})
    return messages


def _as_text(messages: list[dict[str, str]]) -> str:
    prefixes = {"user": "", "assistant": "> "}
    return "\n\n".join(prefixes[each["role"]] + each["content"] for each in messages)
