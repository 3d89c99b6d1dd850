"""Finds a context that is too small to measure in: from what the server says, or with one long prompt."""

from collections.abc import Awaitable, Callable

from ogive.core.errors import Fault, FaultKind
from ogive.core.moves import Move
from ogive.core.player import Check
from ogive.players.preflight import OPENING
from ogive.providers.cap_refusals import context_named
from ogive.providers.conversation import Conversation

_ROOM_FOR_A_PROMPT = 4096
_PROBE_WORDS = 9000  # Each is one token. That is more than the usual defaults, which go up to 8,192.
_PROBE = Conversation(f"{OPENING} Ignore these words:{' one two six' * (_PROBE_WORDS // 3)}", 16)
_CURE = (
    "Raise it: -c in llama.cpp, --max-model-len in vLLM, --context-length in SGLang, "
    "or OLLAMA_CONTEXT_LENGTH in Ollama."
)


async def check_context(
    send: Callable[[Conversation], Awaitable[Move]], reported: int | None, cap: int
) -> Check:
    if reported:
        return _of_size(reported, cap)
    try:
        await send(_PROBE)
    except Fault as fault:
        named = context_named(fault)
        if named:
            return _of_size(named, cap)
        if fault.kind in (FaultKind.OVERFLOW, FaultKind.TOO_LARGE):
            return Check.warning(
                "context", f"A prompt of {_PROBE_WORDS:,} tokens did not fit. {fault}", _CURE
            )
        return Check.warning("context", f"It could not be tested. {fault}")
    return Check("context", "ok", f"A prompt of {_PROBE_WORDS:,} tokens was taken. The full size is unknown.")


def _of_size(context: int, cap: int) -> Check:
    if context >= cap + _ROOM_FOR_A_PROMPT:
        return Check("context", "ok", f"{context:,} tokens.")
    found = f"The server's context is {context:,} tokens, too small for a long prompt and a cap of {cap:,}."
    return Check.warning("context", f"{found} Long replies and episodes will be cut.", _CURE)
