"""Shell text as a list of simple commands. It expands nothing, and accepts anything."""

import re
import shlex
from dataclasses import dataclass, field
from functools import cached_property

# shlex cannot split the text: it knows no here-documents, and refuses a quote that never closes.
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
_LINE = re.compile(r"[^\n]*+\n?")
_PREFIX = re.compile(r"\w++=.*|-.*|[\d.]++[smh]?|[!{]|if|then|elif|else|while|until|do", re.DOTALL)
_TIMEOUT = re.compile(r"\btimeout (?:-[ks] \S++ |-\S++ ){0,4}(\d{1,9}(?:\.\d++)?)([smh]?)\b")
_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600}
_WRAPPERS = frozenset({"time", "timeout", "nohup", "nice", "env", "exec", "setsid", "xargs", "command"})


@dataclass
class SimpleCommand:
    words: list[str] = field(default_factory=list)  # Without their quotes.
    stdin: str = ""  # A here-document or here-string.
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


def base_name(path: str) -> str:
    return path.rpartition("/")[2]


def parse(text: str) -> list[SimpleCommand]:
    found, redirect, place = [SimpleCommand()], "", 0
    waiting: list[tuple[SimpleCommand, str]] = []
    while token := _TOKEN.search(text, place):
        place, current = token.end(), found[-1]
        if token["redirect"]:
            redirect = token[0]
        elif token["word"]:
            word = _unquoted(token[0])
            if redirect in ("<<", "<<-"):
                waiting.append((current, word))
            else:
                _add_word(current, redirect, word)
            redirect = ""
        elif token["end"]:
            current.end = token[0]
            found.append(SimpleCommand())
            if token[0] == "\n":
                for owner, delimiter in waiting:
                    owner.stdin, place = _here_document(text, place, delimiter)
                waiting.clear()
    return [simple for simple in found if simple.words]


def _add_word(simple: SimpleCommand, redirect: str, word: str) -> None:
    if not redirect:
        simple.words.append(word)
    elif redirect == "<<<":
        simple.stdin = word
    elif redirect == "<":
        simple.reads = word
    elif not redirect.startswith("2") and word != "/dev/null":
        simple.writes = word


def _unquoted(word: str) -> str:
    try:
        return " ".join(shlex.split(word))
    except ValueError:  # A quote never closes.
        return word


def _here_document(text: str, start: int, delimiter: str) -> tuple[str, int]:
    for line in _LINE.finditer(text, start):
        if line[0].strip() == delimiter:
            return text[start : line.start()], line.end()
    return text[start:], len(text)
