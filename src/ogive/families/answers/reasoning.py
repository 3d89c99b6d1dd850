"""Reasoning that a server left in the reply."""

import re

_NAME = r"(?:\w{1,12}:)?(?:think|thinking|thoughts?|reasoning|scratchpad|analysis|reflection)"
_OPEN = rf"<{_NAME}(?: [^<>\n]{{0,80}})?>|\[think\]|◁think▷|<\|(?:begin_of_thought|start_thinking)\|>"
_CLOSE = rf"</{_NAME} ?>|\[/think\]|◁/think▷|<\|(?:end_of_thought|end_thinking)\|>"
_TAG = re.compile(
    rf"(?P<open>{_OPEN})|(?P<close>{_CLOSE})"
    r"|(?P<analysis><\|channel\|>analysis)|(?P<final><\|channel\|>final(?:<\|message\|>)?)",
    re.IGNORECASE,
)


def visible_text(reply: str) -> str:
    """The reply without its reasoning blocks.

    A block that never closes runs to the end. One that never opened runs from the start, because some
    chat templates put the opening tag in the prompt.
    """
    kept: list[str] = []
    inside = None  # The name of the open block: within it, tags of other names are just text.
    start = 0
    for tag in _TAG.finditer(reply):
        name = _name(tag)
        if tag.lastgroup in ("open", "analysis"):
            if not inside:
                kept.append(reply[start : tag.start()])
                inside = name
        elif not inside or inside == name:
            kept = kept if inside else []
            inside, start = None, tag.end()
    if not inside:
        kept.append(reply[start:])
    return "\n".join(part for part in kept if part)


def _name(tag: re.Match[str]) -> str:
    """What an opening tag and its closing tag have in common."""
    if tag[0].startswith("<|"):
        return "channel" if tag.lastgroup in ("analysis", "final") else "special"
    return re.split(r"[ >\]▷]", tag[0].lstrip("<[◁/"))[0].lower().removesuffix("ing")
