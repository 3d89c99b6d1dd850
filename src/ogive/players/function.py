"""A Python function as a player, so that a user's own pipeline can be measured."""

import asyncio
import inspect
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

from ogive.core.errors import Fault, UsageError
from ogive.core.fingerprint import code_fingerprint
from ogive.core.moves import Json, Move
from ogive.core.player import Mover, Player, PlayerContext, View
from ogive.core.user_code import import_user_code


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

    def __init__(self, function: Callable[..., Any], concurrency: int) -> None:
        self.name = function_name(function)
        try:
            signature = inspect.signature(function)
            signature.bind("")
        except (TypeError, ValueError):
            raise UsageError(f"{self.name} must take one argument: the prompt, or `messages`.") from None
        self._function = function
        self._code = code_fingerprint(function)
        self._takes_messages = next(iter(signature.parameters)) == "messages"
        self._threads = ThreadPoolExecutor(concurrency)

    def condition(self) -> Json:
        return {"code": self._code}

    @asynccontextmanager
    async def join(self, context: PlayerContext) -> AsyncIterator[Mover]:
        async def move(view: View) -> Move:
            messages = _messages(context, view)
            text = await self._call(messages if self._takes_messages else _as_text(messages))
            return Move(text, context.read_typed(context.brief, text).calls)

        yield move

    async def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    async def _call(self, argument: object) -> str:
        reply = await asyncio.get_running_loop().run_in_executor(self._threads, self._invoke, argument)
        try:
            if inspect.isawaitable(reply):
                reply = await reply
        except (Exception, SystemExit) as error:
            raise self._fault(error) from error
        if not isinstance(reply, str):
            raise Fault(f"{self.name} returned {type(reply).__name__}, not text.")
        return reply

    def _invoke(self, argument: object) -> Any:
        """Call the function. Errors are caught here, since a StopIteration would hang the run."""
        try:
            return self._function(argument)
        except (Exception, SystemExit) as error:
            raise self._fault(error) from error

    def _fault(self, error: BaseException) -> Fault:
        return Fault(f"{self.name} raised {type(error).__name__}: {error}")


def _messages(context: PlayerContext, view: View) -> list[dict[str, str]]:
    messages = [{"role": "user", "content": f"{context.brief.prompt}\n\n{context.typing_help}".strip()}]
    for turn in view.turns:
        messages.append({"role": "assistant", "content": turn.move.text})
        messages.append({"role": "user", "content": turn.observation.as_text()})
    return messages


def _as_text(messages: list[dict[str, str]]) -> str:
    prefixes = {"user": "", "assistant": "> "}
    return "\n\n".join(prefixes[each["role"]] + each["content"] for each in messages)
