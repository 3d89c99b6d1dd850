"""A language model behind a provider's API."""

import json
import math
from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace

from ogive.core.errors import Fault, FaultKind, UsageError
from ogive.core.moves import Json, Move, Usage
from ogive.core.player import Check, Mover, PaidCall, Player, PlayerContext, Reply, Request, View
from ogive.core.sampling import Sampling
from ogive.core.settings import Settings
from ogive.players.preflight import Preflight
from ogive.providers.connection import Connection
from ogive.providers.conversation import Conversation, RequestOptions, history_of
from ogive.providers.endpoint import Endpoint
from ogive.providers.json_fields import JsonObject, encode
from ogive.providers.presets import PRESETS, Preset, default_cap
from ogive.providers.prices import given_tariff, listed_tariff
from ogive.providers.response_reader import WIRE_FORMATS

# Tokens that a server may add of its own: a chat template, and its instructions for using tools.
_TEMPLATE_TOKENS = 512
_TOOL_TEMPLATE_TOKENS = 1024
ADDED_TOKENS = _TEMPLATE_TOKENS + _TOOL_TEMPLATE_TOKENS

PRICE_TOO_LOW = (
    "The router charged more than the price used here, so costs are too low. Give its host's --price."
)


class ModelPlayer(Player):
    kind = "model"
    paid = True
    max_tokens: int

    def __init__(self, name: str, settings: Settings) -> None:
        preset, model = _parse(name)
        supported = set(WIRE_FORMATS[preset.protocol].settings)
        if not preset.router:
            supported.discard("upstream")
        refuse_unsupported(name, settings.sampling, supported)
        self._configure(name, settings, Endpoint.of(preset, settings.base_url), model)

    def _configure(self, name: str, settings: Settings, endpoint: Endpoint, model: str) -> None:
        preset = endpoint.preset
        self.name = name
        self.endpoint = endpoint
        self.connection = Connection(self.endpoint)
        self.max_tokens = settings.sampling.max_tokens or default_cap(model)
        if settings.price:
            self.tariff = given_tariff(preset, settings.price)
        else:
            self.tariff = listed_tariff(endpoint, model)
        self._sampling = replace(settings.sampling, max_tokens=self.max_tokens)
        self._wire = WIRE_FORMATS[preset.protocol]
        self._options = RequestOptions(model, preset.cap_field, self._sampling, preset.router)
        # Input counts up to this prove nothing. Preflight finds out whether the server really counts.
        self._min_credible_count: float = 1000

    def condition(self) -> Json:
        return {
            "protocol": self.endpoint.preset.protocol,
            "base_url": self.endpoint.public_url,
            "model": self._options.model,
            **vars(self._sampling),
        }

    async def preflight(self, call: PaidCall, *, tools: bool) -> Sequence[Check]:
        probes = Preflight(lambda probe: call(self._request(probe)), self._options, self.max_tokens)
        checks = await probes.run(tools=tools)
        self._min_credible_count = 0 if probes.counts_input else math.inf
        self._pin_upstream(probes.upstream)
        return checks

    def learnt(self) -> Json:
        return {
            "counts_input": self._min_credible_count == 0,
            "cap_field": self._options.cap_field,
            "upstream": self._options.sampling.upstream,
        }

    def learn(self, lessons: Json) -> None:
        self._min_credible_count = 0 if lessons["counts_input"] else math.inf
        self._options = replace(self._options, cap_field=lessons["cap_field"])
        self._pin_upstream(lessons["upstream"])
        self.connection.import_sdk()

    @asynccontextmanager
    async def join(self, context: PlayerContext) -> AsyncIterator[Mover]:
        async def move(view: View) -> Move:
            prompt, tools, history = context.brief.prompt, context.brief.tools, history_of(view.turns)
            conversation = Conversation(prompt, self.max_tokens, tools, history, context.multi_turn)
            result = await context.call(self._request(conversation, [turn.move.usage for turn in view.turns]))
            self._pin_upstream(result.upstream)
            return result

        yield move

    def _request(self, conversation: Conversation, used: Sequence[Usage] = ()) -> Request:
        """The next call of a conversation, whose earlier turns used these tokens."""
        options = self._options
        body = encode(self._wire.body(conversation, options))

        async def send() -> Reply:
            if self._options is options:
                return await self.send(conversation, body)
            return await self.send(conversation, encode(self._wire.body(conversation, self._options)))

        return Request(send, self._max_input_tokens(conversation, len(body), used), conversation.cap)

    async def close(self) -> None:
        await self.connection.close()

    def setting_fields(self, cap: int) -> JsonObject:
        """The fields that carry this player's settings, for a request that another program wrote."""
        body = self._wire.body(Conversation("", cap), self._options)
        return {name: value for name, value in body.items() if name not in ("messages", "input", "stream")}

    async def send(
        self,
        conversation: Conversation,
        body: bytes,
        headers: Mapping[str, str] | None = None,
        sink: bytearray | None = None,
    ) -> Reply:
        """One attempt. The response's bytes are added to `sink`."""
        cap_field = self._options.cap_field
        try:
            reply = await self.connection.call(body, conversation.cap, headers, sink)
        except Fault as fault:
            if cap_field == "max_tokens" and self._wants_newer_cap_field(fault):
                self._options = replace(self._options, cap_field="max_completion_tokens")
                fault.kind = FaultKind.TRANSIENT
            raise
        self._raise_if_prompt_cut(conversation, reply)
        move = reply.move if conversation.multi_turn else replace(reply.move, echo=None)
        if self._options.routed and self._charged_more(reply):
            move = replace(move, anomalies=(*move.anomalies, PRICE_TOO_LOW))
        return Reply(move, reply.raw)

    def _charged_more(self, reply: Reply) -> bool:
        """Whether a router reports a higher cost than expected. Its hosts set their own prices."""
        expected = self.tariff.cost(reply.move.usage) if self.tariff else None
        try:
            charged = float(json.loads(reply.raw)["usage"]["cost"])
        except (ValueError, LookupError, TypeError, OverflowError):
            return False
        return expected is not None and charged > 1.1 * expected + 1e-6

    def _pin_upstream(self, upstream: str) -> None:
        """Use the router's first host for the rest of the run, unless the user chose one."""
        if upstream and self._options.routed and not self._options.sampling.upstream:
            self._options = replace(self._options, sampling=replace(self._sampling, upstream=upstream))

    def _wants_newer_cap_field(self, fault: Fault) -> bool:
        text = fault.raw.lower()
        refused = fault.kind is FaultKind.REJECTED and ("unsupported" in text or "not supported" in text)
        return refused and "max_completion_tokens" in text and self.endpoint.preset.protocol == "chat"

    def _max_input_tokens(self, conversation: Conversation, size: int, used: Sequence[Usage]) -> int:
        """An upper bound: a token for each byte, plus hidden reasoning, of which only the count is known."""
        added = ADDED_TOKENS if conversation.tools else _TEMPLATE_TOKENS
        if used and used[-1].input_tokens and used[-1].output_tokens is not None:
            new = len(encode(self._wire.replay(conversation.history[-1])))
            return used[-1].input_tokens + used[-1].output_tokens + new + added
        return size + sum(usage.output_tokens or 0 for usage in used) + added

    def _raise_if_prompt_cut(self, conversation: Conversation, reply: Reply) -> None:
        read = reply.move.usage.input_tokens
        if read is None or read <= self._min_credible_count:
            return
        # A tokenizer spends at least one token on a word. A crude server counts one to four characters.
        min_tokens = sum(min(len(text.split()), len(text) // 4) for text in conversation.visible_text())
        if read < 0.7 * min_tokens - 50:
            raise Fault(
                f"The server cut the prompt: it read {read:,} tokens of at least {min_tokens:,}. "
                "Give it a larger context window.",
                FaultKind.TOO_LARGE,
                usage=reply.move.usage,
                raw=reply.raw,
            )


def _parse(name: str) -> tuple[Preset, str]:
    provider, _, model = name.partition("/")
    if provider not in PRESETS:
        raise UsageError.unknown("provider", provider, PRESETS)
    if not model or model != model.strip() or not model.isprintable():
        raise UsageError(f"The player {name!r} does not name a model. Write it as {provider}/MODEL.")
    return PRESETS[provider], model


def refuse_unsupported(name: str, sampling: Sampling, supported: Collection[str]) -> None:
    """Raise UsageError for a setting that cannot be sent as given, so that none is ever dropped."""
    for setting, value in sampling.given().items():
        if setting not in supported:
            raise UsageError(
                f"{name} cannot take --{setting.replace('_', '-')}: its API has no such setting. "
                "Leave it out, or set it for other players alone in a study file."
            )
        if isinstance(value, str) and not value.strip():
            raise UsageError(f"The setting {setting} is empty. Give it a value, or leave it out.")
