"""A few tiny calls that show whether measuring a model would be sound.

A check fails only where the numbers or the spend cap could not be trusted. Anything less is a warning.
"""

import re
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import replace

from ogive.core.anomalies import ONLY_REASONING, UNPARSED_TOOL_CALLS
from ogive.core.errors import Fault, FaultKind
from ogive.core.moves import Finish, Move, Observation, Tool
from ogive.core.player import Check
from ogive.core.transcripts import Turn
from ogive.providers.cap_refusals import LOWERED
from ogive.providers.conversation import Conversation, RequestOptions, history_of
from ogive.providers.unparsed_text import holds_reasoning
from ogive.providers.wire_format import COMMON_SETTINGS

OPENING = "This is a connection test."
_HELLO = f"{OPENING} Reply with the one word: ready"
# Longer than the first prompt by enough to show whether the server's input counts follow the text.
_COUNT = (
    f"{OPENING} Count from 1 to 300 in digits, with a space after each number. Do not skip any, "
    "do not shorten the list with dots, and do not write anything before it or after it. Start at once."
)
_CALL = f'{OPENING} Call the tool named echo, with "ready" as its word.'
_ECHO = Tool(
    "echo",
    "Repeats a word.",
    {"type": "object", "properties": {"word": {"type": "string"}}, "required": ["word"]},
)
_TINY_CAP = 32
_TOOL_CAP = 2048  # Room to think before the call.
_REASONING_PARSER = (
    "Start it with a reasoning parser: --reasoning-parser NAME in vLLM and SGLang, "
    "or --jinja --reasoning-format deepseek in llama.cpp."
)
_TOOL_TEMPLATE = (
    "Use a chat template that supports tools, and a tool parser: --jinja in llama.cpp, "
    "or --enable-auto-tool-choice --tool-call-parser NAME in vLLM."
)
_ABOUT_THE_CAP = re.compile(
    r"max_\w{0,12}tokens|maxoutputtokens|output tokens|context|token cap", re.IGNORECASE
)


def probe_caps(cap: int, *, tools: bool) -> list[int]:
    """The token cap of each call that a preflight may make."""
    tool_caps = [min(cap, _TOOL_CAP)] * 2 if tools else []
    return [cap, _TINY_CAP, *tool_caps]


class Preflight:
    """Runs the checks. A bad key, a missing model, spent quota or an outage raises Fault."""

    def __init__(
        self,
        send: Callable[[Conversation], Awaitable[Move]],
        options: RequestOptions,
        provider: str,
        cap: int,
    ) -> None:
        self._send, self._options, self._provider, self._cap = send, options, provider, cap
        self.counts_input = False  # Whether reported input tokens grow with the prompt.
        self.upstream = ""  # The host that answered first.

    async def run(self, *, tools: bool) -> list[Check]:
        hello = await self._ask(Conversation(_HELLO, self._cap))
        if isinstance(hello, Fault):
            return [Check.failed("parameters", str(hello), self._cure_for(hello))]
        checks = [
            Check("key", "ok", "The server accepted the request."),
            Check("model", "ok", f"The server calls it {hello.model or self._options.model}."),
            self._parameters(hello),
            _reply(hello),
            _usage(hello),
            *_lowered_cap(hello),
            *_inline_reasoning(hello),
            await self._cap_obeyed(hello),
        ]
        if tools:
            checks.append(await self._tools(hello))
        return [*checks, *self._routing()]

    async def _ask(self, conversation: Conversation) -> Move | Fault:
        """The reply, or the server's objection to this one request."""
        try:
            move = await self._send(conversation)
        except Fault as fault:
            if fault.kind in (FaultKind.REJECTED, FaultKind.OVERFLOW, FaultKind.TOO_LARGE):
                return fault
            raise
        self.upstream = self.upstream or move.upstream
        return move

    def _cure_for(self, refusal: Fault) -> str:
        if _ABOUT_THE_CAP.search(str(refusal)):
            return f"The cap sent was {self._cap:,}: give --max-tokens a value that the model allows."
        return "Change or leave out the setting that the server names."

    def _parameters(self, hello: Move) -> Check:
        sampling = self._options.sampling
        if sampling.temperature is not None and hello.reasoning and "deepseek" in self._options.model.lower():
            return Check.warning("parameters", "DeepSeek's own API ignores the temperature while thinking.")
        given = sampling.given()
        unset = [name for name in ("temperature", "top_p") if name not in given | (sampling.extra_body or {})]
        if self._provider == "ollama" and unset:
            in_force = " and ".join(f"{name} 1.0" for name in unset)
            cure = """To change that, give --temperature, and --extra-body '{"top_p": P}'."""
            return Check.warning(
                "parameters", f"Ollama uses {in_force}, whatever the model's file says.", cure
            )
        accepted = [f"{name} {given[name]}" for name in given if name not in COMMON_SETTINGS]
        accepted += [name for name in ("system", "extra_body") if name in given]
        return Check("parameters", "ok", f"Accepted: {', '.join(accepted).replace('_', ' ')}.")

    async def _cap_obeyed(self, hello: Move) -> Check:
        move = await self._ask(Conversation(_COUNT, _TINY_CAP))
        if isinstance(move, Fault):
            return Check.warning("token cap", f"It could not be tested with {_TINY_CAP} tokens. {move}")
        before, after = hello.usage.input_tokens, move.usage.input_tokens
        self.counts_input = bool(before and after and after - before >= 20)
        return _cap_check(move, hello)

    async def _tools(self, hello: Move) -> Check:
        conversation = Conversation(_CALL, min(self._cap, _TOOL_CAP), (_ECHO,), multi_turn=True)
        move = await self._ask(conversation)
        if isinstance(move, Fault):
            return Check.failed("tools", str(move), "Choose a model and a server that support tool calls.")
        if not move.calls or move.finish is not Finish.COMPLETE:
            return self._no_call(move, hello)
        turn = Turn(move, Observation(("ready",) * len(move.calls)))
        after = await self._ask(replace(conversation, history=history_of([turn])))
        if isinstance(after, Fault):
            return Check.failed("tools", f"The server made a tool call, but refused its result. {after}")
        return Check("tools", "ok", "A call was made, and its result accepted.")

    def _no_call(self, move: Move, hello: Move) -> Check:
        if UNPARSED_TOOL_CALLS in move.anomalies:
            return Check.warning("tools", UNPARSED_TOOL_CALLS)
        # The tool's definition alone is over 30 tokens, and the two prompts differ by under 10.
        grew = (move.usage.input_tokens or 0) - (hello.usage.input_tokens or 0)
        if self.counts_input and move.usage.input_tokens and grew < 15 and move.text != hello.text:
            cause = "The server dropped the tools without a word: the model never saw them."
            return Check.failed("tools", cause, _TOOL_TEMPLATE)
        return Check.warning(
            "tools", "The model was asked to call a tool, and did not.", "Read its transcripts."
        )

    def _routing(self) -> Iterator[Check]:
        if not self._options.routed:
            return
        if self._options.names_hosts:
            yield Check(
                "upstream", "ok", f"Pinned to {self._options.sampling.upstream or 'the hosts given'}."
            )
            return
        host = f"This run keeps to {self.upstream}." if self.upstream else "The router names no host."
        cure = "Hosts differ in precision and in price: give --upstream to choose one for the whole study."
        yield Check.warning("upstream", host, cure)


def _reply(hello: Move) -> Check:
    if ONLY_REASONING in hello.anomalies:
        cause = "The whole reply came as reasoning, which is never read for an answer."
        return Check.warning("reply", f"{cause} The server's reasoning parser is probably misconfigured.")
    if hello.finish is not Finish.COMPLETE:
        return Check.warning("reply", f"Even a request for one word was {hello.finish}.")
    if not hello.text.strip():
        return Check.warning("reply", "A request for one word got a blank reply.")
    return Check("reply", "ok", "Text came back, with a proper ending.")


def _lowered_cap(hello: Move) -> Iterator[Check]:
    for sentence in hello.anomalies:
        if sentence.startswith(LOWERED):
            yield Check.warning(
                "lowered cap", sentence, "Give a --max-tokens that fits, or raise that limit."
            )


def _inline_reasoning(hello: Move) -> Iterator[Check]:
    if holds_reasoning(hello.text):
        yield Check.warning(
            "reasoning", "The server leaves reasoning in the reply's text.", _REASONING_PARSER
        )


def _usage(hello: Move) -> Check:
    if hello.usage.input_tokens is None or hello.usage.output_tokens is None:
        effect = "Tokens and cost will be unknown, and a budget will count each call at its worst."
        return Check.warning("usage", f"The server reports no token counts. {effect}")
    return Check("usage", "ok", "The server reports token counts.")


def _cap_check(move: Move, hello: Move) -> Check:
    by_length = (len(move.text) + len(move.reasoning)) // 4
    written = move.usage.output_tokens or by_length
    found = f"Asked for at most {_TINY_CAP} tokens, the server wrote about {written:,}."
    if written <= _TINY_CAP + 8:
        if move.finish is Finish.TRUNCATED:
            return Check("token cap", "ok", f"A reply was cut at {_TINY_CAP} tokens, as asked.")
        return Check(
            "token cap", "ok", f"A reply stayed within {_TINY_CAP} tokens, though it ended by itself."
        )
    if written - (move.usage.reasoning_tokens or 0) <= _TINY_CAP + 8:
        effect = "Its cap leaves out reasoning, so a call can cost more than a budget reserves."
        return Check.warning("token cap", f"{found} {effect}")
    fixed_count = written == hello.usage.output_tokens and by_length < written / 4
    if written <= 4 * _TINY_CAP or fixed_count:
        return Check.warning("token cap", f"{found} It may ignore the cap, or count badly.")
    cure = "Name the provider that it really is, such as ollama/, or use a server that obeys the cap."
    return Check.failed("token cap", f"{found} It ignores the cap, so no cost can be bounded.", cure)
