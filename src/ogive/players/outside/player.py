"""The run's side of an outside player: it posts each message, and waits for the reply."""

import asyncio
import shlex
import time
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, closing, contextmanager
from dataclasses import replace
from pathlib import Path

from ogive.core.errors import UsageError
from ogive.core.json_encoding import as_stored
from ogive.core.moves import Json, Move
from ogive.core.player import Mover, Player, PlayerContext, Reply, Request, View
from ogive.core.sampling import Sampling
from ogive.players.outside.mailbox import Mailbox, Message, OutsideReply
from ogive.providers.conversation import history_of

_POLL_SECONDS = 0.1


class OutsidePlayer(Player):
    kind = "outside"
    mailbox: Mailbox  # Set for the length of a run by `outside_messages`.

    def __init__(self, name: str, sampling: Sampling) -> None:
        if name != name.strip() or not name.isprintable():
            raise UsageError(f"Cannot read the player {name!r}. Write it as outside/NAME.")
        self.name = name
        self._sampling = sampling

    def condition(self) -> Json:
        return self._sampling.given()

    @asynccontextmanager
    async def join(self, context: PlayerContext) -> AsyncIterator[Mover]:
        async def move(view: View) -> Move:
            messages = list(_chat_messages(context, view, self._sampling))
            tools = as_stored(context.brief.tools)
            posted = time.monotonic()
            self.mailbox.post(Message(context.trial, len(view.turns), self.row_name, messages, tools))
            while (found := self.mailbox.answer_to(context.trial)) is None:
                await asyncio.sleep(_POLL_SECONDS)
            answer, seconds = found
            # The episode's clock does not run while a message lies unread.
            unread = max(time.monotonic() - posted - seconds, 0.0)
            return replace(await _record(context, answer), waited=unread)

        yield move


@contextmanager
def outside_messages(
    folder: Path, players: Sequence[Player], tell: Callable[[str], None]
) -> Iterator[Mailbox | None]:
    """Opens the study's mailbox for the outside players among these, if there are any."""
    outside = [player for player in players if isinstance(player, OutsidePlayer)]
    if not outside:
        yield None
        return
    with closing(Mailbox(folder)) as mailbox:
        mailbox.begin_run()
        for player in outside:
            player.mailbox = mailbox
        path = shlex.quote(str(folder))
        tell(f"Read each message with `ogive next {path}`, and answer it with `ogive reply {path} TRIAL`.")
        tell(f"Or have an MCP client start `ogive serve {shlex.quote(str(folder.absolute()))}`.")
        yield mailbox


async def _record(context: PlayerContext, answer: OutsideReply) -> Move:
    """Stores a reply, with any tokens and cost that it states, as a call that needs no budget."""

    async def send() -> Reply:
        return Reply(answer.move, cost_usd=answer.cost_usd)

    return await context.call(Request(send, 0, 0))


def _chat_messages(context: PlayerContext, view: View, sampling: Sampling) -> Iterator[Json]:
    if sampling.system:
        yield {"role": "system", "content": sampling.system}
    yield {"role": "user", "content": sampling.wrapped(context.brief.prompt)}
    for exchange in history_of(view.turns):
        assistant: dict[str, object] = {"role": "assistant", "content": exchange.text}
        if exchange.calls:
            assistant["tool_calls"] = as_stored(exchange.calls)
        yield assistant
        for call, result in exchange.calls_with_results():
            yield {"role": "tool", "tool_call_id": call.id, "content": result}
        if exchange.user_text:
            yield {"role": "user", "content": exchange.user_text}
