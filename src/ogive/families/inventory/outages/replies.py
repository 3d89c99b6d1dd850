"""Reads an answer of none, or one of up to hundreds of device names, which may run over many lines."""

import re
from itertools import takewhile

from ogive.families.answers import undecorated, visible_text
from ogive.families.answers.labels import standing_lines

_NAME = r"\b[a-z]{2}\d\d\b"
_ENTRY = re.compile(rf"({_NAME})[\"']? ?(?:=|:|->|→) ?[\"']?(\d{{1,9}})\b")
_ONLY_NAMES = re.compile(rf"(?>(?:{_NAME}|\band\b|[\W\d])+)")
_NONE = re.compile(
    r"\W*+(?:none|(?:there is )?no such (?:plan|set))(?: exists?)?"
    r"(?: ?[-—(,.;:].*| (?:because|since) .*|\W*+)"
)
_DOUBT = r"\b(?:alternatively|maybe|perhaps|possibly)\b"
_OPENS_RIVAL = re.compile(rf"or\b|{_DOUBT}")
# An "or" offers a rival after an answer or a stop, or before an answer. In "each has 2 or 4" it does not.
_ANSWER = rf"(?:\bnone\b|{_NAME})"
_HOLDS_RIVAL = re.compile(rf"{_DOUBT}|(?:{_ANSWER}|[^\w\s]) ?or\b|\bor\b.{{0,80}}{_ANSWER}")
_WINDOW_WORD = re.compile(r"\bw(?:indow ?)?(?=\d\b)")
_REMARK = re.compile(r" ?\([^()]*+\)|(?:\. | - | ?— ?)(?=[a-z]++\b).*")
_LEAD_IN = re.compile(r"^(?:the )?(?:faulty )?(?:servers?|plan)\b(?: are| is)?")
_IN_BRACKETS = re.compile(r"<none>", re.IGNORECASE)


def says_none(reply: str) -> bool:
    lines = _answer_lines(reply)
    return bool(lines and _NONE.fullmatch(lines[0]))


def read_names(reply: str) -> set[str]:
    return set(re.findall(_NAME, _listing(reply)))


def read_windows(reply: str) -> list[tuple[str, int]]:
    return [(device, int(window)) for device, window in _ENTRY.findall(_listing(reply))]


def _listing(reply: str) -> str:
    """The answer's lines, as far as they hold only names, numbers and remarks upon them."""
    lines = (_LEAD_IN.sub("", line) for line in _answer_lines(reply))
    lines = (_WINDOW_WORD.sub("", _REMARK.sub("", line)) for line in lines)
    return "\n".join(takewhile(_ONLY_NAMES.fullmatch, lines))


def _answer_lines(reply: str) -> list[str]:
    """The lines from the label on, or a reply's only line. Empty if they offer a second answer."""
    reply = _IN_BRACKETS.sub("none", reply)  # It would be taken for the prompt's own form.
    lines = standing_lines(reply)
    if lines is None:
        bare = undecorated(visible_text(reply)).strip().splitlines()
        lines = bare if len(bare) == 1 else []
    lines = [line.lower() for line in lines]
    hedged = any(map(_HOLDS_RIVAL.search, lines[:1])) or any(map(_OPENS_RIVAL.match, lines))
    return [] if hedged else lines
