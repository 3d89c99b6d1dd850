"""A language model behind a provider's API."""

import json
import math
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace

from ogive.core.anomalies import CONTEXT_PASSED, PRICE_TOO_LOW, UNPARSED_TOOL_CALLS
from ogive.core.errors import Fault, FaultKind, UsageError
from ogive.core.moves import Finish, Json, Move
from ogive.core.player import Check, Mover, PaidCall, Player, PlayerContext, Reply, Request, View
from ogive.core.settings import Settings
from ogive.players.context_check import check_context
from ogive.players.preflight import Preflight
from ogive.players.setting_checks import check_settings
from ogive.providers.cap_fitting import CapFitter
from ogive.providers.connection import Connection
from ogive.providers.context_size import reported_context
from ogive.providers.conversation import Conversation, RequestOptions, history_of
from ogive.providers.endpoint import Endpoint
from ogive.providers.input_counts import dropped_input, max_input_tokens
from ogive.providers.json_fields import JsonObject, encode
from ogive.providers.model_failures import ModelFailure
from ogive.providers.output_limits import default_cap
from ogive.providers.plain_schemas import refuses_schema, restored_call
from ogive.providers.presets import PRESETS, Preset
from ogive.providers.prices import given_tariff, listed_tariff
from ogive.providers.request_body import request_body, with_user_fields
from ogive.providers.response_reader import WIRE_FORMATS
from ogive.providers.unparsed_text import holds_tool_call


class ModelPlayer(Player):
    kind = "model"
    paid = True
    max_tokens: int

    def __init__(self, name: str, settings: Settings) -> None:
        preset, model = _parse(name)
        endpoint = Endpoint.of(
            preset, settings.base_url, model=model, headers=settings.headers, api_key_env=settings.api_key_env
        )
        self._configure(name, settings, endpoint, model)
        check_settings(name, preset, self._options, priced=settings.price is not None)

    def _configure(self, name: str, settings: Settings, endpoint: Endpoint, model: str) -> None:
        preset = endpoint.preset
        self.name = name
        self.endpoint = endpoint
        self.connection = Connection(self.endpoint)
        self.max_tokens = settings.sampling.max_tokens or default_cap(preset.name, model)
        self._settings = settings
        self._cap_fitter = CapFitter(name, self.max_tokens)
        if settings.price:
            self.tariff = given_tariff(preset, settings.price)
        else:
            self.tariff = listed_tariff(endpoint, model)
        self._sampling = replace(settings.sampling, max_tokens=self.max_tokens)
        self._wire = WIRE_FORMATS[preset.protocol]
        self._options = RequestOptions(model, preset.cap_field, self._sampling, preset.router)
        # Input counts up to this prove nothing. Preflight finds out whether the server really counts.
        self._min_credible_count: float = 1000
        self._sliding_context: int | None = None  # Ollama's, which lets a long reply push out the prompt.

    def condition(self) -> Json:
        return {
            "protocol": self.endpoint.preset.protocol,
            "base_url": self.endpoint.public_url,
            "model": self._options.model,
            **vars(self._sampling),
            "headers": sorted(name.lower() for name in self._settings.headers) or None,
            "api_key_env": self._settings.api_key_env,
        }

    async def preflight(self, call: PaidCall, *, tools: bool) -> Sequence[Check]:
        async def probe(conversation: Conversation) -> Move:
            move = await call(self._request(conversation))
            # A router chooses its host by the cap, and only the first probe has the real one.
            self._pin_upstream(move.upstream)
            return move

        probes = Preflight(probe, self._options, self.endpoint.preset.name, self.max_tokens)
        checks = await probes.run(tools=tools)
        self._min_credible_count = 0 if probes.counts_input else math.inf
        if self.endpoint.preset.name == "ollama":
            self._sliding_context = await self._reported_context()
        return checks

    async def diagnose(self, call: PaidCall) -> Sequence[Check]:
        """The checks that `ogive doctor` adds to a preflight. A maker's own API needs none."""
        preset = self.endpoint.preset
        if preset.key_required and self.endpoint.base_url in (preset.base_url, ""):
            return []
        reported = await self._reported_context()
        return [await check_context(lambda probe: call(self._request(probe)), reported, self.max_tokens)]

    async def _reported_context(self) -> int | None:
        return await reported_context(self.connection, self._options.model)

    def learnt(self) -> Json:
        return {
            "counts_input": self._min_credible_count == 0,
            "sliding_context": self._sliding_context,
            "cap_field": self._options.cap_field,
            "upstream": self._options.sampling.upstream,
        }

    def learn(self, lessons: Json) -> None:
        self._min_credible_count = 0 if lessons["counts_input"] else math.inf
        self._sliding_context = lessons["sliding_context"]
        self._options = replace(self._options, cap_field=lessons["cap_field"])
        self._pin_upstream(lessons["upstream"])
        self.connection.import_client()

    @asynccontextmanager
    async def join(self, context: PlayerContext) -> AsyncIterator[Mover]:
        async def move(view: View) -> Move:
            prompt, history = self.wrapped(context.brief.prompt), history_of(view.turns)
            conversation = Conversation(
                prompt, self.max_tokens, context.brief.tools, history, context.multi_turn
            )
            result = await context.call(self._request(conversation))
            self._pin_upstream(result.upstream)
            return result

        yield move

    def wrapped(self, prompt: str) -> str:
        """The family's prompt within the user's template."""
        return self._sampling.wrapped(prompt)

    def _request(self, conversation: Conversation) -> Request:
        """The next call of a conversation."""
        options = self._options
        first_body = encode(request_body(self._wire, conversation, options))

        def body(cap: int) -> bytes:
            if cap == conversation.cap and self._options is options:
                return first_body
            return encode(request_body(self._wire, replace(conversation, cap=cap), self._options))

        async def send() -> Reply:
            return await self.send(conversation, body)

        return Request(send, max_input_tokens(self._wire, conversation, len(first_body)), conversation.cap)

    async def close(self) -> None:
        await self.connection.close()

    def setting_fields(self, cap: int) -> JsonObject:
        """The fields that carry this player's settings, for a request that another program wrote."""
        body = self._wire.body(Conversation("", cap), self._options)
        return {name: value for name, value in body.items() if name not in ("messages", "input", "stream")}

    def with_user_fields(self, body: JsonObject) -> JsonObject:
        """Such a request with the user's system prompt and extra fields."""
        return with_user_fields(self._wire, body, self._sampling)

    async def send(
        self,
        conversation: Conversation,
        body: Callable[[int], bytes],
        headers: Mapping[str, str] | None = None,
        sink: bytearray | None = None,
    ) -> Reply:
        """One paid attempt, with the `body` for a cap. The response's bytes are put in `sink`."""

        async def attempt(cap: int) -> Reply:
            return await self._post(replace(conversation, cap=cap), body(cap), headers, sink)

        options = self._options
        try:
            reply = await self._cap_fitter.send(attempt, conversation.cap, len(body(conversation.cap)))
        except ModelFailure as failure:
            cost = 0.0 if failure.free and self.tariff else None
            return Reply(failure.move([tool.name for tool in conversation.tools]), failure.raw, cost)
        except Fault as fault:
            self._adapt_to(fault, options)
            raise
        self._raise_if_prompt_cut(conversation, reply)
        return Reply(self._checked_move(conversation, reply), reply.raw)

    async def _post(
        self,
        conversation: Conversation,
        body: bytes,
        headers: Mapping[str, str] | None,
        sink: bytearray | None,
    ) -> Reply:
        if sink is not None:
            sink.clear()
        return await self.connection.call(body, conversation.cap, headers, sink)

    def _adapt_to(self, fault: Fault, sent_with: RequestOptions) -> None:
        """Where a server wants the request in another form, use that from now on and have it tried again."""
        if sent_with.cap_field == "max_tokens" and self._wants_newer_cap_field(fault):
            self._options = replace(self._options, cap_field="max_completion_tokens")
            fault.kind = FaultKind.TRANSIENT
        elif not sent_with.plain_schemas and refuses_schema(fault):
            self._options = replace(self._options, plain_schemas=True)
            fault.kind = FaultKind.TRANSIENT

    def _checked_move(self, conversation: Conversation, reply: Reply) -> Move:
        move, tools = reply.move, conversation.tools
        anomalies = list(move.anomalies)
        if self._options.routed and self._charged_more(reply):
            anomalies.append(PRICE_TOO_LOW)
        tokens = (move.usage.input_tokens or 0) + (move.usage.output_tokens or 0)
        if self._sliding_context and tokens > self._sliding_context:
            anomalies.append(CONTEXT_PASSED)
        no_call = move.finish is Finish.COMPLETE and not move.calls
        if no_call and holds_tool_call(move.text, [tool.name for tool in tools]):
            anomalies.append(UNPARSED_TOOL_CALLS)
        if self._options.plain_schemas:
            move = replace(move, calls=tuple(restored_call(call, tools) for call in move.calls))
        return replace(move, anomalies=tuple(anomalies), echo=move.echo if conversation.multi_turn else None)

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
        if upstream and self._options.routed and not self._options.names_hosts:
            self._options = replace(self._options, sampling=replace(self._sampling, upstream=upstream))

    def _wants_newer_cap_field(self, fault: Fault) -> bool:
        text = fault.raw.lower()
        refused = fault.kind is FaultKind.REJECTED and ("unsupported" in text or "not supported" in text)
        return refused and "max_completion_tokens" in text and self.endpoint.preset.protocol == "chat"

    def _raise_if_prompt_cut(self, conversation: Conversation, reply: Reply) -> None:
        read = reply.move.usage.input_tokens
        if read is None or read <= self._min_credible_count:
            return
        least = dropped_input(conversation, read)
        if least:
            raise Fault(
                f"The server cut the prompt: it read {read:,} tokens of at least {least:,}. "
                "Give it a larger context window (in Ollama, OLLAMA_CONTEXT_LENGTH).",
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
