"""Sends an agent's requests to its model, as paid calls of the study."""

from dataclasses import replace

from ogive.core.moves import Finish, Move
from ogive.core.player import PaidCall, Reply, Request
from ogive.players.agent.proxy import HttpResponse
from ogive.players.agent.requests import AgentRequest
from ogive.players.model import ModelPlayer
from ogive.providers.conversation import Conversation
from ogive.providers.input_counts import ADDED_TOKENS
from ogive.providers.model_failures import NOTICE_KEY
from ogive.providers.unparsed_text import holds_reasoning

# An image is billed by its area, which its bytes do not bound. The costliest model counts about this many.
_IMAGE_TOKENS = 50_000


class Forwarder:
    """Sends the requests of one episode."""

    def __init__(self, model: ModelPlayer, call: PaidCall) -> None:
        self._model = model
        self._call = call
        self._output_tokens = 0  # Hidden reasoning is read again, and only its count is known.

    async def call(self, request: AgentRequest) -> tuple[Move, HttpResponse]:
        """The move, and the server's own bytes for the agent. Nothing of a failed attempt is among them."""
        model = self._model
        cap = min(model.max_tokens, request.own_cap or model.max_tokens)
        text = "\n".join(item.text for item in request.history if not holds_reasoning(item.text))
        conversation = Conversation(text, cap, request.tools, multi_turn=True)
        received = bytearray()

        def body(cap: int) -> bytes:
            return request.body(model.setting_fields(cap), cap, model.with_user_fields)

        async def send() -> Reply:
            reply = await model.send(conversation, body, request.headers, received)
            # An agent that set a lower cap of its own, as for a title, deals with reaching it.
            if reply.move.finish is Finish.TRUNCATED and cap < model.max_tokens:
                return Reply(replace(reply.move, finish=Finish.COMPLETE), reply.raw)
            return reply

        size = len(body(cap))
        max_input = size + self._output_tokens + request.images * _IMAGE_TOKENS + ADDED_TOKENS
        move = await self._call(Request(send, max_input, cap))
        self._output_tokens += move.usage.output_tokens or 0
        notice = (move.echo or {}).get(NOTICE_KEY)
        if notice:  # The agent deals with its model's failure as it would with any server's error.
            move = replace(move, calls=())
            if not received:
                return move, HttpResponse.error(500, notice, "server_error")
        return move, HttpResponse(model.endpoint.redactor.reply(received.decode(errors="replace")).encode())
