"""The rules of .gitignore, with features that can be switched off. Real git, not this, gives the answers."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from ogive.families.clone.programs.disk import Tree

_LONGEST_LINE = 200  # Git has no such limit. It bounds the work and the memory that one line can take.
_NAMED = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "digit": "0-9",
    "lower": "a-z",
    "punct": r"!-/:-@\[-`{-~",
    "space": r" \t\n\r",
    "upper": "A-Z",
    "xdigit": "0-9A-Fa-f",
}
_CLASS = re.compile(r"\[([!^]?+)(\]?+(?>(?:\[:[a-z]+:\]|\\.|[^\]\\])*))\]")
_MEMBER = re.compile(r"\[:([a-z]+):\]|\\?(.)(?:-\\?(.))?")

Test = Callable[[str], object]


class Rule(NamedTuple):
    keep: bool
    tests: tuple[Test | None, ...]  # One for each part of the pattern. None stands for any folders.
    floats: bool
    folders_only: bool


class Model:
    def __init__(self, syntax: Mapping[str, str], behaviours: Mapping[str, Any]) -> None:
        self.rule_file = syntax["rule_file"]
        self.has = behaviours
        self._parse = lru_cache(4096)(self._parse_line)

    def skipped(self, tree: Tree) -> list[str]:
        rule_files = {}
        for path, (text, _) in tree.items():
            *folder, name = path.split("/")
            if name == self.rule_file and ("nested-files" in self.has or not folder):
                lines = reversed(text.replace("\r\n", "\n").split("\n"))
                rules = (self._parse(line) for line in lines if len(line) <= _LONGEST_LINE)
                rule_files[tuple(folder)] = [rule for rule in rules if rule]
        return sorted(path for path in tree if _skips(tuple(path.split("/")), rule_files))

    def _parse_line(self, line: str) -> Rule | None:
        if "trailing-spaces" in self.has:
            trimmed = line.rstrip(" ")
            backslashes = len(trimmed) - len(trimmed.rstrip("\\"))
            line = line[: len(trimmed) + backslashes % 2]
        if not line or line.startswith("#"):
            return None
        signless = line.removeprefix("!") if "negation" in self.has else line
        pattern = signless.removesuffix("/")
        folders_only = pattern != signless and "directory-only" in self.has
        floats = "/" not in pattern or "anchors" not in self.has
        parts = pattern.removeprefix("/").split("/")
        deep = "double-star" in self.has and "/" in pattern
        escapes, classes = "escapes" in self.has, "classes" in self.has
        tests = [
            None if deep and len(part) > 1 and not part.strip("*") else _test(part, escapes, classes)
            for part in parts
        ]
        if tests[-1] is None:
            tests.append(bool)  # At the end, it stands for at least one name.
        return Rule(signless != line, tuple(tests), floats, folders_only)


def _skips(names: tuple[str, ...], rule_files: Mapping[tuple[str, ...], list[Rule]]) -> bool:
    """Git never enters a skipped folder, so nothing in one can be kept."""
    rules: list[tuple[int, Rule]] = []
    for end in range(1, len(names) + 1):
        rules = [(end - 1, rule) for rule in rule_files.get(names[: end - 1], ())] + rules
        for depth, rule in rules:
            if (end < len(names) or not rule.folders_only) and _matches(rule, names[depth:end]):
                if not rule.keep:
                    return True
                break
    return False


def _matches(rule: Rule, names: tuple[str, ...]) -> bool:
    if (last := rule.tests[-1]) and not last(names[-1]):
        return False
    reached = set(range(len(names))) if rule.floats else {0}
    for test in rule.tests:
        if not reached:
            return False
        if test is None:
            reached = set(range(min(reached), len(names)))
        else:
            reached = {i + 1 for i in reached if i < len(names) and test(names[i])}
    return len(names) in reached


@lru_cache(4096)
def _test(part: str, escapes: bool, classes: bool) -> Test:
    pieces = [""]  # The expressions between stars.
    at = 0
    while at < len(part):
        character, at = part[at], at + 1
        if character == "*":
            pieces.append("")
        elif character == "?":
            pieces[-1] += "."
        elif character == "[" and classes:
            found = _CLASS.match(part, at - 1)
            pieces[-1] += _class(*found.groups()) if found else "(?!)"
            at = found.end() if found else len(part)
        elif character == "\\" and escapes:
            pieces[-1] += re.escape(part[at : at + 1]) or "(?!)"
            at += 1
        else:
            pieces[-1] += re.escape(character)
    # Taking the first place where each piece fits, for good, keeps matching from crawling.
    middle = "".join(f"(?>.*?{piece})" for piece in pieces[1:-1])
    return re.compile(pieces[0] + middle + (f".*{pieces[-1]}" if pieces[1:] else "")).fullmatch


def _class(negated: str, members: str) -> str:
    spans = []
    for name, low, high in _MEMBER.findall(members):
        if name and name not in _NAMED:
            return "(?!)"
        spans.append(_NAMED[name] if name else f"{re.escape(low)}-{re.escape(max(low, high))}")
    return f"[{'^' if negated else ''}{''.join(spans)}]"
