"""The tools that a client is offered, and what each call does. Every call of a task's tool is one turn."""

import asyncio
import json
import logging
import time
from collections import defaultdict

from ogive.adapters.mcp import wording
from ogive.adapters.mcp.wording import CALL_TOOL, NEXT_TASK, REPLY
from ogive.core.errors import Stopped, UsageError
from ogive.core.moves import Json, Move, Tool, ToolCall
from ogive.engine.outside_session import NoMessage, OutsideSession, UnclearPlayer
from ogive.players.outside.mailbox import Message

_OWN_TOOLS = {tool.name: tool for tool in (NEXT_TASK, CALL_TOOL, REPLY)}
_WAIT_SECONDS = 25.0  # Clients commonly give up on a call after 30 or 60.
_LIST_SECONDS = 3.0  # For a run that was started together with the client.
_POLL_SECONDS = 0.1

_log = logging.getLogger(__name__)


class Refusal(Exception):
    """A call that had no effect, in words that a client may see."""


class ServedTools:
    def __init__(self, session: OutsideSession) -> None:
        self._session = session
        self._one_at_a_time = asyncio.Lock()
        self._listed: dict[str, Tool] | None = None
        self._list_by = time.monotonic() + _LIST_SECONDS

    async def listing(self) -> list[Tool]:
        """Its own tools, and those of the tasks that it has seen."""
        while not self._waiting_tools() and time.monotonic() < self._list_by:
            await asyncio.sleep(_POLL_SECONDS)
        versions: dict[str, list[Tool]] = defaultdict(list)
        for tool in (Tool(**each) for tools in self._waiting_tools() for each in tools):
            versions[tool.name].append(tool)
        # A name that families use in different ways is listed only for the task in progress.
        agreed = {name: tools[0] for name, tools in versions.items() if all(t == tools[0] for t in tools)}
        self._listed = {**(self._listed or {}), **agreed, **self._task_tools()}
        return list({**self._listed, **_OWN_TOOLS}.values())

    @property
    def listing_is_stale(self) -> bool:
        listed = self._listed
        return listed is not None and any(listed.get(name) != t for name, t in self._task_tools().items())

    async def call(self, name: str, arguments: Json) -> str:
        """Raises Refusal. Calls that come together are made in order, and only in their own task."""
        trial = self._session.trial
        async with self._one_at_a_time:
            try:
                if name == NEXT_TASK.name:
                    return await self._next_task()
                if trial is None or trial != self._session.trial:
                    raise Refusal(wording.NO_TASK)
                return await self._move(name, arguments)
            except UnclearPlayer as error:
                _log.warning("%s", error)
                raise Refusal(wording.NEEDS_PLAYER) from None
            except (UsageError, Stopped, OSError) as error:  # Their words name paths.
                _log.warning("%s", error)
                raise Refusal(wording.SERVER_FAILED) from None

    async def _next_task(self) -> str:
        found = await self._session.receive(_WAIT_SECONDS)
        if found is NoMessage.TRIAL_ENDED:
            return wording.TASK_ENDED
        if isinstance(found, Message):
            return wording.whole_task(found)
        return wording.NO_MORE if found is NoMessage.NO_MORE else wording.NOT_YET

    async def _move(self, name: str, arguments: Json) -> str:
        message = self._session.message
        if message is None or not self._session.send(_move_of(name, arguments, message)):
            raise Refusal(wording.OUT_OF_STEP)
        found = await self._session.receive(_WAIT_SECONDS)
        if isinstance(found, Message):
            return wording.latest_answer(found)
        return wording.STILL_WORKING if found is NoMessage.NOT_YET else wording.TASK_ENDED

    def _task_tools(self) -> dict[str, Tool]:
        message = self._session.message
        return {each["name"]: Tool(**each) for each in message.tools} if message else {}

    def _waiting_tools(self) -> list[list[Json]]:
        try:
            return [list(tools) for tools in self._session.waiting_tools()]
        except (Stopped, OSError):  # The next call reports it.
            return []


def _move_of(name: str, arguments: Json, message: Message) -> Move:
    if name == REPLY.name:
        if not isinstance(arguments.get("text"), str):
            raise Refusal(wording.NEEDS_TEXT)
        return Move(arguments["text"])
    given = arguments
    if name == CALL_TOOL.name:
        name, given = arguments.get("name", ""), arguments.get("arguments") or {}
    # The client may have been offered the tools of another family, so this slip costs no action.
    if name not in [tool["name"] for tool in message.tools]:
        raise Refusal(wording.unknown_tool(message))
    return Move(calls=(ToolCall("", name, given if isinstance(given, str) else json.dumps(given)),))
