"""Bounds on a request's input tokens: the most for the spend cap, and the fewest to notice a cut prompt."""

import re
from collections.abc import Iterator

from ogive.providers.conversation import Conversation, Exchange
from ogive.providers.json_fields import encode
from ogive.providers.unparsed_text import holds_reasoning
from ogive.providers.wire_format import WireFormat

_WORD_OR_NUMBER = re.compile(r"[^\W\d_]+|\d{1,3}")
_SHARE = 0.7  # Of the estimate, in case a tokenizer has tokens of several words.
_SLACK = 50
_SMALLEST_CONTEXT = 1000  # No server drops messages from a conversation that is shorter.
# Tokens that a server may add of its own: a chat template, and its instructions for using tools.
_TEMPLATE_TOKENS = 512
_TOOL_TEMPLATE_TOKENS = 1024
ADDED_TOKENS = _TEMPLATE_TOKENS + _TOOL_TEMPLATE_TOKENS


def max_input_tokens(wire: WireFormat, conversation: Conversation, request_bytes: int) -> int:
    """A token for each byte, plus hidden reasoning, of which only the count is known."""
    added = ADDED_TOKENS if conversation.tools else _TEMPLATE_TOKENS
    used = [exchange.usage for exchange in conversation.history]
    if used and used[-1].input_tokens and used[-1].output_tokens is not None:
        new = len(encode(wire.replay(conversation.history[-1])))
        return used[-1].input_tokens + used[-1].output_tokens + new + added
    return request_bytes + sum(usage.output_tokens or 0 for usage in used) + added


def dropped_input(conversation: Conversation, read: int) -> int | None:
    """How many tokens the conversation has at least, if a server that read `read` must have dropped some."""
    texts = [conversation.prompt, *(text for each in conversation.history for text in _kept_text(each))]
    # Counting words is slow, and pointless if the server read more than that count could be.
    may_be_short = read < _SHARE * sum(len(text) // 4 for text in texts) - _SLACK
    least = sum(map(_min_tokens, texts)) if may_be_short else 0.0
    counted = _from_earlier_counts(conversation)
    # A count that never changes is not a count.
    if counted > _SMALLEST_CONTEXT and read != conversation.history[-1].usage.input_tokens:
        least = max(least, counted)
    return int(least) if read < least - _SLACK else None


def _from_earlier_counts(conversation: Conversation) -> float:
    """A conversation only grows, except that templates drop old reasoning."""
    least = 0.0
    reasoning: list[int] = []  # Of earlier turns, which the server's last count may include.
    for exchange in conversation.history:
        least = max(least, exchange.usage.input_tokens or 0)
        # All of it goes when the user speaks. Some templates keep only the latest turn's in any case.
        least -= sum(reasoning if exchange.user_text else reasoning[-1:])
        least += sum(map(_min_tokens, _kept_text(exchange)))
        reasoning.append(exchange.max_reasoning_tokens)
    return least


def _kept_text(exchange: Exchange) -> Iterator[str]:
    if not holds_reasoning(exchange.text):
        yield exchange.text
    yield from (*exchange.results, exchange.user_text)


def _min_tokens(text: str) -> float:
    # A tokenizer spends at least one token on a word. A crude server counts one to four characters.
    return _SHARE * min(len(_WORD_OR_NUMBER.findall(text)), len(text) // 4)
