"""Recognises what a server with no parser for its model leaves in a reply: tool calls and reasoning."""

import re
from collections.abc import Collection

_REASONING = re.compile(
    r"</?(seed:)?think>|\[/?THINK\]|◁/?think▷|<\|channel\|?>\s?(analysis|thought)"
    r"|\Aanalysis(?=[A-Z])|assistantfinal"
)
_END_OF_REASONING = re.compile(r"</(?:seed:)?think>|\[/THINK\]|◁/think▷")

# How chat templates write a call. NAME stands for one of the tools on offer.
_MARKED_CALLS = (
    r"<function=NAME>",  # Qwen3-Coder, Llama 3.1
    r"<tool_call>\s*NAME\b",  # GLM
    r"\[TOOL_CALLS\]\s*NAME\b",  # Mistral
    r"^NAME(\[ARGS\])?\{\"",  # Mistral, with its special tokens removed
    r"<\|python_tag\|>\s*NAME\b",  # Llama
    r"(^|\|>)\[NAME\(\w+=",  # Llama 3.2 and 4
    r"to=functions\.NAME",  # Harmony
    r"tool▁sep.>NAME\b|tool▁call▁begin.>NAME\b",  # DeepSeek
    r"functions\.NAME:\d",  # Kimi
    r"invoke name=\"NAME\"",  # MiniMax, DeepSeek
    r"call:NAME\{",  # Gemma
)
# JSON on a line of its own or after a tag, and so not quoted within a sentence.
_JSON_START = re.compile(
    r'(^|[>\]])[ \t]{0,8}(\[\s{0,16})?\{\s{0,16}"(name|arguments|parameters|type|function|tool_calls?|id)"',
    re.MULTILINE,
)
_JSON_ARGUMENTS = re.compile(r'"(arguments|parameters)"\s{0,8}:')


def holds_reasoning(text: str) -> bool:
    return bool(_REASONING.search(text))


def holds_tool_call(text: str, tools: Collection[str]) -> bool:
    """Whether the text, after any reasoning, calls one of these tools in a chat template's form."""
    if not tools:
        return False
    text = _END_OF_REASONING.split(text)[-1]
    name = f"(?:{'|'.join(map(re.escape, tools))})"
    if re.search("|".join(_MARKED_CALLS).replace("NAME", name), text, re.MULTILINE):
        return True
    names_a_tool = re.search(rf'"name"\s{{0,8}}:\s{{0,8}}"{name}"', text)
    return bool(names_a_tool and _JSON_START.search(text) and _JSON_ARGUMENTS.search(text))
