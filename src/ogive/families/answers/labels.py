"""Finds the answers that a reply commits to."""

import re
from itertools import zip_longest

from ogive.families.answers.decoration import undecorated
from ogive.families.answers.reasoning import visible_text

_LABEL = re.compile(
    r"(?<![a-z])answer(?![a-z])[\"'\]]?(?: \([^()\n]{1,30}\))?"
    r"(?:(?P<sign>(?: is)? ?(?::=?|=>?|->|→|⇒|— )|$)|(?P<verb> is\b))? ?",
    re.IGNORECASE | re.MULTILINE,
)
_CONTEXT = 120  # Characters on each side of a label that decide what it is.
_TAIL = 30  # Characters at the end of an answer in which "or" may join it to the next.
_SENTENCE_END = re.compile(r"\n|[.!?] ")
_REVISING = r"final|correct|corrected|right|revised|actual|updated|new|real"
_OPENER = re.compile(
    rf"(?>(?:[\W\d_]|(?:{_REVISING}|so|thus|therefore|hence|here|is|my|our|the|s)(?![a-z]))*)", re.IGNORECASE
)
_REVISION = re.compile(rf"\b(?:{_REVISING}|wait|actually|correction|sorry|oops)\b", re.IGNORECASE)
_MUSING = re.compile(
    r"^\W*+(?:if|suppose|checking|verifying)\b(?!.*, (?:so|the final)\b)"
    r"|\b(?:if|whether|unless|would|might|suppose|assum\w++|maybe|perhaps|doubt|check|verify|expla\w++"
    r"|why|example|wrong|incorrect|previous|earlier|draft|not)\b[^,;:]*+$",
    re.IGNORECASE,
)
_CITING = re.compile(r"\b(?:earlier|previous|original|draft|for example|such as)\W{1,3}$", re.IGNORECASE)
_VALUE_AHEAD = re.compile(r"\s*+[-+(\[<\"' ]*+(?:x_?)?\d++(?!%)", re.IGNORECASE)
_TEMPLATE = re.compile(
    r"\s*+(?:x\w++ ?= ?)?"
    r"(?:[<\[(]?(?:T|true|on) ?(?:/|\||or) ?(?:F|false|off)\b|[<\[]\?[>\]]|[<\[]?\.\.\."
    r"|<(?!(?:T|F|true|false|on|off)>)[a-z][a-z _-]*+>|\[(?:the |your )?(?:number|integer|value|answer)\])",
    re.IGNORECASE,
)
_ALTERNATIVE = re.compile(
    r"\b(?:or|alternatively)(?:\W{1,3}(?:else|maybe|perhaps|possibly))?\W{0,6}$", re.IGNORECASE
)
_PLAIN_LINE = re.compile(r"ANSWER: (-?[0-9]++|x1=[TF](?>(?: x[0-9]++=[TF])*))")
# A last word that is none of those in which `_ALTERNATIVE` can end.
_SETTLED_END = re.compile(r"(?s).*\w(?<!or)(?<!ly)(?<!else)(?<!maybe)(?<!perhaps)\W*+\Z", re.IGNORECASE)
_WITHDRAWAL = re.compile(
    r"(?:^|[.!?] )(?:(?:wait|no|oops|hmm|actually|sorry)\W{1,3}){0,3}"
    r"(?:(?:that|this)(?: answer)?(?: is|'s| was) (?:wrong|incorrect|not (?:right|correct))|scratch that)\b",
    re.IGNORECASE | re.MULTILINE,
)
_RIVAL = re.compile(
    r"\W{0,4}\b(?:(?:no|but|or|it|hmm)\W{1,2}){0,3}"
    r"(?:or|maybe|perhaps|possibly|alternatively|i mean|wait|actually|rather"
    r"|(?:could|might|may)(?: also)? be)(?:,? it is|,? it's| even| else)?\W{1,4}(?:x_?)?\d",
    re.IGNORECASE,
)
_UNSURE = re.compile(
    r"\W{0,4}(?:or|alternatively)\b(?!,? (?:equivalently|in ))| ?[?/]"
    r"|\W{0,2}(?:is (?:wrong|incorrect)|fails)\b",
    re.IGNORECASE,
)
_BOX = re.compile(r"\\boxed\b")
_PROSE = re.compile(r"\s*+[A-Za-z]++,? [a-z]++\b(?! ?=)")
_NOT_A_VALUE = re.compile(r"[\s.]")
_DOUBTFUL_LEAD_IN = re.compile(
    r"\b(?:or|either|not|if|maybe|perhaps|about|approximately|roughly|wrong|incorrect)\b|n't|≈|\bis -?\d",
    re.IGNORECASE,
)
_SIGN_OFF = re.compile(r"\W*+(?:I hope|Hope|Let me know|Feel free)\b\D*+|\\end\{\w++\*?\}\W*+")


def answer_texts(reply: str) -> list[str]:
    """The undecorated text after each label, in order. The last is the one that stands.

    A quoted template is no answer. Labels joined by "or" make one text, so that a reader sees the hedge.
    """
    text = undecorated(visible_text(reply))
    groups: list[list[str]] = []
    labels = _labels(text)
    for label, following in zip_longest(labels, labels[1:]):
        body = text[label.end() : following.start() if following else None]
        if groups and _ALTERNATIVE.search(groups[-1][-1][-_TAIL:]):
            groups[-1].append(body)
        else:
            groups.append([body])
    return ["".join(group).rstrip() for group in groups]


def final_answer(reply: str) -> str | None:
    """The first line of the answer that stands, or None if there is no label."""
    lines = standing_lines(reply)
    return lines[0] if lines else None


def standing_lines(reply: str) -> list[str] | None:
    """The lines from the last label on, without blank ones. Empty if the answer was withdrawn at once."""
    plain = plain_last_line(reply)
    if plain:
        return [plain]
    texts = answer_texts(reply)
    if texts and _PROSE.match(texts[-1]):
        texts = _box_after_prose(reply, len(texts)) or texts
    texts = texts or _closing_box(reply)
    if not texts:
        return None
    lines = [line for line in texts[-1].split("\n") if any(map(str.isalnum, line))]
    return [] if _WITHDRAWAL.search("\n".join(lines[:2])) else lines


def plain_last_line(reply: str) -> str | None:
    """The answer of a reply that ends just as prompts ask, with a number or a setting of switches.

    Such a line replaces all before it, unless "or" leads into it, so the rest need not be read.
    """
    earlier, _, last = visible_text(reply).rstrip(" \n").rpartition("\n")
    plain = _PLAIN_LINE.fullmatch(last)
    if not plain:
        return None
    if earlier and _may_lead_to_an_alternative(earlier):
        return None
    return plain[1]


def _may_lead_to_an_alternative(earlier: str) -> bool:
    tail = earlier[earlier.rfind("\n", 0, -_TAIL) + 1 :]  # Whole lines, since styling never spans two.
    return not _SETTLED_END.match(undecorated(tail)[-_TAIL:])


def is_labelled(reply: str) -> bool:
    """Whether the reply marks its answer with a label or a closing box, and not only in a sentence."""
    text = undecorated(visible_text(reply))
    firm = any(_is_firm(label, *_context(text, label)) for label in _labels(text))
    return firm or bool(_closing_box(reply))


def _closing_box(reply: str) -> list[str]:
    """With no label, a box on the last line of the reply does a label's job."""
    lines = [line for line in visible_text(reply).splitlines() if any(map(str.isalnum, line))]
    while lines and _SIGN_OFF.fullmatch(lines[-1]):
        lines.pop()
    box = _BOX.search(lines[-1]) if lines else None
    return [undecorated(lines[-1][box.start() :])] if box else []


def _box_after_prose(reply: str, labels: int) -> list[str]:
    """Where the last label leads into a sentence, the one box after it holds the answer."""
    text = visible_text(reply)
    starts = [box.start() for box in _BOX.finditer(text)][-2:]
    lead_ins = {start: answer_texts(text[:start]) for start in starts}
    starts = [start for start in starts if len(lead_ins[start]) == labels]
    if not starts:
        return []
    boxed = {_NOT_A_VALUE.sub("", undecorated(text[start:]).partition("\n")[0]) for start in starts}
    if len(boxed) > 1:
        return [""]  # Two different boxes.
    lead_in = lead_ins[starts[0]][-1]
    if _DOUBTFUL_LEAD_IN.search(lead_in):
        return []
    return [undecorated(text[starts[-1] :])]


def _labels(text: str) -> list[re.Match[str]]:
    labels: list[re.Match[str]] = []
    committed = False
    for label in _LABEL.finditer(text):
        before, after = _context(text, label)
        if _TEMPLATE.match(after) or _CITING.search(before):
            continue
        if _is_firm(label, before, after):
            labels.append(label)
            committed = True
        elif _is_stated(label, before, after) and (not committed or _REVISION.search(before)):
            labels.append(label)
    return labels


def _context(text: str, label: re.Match[str]) -> tuple[str, str]:
    """What precedes a label in its sentence, and what follows it."""
    before = _SENTENCE_END.split(text[max(label.start() - _CONTEXT, 0) : label.start()])[-1]
    return before, text[label.end() : label.end() + _CONTEXT]


def _is_firm(label: re.Match[str], before: str, after: str) -> bool:
    """A label as the prompt asked for it, which replaces earlier answers even if nothing follows."""
    opens, capitals = _OPENER.fullmatch(before), label[0].startswith("ANSWER")
    if label["sign"] is None:
        return bool(capitals and opens and _VALUE_AHEAD.match(after))
    if after.startswith(('"', "'")) and before.endswith(after[0]) and not _VALUE_AHEAD.match(after):
        return False
    if opens:
        return True
    return capitals and bool(label["sign"]) and bool(not after or _VALUE_AHEAD.match(after))


def _is_stated(label: re.Match[str], before: str, after: str) -> bool:
    """An answer given in a sentence, as in "so the answer is 5", and not merely considered."""
    return bool((label["sign"] or label["verb"]) and _VALUE_AHEAD.match(after) and not _MUSING.search(before))


def hedges(remark: str) -> bool:
    """Whether the words that follow a value doubt it, or offer another in its place."""
    return bool(_UNSURE.match(remark) or _RIVAL.search(remark[: 4 * _CONTEXT]))


def offers_another(line: str) -> bool:
    """Whether the line under an answer opens with a rival to it."""
    return bool(_RIVAL.match(line)) or line.lower().strip(":,") in ("or", "alternatively")
