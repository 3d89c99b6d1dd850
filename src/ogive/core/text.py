"""Text from outside, made safe to show."""

import re
from collections.abc import Iterable, Mapping, Sequence

# Controls other than tab and newline, the marks that reorder text, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA = re.compile(r"\s*[-=+@＝＋－＠]")


def printable(text: str) -> str:
    """Spell out whatever a terminal would obey, as in `\\x1b`."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def spreadsheet_safe(text: str) -> str:
    """A CSV cell that a spreadsheet shows as text: an apostrophe goes before what could start a formula."""
    return f"'{text}" if text.startswith(("\t", "\r", "\n")) or _FORMULA.match(text) else text


def clip(text: str, max_length: int) -> str:
    return text if len(text) <= max_length else f"{text[: max_length - 1]}…"


def listed_briefly(names: Iterable[str], separator: str = ", ", *, most: int = 8) -> str:
    shown = [clip(name, 60) for name in names]
    if len(shown) > most:
        shown = [*shown[:most], "…"]
    return separator.join(shown)


def first_few(names: Sequence[str], most: int = 3) -> str:
    """The names as in "a, b, c and 2 more"."""
    text = ", ".join(clip(name, 60) for name in names[:most])
    return f"{text} and {len(names) - most:,} more" if len(names) > most else text


def row_name(player: str, qualifiers: Mapping[str, str]) -> str:
    """As in `openai/m [high, terse]`."""
    return f"{player} [{', '.join(qualifiers.values())}]" if qualifiers else player


def counted(count: int, noun: str, plural: str = "") -> str:
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {plural or noun + 's'}"


def listed(names: Sequence[str], max_named: int = 3) -> str:
    """The names as in "a, b and c", with a long list cut short."""
    if len(names) > max_named + 1:
        names = [*names[:max_named], counted(len(names) - max_named, "other")]
    *first, last = names
    return f"{', '.join(first)} and {last}" if first else last
