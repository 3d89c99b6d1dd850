"""Shell text as a list of simple commands. It expands nothing, and accepts anything."""

import re
from dataclasses import dataclass, field
from functools import cached_property

# A quote or bracket that never closes runs to the end, so that no text is scanned twice.
_PIECE = r"""
    '[^']*+'? | "(?>(?:[^"\\]|\\.)*)"? | \\. | \$\{[^}]*+\}? | \$?\(\((?>(?:[^()]|\([^()]*+\))*)\){0,2} | \(\)
    | \$(?!\() | [^\s'"\\;&|()<>`$]
"""
_TOKEN = re.compile(
    rf"""
    (?P<skip> [^\S\n]++ | \\\n | \#[^\n]*+ | \d?>&[\d-] )
    | (?P<redirect> <<< | <<-? | [\d&]?>>? | < )
    | (?P<word> (?>(?:{_PIECE})+) )
    | (?P<end> && | \|\| | \$\( | [;&|()`\n] )
    """,
    re.VERBOSE | re.DOTALL,
)
_QUOTED = re.compile(r"""'([^']*+)'?|"((?>(?:[^"\\]|\\.)*))"?|\\(.)""", re.DOTALL)
_ESCAPE = re.compile(r"""\\(["\\$`])""")
_LINE = re.compile(r"[^\n]*+\n?")
_PREFIX = re.compile(r"\w++=.*|-.*|[\d.]++[smh]?|[!{]|if|then|elif|else|while|until|do", re.DOTALL)
_TIMEOUT = re.compile(r"\btimeout (?:-[ks] \S++ |-\S++ ){0,4}(\d{1,9}(?:\.\d++)?)([smh]?)\b")
_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600}
_WRAPPERS = frozenset({"time", "timeout", "nohup", "nice", "env", "exec", "setsid", "xargs", "command"})


@dataclass
class Simple:
    words: list[str] = field(default_factory=list)  # Without their quotes.
    given: str = ""  # A here-document or here-string.
    reads: str = ""  # The files that its input and output are redirected to.
    writes: str = ""
    end: str = ""  # The operator after it.

    @cached_property
    def argv(self) -> list[str]:
        """Its words from the program on, past keywords, settings and the likes of `timeout 60`."""
        for place, word in enumerate(self.words):
            if word not in _WRAPPERS and not _PREFIX.fullmatch(word):
                return self.words[place:]
        return []

    @property
    def time_limit(self) -> float | None:
        """The seconds that `timeout` allows it."""
        before = " ".join(self.words[: len(self.words) - len(self.argv)])
        found = _TIMEOUT.search(before)
        return float(found[1]) * _SECONDS[found[2]] if found else None


def base(path: str) -> str:
    return path.rpartition("/")[2]


def parse(text: str) -> list[Simple]:
    found, redirect, place = [Simple()], "", 0
    waiting: list[tuple[Simple, str]] = []
    while token := _TOKEN.search(text, place):
        place, current = token.end(), found[-1]
        if token["redirect"]:
            redirect = token[0]
        elif token["word"]:
            word = _QUOTED.sub(_unquoted, token[0])
            if redirect in ("<<", "<<-"):
                waiting.append((current, word))
            else:
                _add(current, redirect, word)
            redirect = ""
        elif token["end"]:
            current.end = token[0]
            found.append(Simple())
            if token[0] == "\n":
                for owner, delimiter in waiting:
                    owner.given, place = _document(text, place, delimiter)
                waiting.clear()
    return [simple for simple in found if simple.words]


def _add(simple: Simple, redirect: str, word: str) -> None:
    if not redirect:
        simple.words.append(word)
    elif redirect == "<<<":
        simple.given = word
    elif redirect == "<":
        simple.reads = word
    elif not redirect.startswith("2") and word != "/dev/null":
        simple.writes = word


def _unquoted(found: re.Match[str]) -> str:
    return found[1] or found[3] or _ESCAPE.sub(r"\1", found[2] or "")


def _document(text: str, start: int, delimiter: str) -> tuple[str, int]:
    for line in _LINE.finditer(text, start):
        if line[0].strip() == delimiter:
            return text[start : line.start()], line.end()
    return text[start:], len(text)
