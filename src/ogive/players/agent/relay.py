"""Makes an agent's request a paid call of the study's."""

from dataclasses import replace

from ogive.core.moves import Finish, Move
from ogive.core.player import PaidCall, Reply, Request
from ogive.players.agent.requests import AgentRequest
from ogive.players.model import ADDED_TOKENS, ModelPlayer
from ogive.providers.conversation import Conversation

# An image is billed by its area, which its bytes do not bound. The dearest model counts about this many.
_IMAGE_TOKENS = 50_000


class Relay:
    """One episode's calls."""

    def __init__(self, model: ModelPlayer, call: PaidCall) -> None:
        self._model = model
        self._call = call
        self._written = 0  # Hidden reasoning is read again, and only its count is known.

    async def call(self, asking: AgentRequest) -> tuple[Move, bytes]:
        """The move, and the server's own bytes for the agent. Nothing of a failed attempt is among them."""
        model = self._model
        cap = min(model.max_tokens, asking.own_cap or model.max_tokens)
        talk = Conversation("\n".join(said.text for said in asking.history), cap, multi_turn=True)
        heard = bytearray()

        async def send() -> Reply:
            heard.clear()
            reply = await model.send(talk, asking.body(model.insisted(cap), cap), asking.headers, heard)
            # An agent that set a lower cap of its own, as for a title, deals with reaching it.
            if reply.move.finish is Finish.TRUNCATED and cap < model.max_tokens:
                return Reply(replace(reply.move, finish=Finish.COMPLETE), reply.raw)
            return reply

        size = len(asking.body(model.insisted(cap), cap))
        most_input = size + self._written + asking.images * _IMAGE_TOKENS + ADDED_TOKENS
        move = await self._call(Request(send, most_input, cap))
        self._written += move.usage.output_tokens or 0
        return move, model.endpoint.redactor.reply(heard.decode(errors="replace")).encode()
