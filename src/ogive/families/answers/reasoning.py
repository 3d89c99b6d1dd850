"""Reasoning that a server left in the reply."""

import re
from collections.abc import Iterator

_NAME = r"(?:\w{1,12}:)?(?:think|thinking|thoughts?|reasoning|scratchpad|analysis|reflection)"
_TURN = r"(?:<\|start\|>assistant)?"
# The patterns that open and close a block of reasoning, by format.
_FORMATS = {
    "tag": (rf"<{_NAME}(?: [^<>\n]{{0,80}})?>|\[think\]|◁think▷", rf"</{_NAME} ?>|\[/think\]|◁/think▷"),
    "token": (
        r"<\|(?:begin_of_thought|start_thinking|inner_prefix)\|>",
        r"<\|(?:end_of_thought|end_thinking|inner_suffix)\|>",
    ),
    "harmony": (
        rf"{_TURN}<\|channel\|>(?:analysis|commentary)",
        rf"{_TURN}<\|channel\|>final(?: ?<\|constrain\|>\w++)?(?:<\|message\|>)?",
    ),
    # The same once a server has dropped the special tokens, which joins the channel's name to the text.
    "harmony_stripped": (
        r"(?-i:\A\s*+(?:assistant)?analysis(?=[^\sa-z:,.]))",
        r"(?-i:assistantfinal|\A\s*+final(?=[A-Z\d]))",
    ),
    "gemma": (r"<\|channel>thought|<unused94>thought", r"<channel\|>|<unused95>"),
    # Granite and Apriel open with words that any model might write, so only their closing words count.
    "phrase": ("(?!)", r"(?-i:Here(?: is|'s) my response:|\[BEGIN FINAL RESPONSE\])"),
}
_MARKER = re.compile(
    "|".join(f"(?P<open_{name}>{start})|(?P<close_{name}>{end})" for name, (start, end) in _FORMATS.items()),
    re.IGNORECASE,
)
# How each marker begins, unless it opens the reply. Looking for these first is many times faster.
_STARTS = ("<", "[", "◁", "assistantfinal", "Here")
_MARKER_START = re.compile("|".join(map(re.escape, _STARTS)))
_END_OF_TURN = re.compile(r"(?:<\|(?:return|end)\|>|<turn\|>|\[END FINAL RESPONSE\](?:\s?<\|end\|>)?)\s*+\Z")


def visible_text(reply: str) -> str:
    """The reply without its reasoning blocks.

    A block that never closes runs to the end. One that never opened runs from the start, because some
    chat templates put the opening tag in the prompt.
    """
    if not any(map(reply.__contains__, _STARTS)) and not _MARKER.match(reply):
        return reply
    kept: list[str] = []
    inside = None  # The name of the open block: within it, markers of other names are just text.
    start = 0
    for marker in _markers(reply):
        role, _, name = str(marker.lastgroup).partition("_")
        if name == "tag":
            name = _tag_name(marker[0])
        if role == "open":
            if not inside:
                kept.append(reply[start : marker.start()])
                inside = name
        elif not inside or inside == name:
            kept = kept if inside else []
            inside, start = None, marker.end()
    if not inside:
        kept.append(_END_OF_TURN.sub("", reply[start:]))
    return "\n".join(filter(None, kept))


def _markers(reply: str) -> Iterator[re.Match[str]]:
    place = 0
    while True:
        marker = _MARKER.match(reply, place)
        if marker:
            yield marker
        start = _MARKER_START.search(reply, marker.end() if marker else place + 1)
        if not start:
            return
        place = start.start()


def _tag_name(tag: str) -> str:
    """What an opening tag and its closing tag have in common."""
    return re.split(r"[ >\]▷]", tag.lstrip("<[◁/"))[0].lower().removesuffix("ing")
