"""Reads a server's refusal of the token cap, to find a cap that it will take."""

import re
from dataclasses import dataclass

from ogive.core.errors import Fault, FaultKind

LOWERED = "The token cap was lowered"

_MIN_CAP = 16  # The smallest that every API takes. With less room than this, the context is full.
_MAX_BYTES_PER_TOKEN = 6
_MARGIN = 8  # Servers differ on whether prompt and cap may add up to the context exactly.

_ABOUT_THE_CAP = re.compile(r"max_\w{0,12}tokens|output tokens|(in|for) the (completion|output)|requested")
_CONTEXT = (
    r"maximum context length (?:is|of) (\d+)",
    r"max_model_len=(?:max_total_tokens=)?(\d+)",
    r"exceed context limit: \d+ \+ \d+ > (\d+)",
    r"`max_new_tokens` must be <= (\d+)",
    r"context size \((\d+) tokens",
)
_INPUT = (
    r"(?:request has|prompt contains) (\d+) input tokens",
    r"exceed context limit: (\d+) \+",
    r"given: (\d+) `inputs` tokens",
)
_INPUT_AND_CAP = (r"you requested (?:about )?(\d+) tokens \(", r"you requested a total of (\d+) tokens")
_OUTPUT_LIMIT = (
    r"supports at most (\d+)",
    r"max_tokens: \d+ > (\d+), which is the maximum",
    r"max_\w{0,12}tokens`? must be less than or equal to `?(\d+)",
    r"valid range of max_tokens is \[1, (\d+)\]",
)


@dataclass(frozen=True)
class LowerCap:
    cap: int
    context: int | None = None  # The server's, where it says.
    is_output_limit: bool = False  # Whether it holds whatever the prompt is.

    @property
    def sentence(self) -> str:
        """For the card. It is the same for every call to one server."""
        if self.is_output_limit:
            return f"{LOWERED} to the server's limit of {self.cap:,} tokens."
        size = f" of {self.context:,} tokens" if self.context else ""
        return f"{LOWERED} to fit the server's context{size}."


def context_named(fault: Fault) -> int | None:
    """The size of the context, if the error gives it."""
    return _number(_CONTEXT, str(fault).lower())


def lower_cap(fault: Fault, cap: int, request_bytes: int) -> LowerCap | None:
    """The next cap to try. None if the cap was not the trouble, or if the prompt alone fills the context."""
    # A router puts its host's words deep in the body.
    text = f"{fault} {fault.raw}".lower()
    if fault.kind not in (FaultKind.OVERFLOW, FaultKind.REJECTED) or not _ABOUT_THE_CAP.search(text):
        return None
    if fault.usage.input_tokens or cap <= _MIN_CAP:  # The first means that the model had begun.
        return None
    limit = _number(_OUTPUT_LIMIT, text)
    if limit and limit < cap:
        return LowerCap(limit, is_output_limit=True)
    context = _number(_CONTEXT, text)
    if context is None:
        return LowerCap(_one_step_lower(cap)) if fault.kind is FaultKind.OVERFLOW else None
    room = _room(text, context, cap, request_bytes)
    return LowerCap(room, context) if _MIN_CAP <= room < cap else None


def _room(text: str, context: int, cap: int, request_bytes: int) -> int:
    """The tokens that the prompt leaves free."""
    prompt, total = _number(_INPUT, text), _number(_INPUT_AND_CAP, text)
    if prompt is not None:
        return context - prompt - _MARGIN
    if total is not None:
        return context - (total - cap) - _MARGIN
    # vLLM stops counting once the prompt is too long, so the room is found by trying from above.
    most_room = context - request_bytes // _MAX_BYTES_PER_TOKEN
    lower = _one_step_lower(min(cap, context))
    return min(lower, most_room) if most_room >= _MIN_CAP else lower


def _one_step_lower(cap: int) -> int:
    """Steps are small, since a refusal is free and a cap well below the room cuts replies that would fit."""
    return max(cap - max(cap // 10, 64), _MIN_CAP)


def _number(patterns: tuple[str, ...], text: str) -> int | None:
    for pattern in patterns:
        found = re.search(pattern, text)
        if found and len(found[1]) < 10:
            return int(found[1])
    return None
