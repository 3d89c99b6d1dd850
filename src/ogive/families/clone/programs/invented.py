"""The invented tools: one interpreter, given a syntax and the hidden behaviours that are switched on.

With no behaviour it does what the workspace's manual says.
"""

import fnmatch
import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from ogive.families.clone.programs.disk import Tree

# These two bound the work that one line of a rule file can cause.
LONGEST_LINE = 200
_MOST_ALTERNATIVES = 8

Folder = tuple[str, ...]


class Rule(NamedTuple):
    keep: bool
    tests: tuple[Callable[[str], object], ...]  # One for each part of the pattern.
    floats: bool  # Whether it may match below the top of its folder.
    folders_only: bool
    files_only: bool
    wild: bool
    rank: tuple[int, ...]  # What counts before its position does.


class Placed(NamedTuple):
    rank: tuple[int, ...]
    depth: int  # Of its rule file.
    rule: Rule


class RuleFile(NamedTuple):
    rules: list[Placed]
    inherits: bool


class Model:
    def __init__(self, syntax: Mapping[str, str], behaviours: Mapping[str, Any]) -> None:
        self.syntax = syntax
        self.has = behaviours
        self._parse = lru_cache(4096)(self._parse_line)
        self._skips = [(test, behaviours[name]) for name, test in SKIPS.items() if name in behaviours]
        self._keeps = [(test, behaviours[name]) for name, test in KEEPS.items() if name in behaviours]
        self._wildcards = {"*": "[*]", "?": "[?]", "[": "[[]", syntax["one"]: "?"}
        self._wildcards[syntax["any"]] = "?*" if "wildcard-needs-one" in behaviours else "*"
        if "digit-wildcard" in behaviours:
            self._wildcards[behaviours["digit-wildcard"]] = "[0-9]"

    def skipped(self, tree: Tree) -> list[str]:
        folders: dict[Folder, Tree] = {}
        for path in sorted(tree):
            *above, name = path.split("/")
            folders.setdefault(tuple(above), {})[name] = tree[path]
        rule_files = {folder: self._rule_file(len(folder), files) for folder, files in folders.items()}
        found = []
        for folder, files in folders.items():
            rules = self._in_force(folder, rule_files)
            for name, (text, mode) in files.items():
                if self._skips_file(File(folder, name, text, mode, files), rules):
                    found.append("/".join((*folder, name)))
        return sorted(found)

    def _skips_file(self, file: "File", rules: list[Placed]) -> bool:
        for test, setting in self._keeps:
            if test(file, setting):
                return False
        for test, setting in self._skips:
            if test(file, setting):
                return True
        if "executables-dodge-wildcards" in self.has and file.mode & 0o100:
            rules = [placed for placed in rules if not placed.rule.wild]
        names = [*map(self._fold, file.folder), self._fold(self._alias(file))]
        if "sealed-folders" in self.has and any(
            _decide(rules, names[:end], is_folder=True) for end in range(1, len(names))
        ):
            return True
        verdict = _decide(rules, names, is_folder=False)
        return self.has.get("built-in-folder") in file.folder if verdict is None else verdict

    def _alias(self, file: "File") -> str:
        """The name by which patterns know a file."""
        name = file.name
        if "companion" in self.has:
            name = file.beside(*self.has["companion"]) or name
        if "backup-suffix" in self.has:
            name = name.removesuffix(self.has["backup-suffix"]) or name
        if "shebang" in self.has and "." not in name and file.text.startswith("#!"):
            name += self.has["shebang"]
        if "extension-case" in self.has and "." in name:
            stem, _, extension = name.rpartition(".")
            name = f"{stem}.{extension.lower()}"
        return name

    def _fold(self, text: str) -> str:
        if "ignore-case" in self.has:
            text = text.lower()
        return text.replace("-", "_") if "dash-is-underscore" in self.has else text

    def _in_force(self, folder: Folder, rule_files: Mapping[Folder, RuleFile | None]) -> list[Placed]:
        """The rules that apply to the files of a folder, strongest first."""
        rules: list[Placed] = []
        for depth in range(len(folder), -1, -1):
            if (rule_file := rule_files.get(folder[:depth])) is None:
                continue
            below = len(folder) - depth
            if below <= self.has.get("reach", below):
                drop_keeps = below and "local-keeps" in self.has
                rules += [placed for placed in rule_file.rules if not (drop_keeps and placed.rule.keep)]
            if not rule_file.inherits:
                break
        return sorted(rules, key=lambda placed: placed.rank, reverse=True)

    def _rule_file(self, depth: int, files: Tree) -> RuleFile | None:
        names = [self.syntax["rule_file"]]
        if "second-rule-file" in self.has:
            names.append(names[0] + self.has["second-rule-file"])
        if not (present := [files[name] for name in names if name in files]):
            return None
        nearness = -depth if "outer-wins" in self.has else depth
        step = -1 if "first-match-wins" in self.has else 1
        inherits = "nearest-only" not in self.has
        rules: list[Placed] = []
        for text, mode in present:
            lines = self._lines(text)
            if self.has.get("stop-inheriting") in lines:
                inherits = False
                lines = [line for line in lines if line != self.has["stop-inheriting"]]
            locked = "read-only-rules-win" in self.has and not mode & 0o200
            for line in lines[: self.has.get("rule-limit")]:
                for rule in self._parse(line):
                    rules.append(Placed((locked, *rule.rank, nearness, step * len(rules)), depth, rule))
        return RuleFile(rules, inherits)

    def _lines(self, text: str) -> list[str]:
        comment = self.syntax["comment"]
        lines = []
        for written in text.split("\n"):
            line = written.strip(" ")
            if "trailing-comments" in self.has:
                line = line.partition(f" {comment}")[0].rstrip(" ")
            if line == self.has.get("end-marker"):
                break
            if 0 < len(line) <= LONGEST_LINE and not line.startswith(comment):
                lines.append(line)
        return lines

    def _parse_line(self, line: str) -> tuple[Rule, ...]:
        rest = line.removeprefix(self.has.get("priority-mark", ""))
        patterns = rest.removeprefix(self.syntax["keep"])
        parts = [patterns]
        if "alternatives" in self.has:
            parts = patterns.split(self.has["alternatives"], _MOST_ALTERNATIVES - 1)
        return tuple(self._rule(part, keep=patterns != rest, urgent=rest != line) for part in parts)

    def _rule(self, written: str, *, keep: bool, urgent: bool) -> Rule:
        unanchored = written.removeprefix(self.has.get("anchor-mark", ""))
        unmarked = unanchored.removesuffix(self.has.get("folder-mark", ""))
        pattern = unmarked.removesuffix(self.has.get("file-mark", ""))
        wild = self._is_wild(pattern)
        rank = (
            urgent,
            "literal-wins" in self.has and not wild,
            "keep-wins" in self.has and keep,
            len(pattern) if "longest-wins" in self.has else 0,
        )
        floats = unanchored == written and ("/" not in pattern or "floating-paths" in self.has)
        tests = tuple(map(self._test, self._fold(pattern).split("/")))
        return Rule(keep, tests, floats, unmarked != unanchored, pattern != unmarked, wild, rank)

    def _is_wild(self, pattern: str) -> bool:
        marks = (self.syntax["any"], self.syntax["one"], self.has.get("digit-wildcard"))
        return any(mark in pattern for mark in marks if mark)

    def _test(self, part: str) -> Callable[[str], object]:
        if self._is_wild(part):
            spares = "wildcards-spare-dotfiles" in self.has and not part.startswith(".")
            return _glob("".join(self._wildcards.get(character, character) for character in part), spares)
        if "bare-stem" in self.has and "." not in part:
            return lambda name: name.partition(".")[0] == part
        return part.__eq__


@lru_cache(4096)
def _glob(pattern: str, spares_dotfiles: bool) -> Callable[[str], object]:
    # fnmatch's translation never backtracks over an earlier star, so no pattern makes it crawl.
    return re.compile(r"(?!\.)" * spares_dotfiles + fnmatch.translate(pattern)).match


def _decide(rules: list[Placed], names: list[str], *, is_folder: bool) -> bool | None:
    """Whether the strongest rule that matches skips, or None if no rule matches."""
    for _, depth, (keep, tests, floats, folders_only, files_only, _, _) in rules:
        if files_only and is_folder:
            continue
        last = len(names) - len(tests)
        start = max(last, depth) if files_only else depth
        if folders_only and not is_folder:
            last -= 1
        if not floats and last > depth:
            last = depth
        while start <= last:
            if tests[0](names[start]) and all(test(names[start + i]) for i, test in enumerate(tests)):
                return not keep
            start += 1
    return None


class File(NamedTuple):
    folder: Folder
    name: str
    text: str
    mode: int
    siblings: Tree  # By name, in order, itself included.

    def beside(self, own: str, other: str) -> str | None:
        """If its name ends in `own`: the sibling whose name ends in `other` instead."""
        sibling = self.name.removesuffix(own) + other
        return sibling if self.name.endswith(own) and sibling in self.siblings else None

    def opens_with(self, marker: str, lines: int) -> bool:
        return marker in self.text and self.text.partition(marker)[0].count("\n") < lines


def _is_copy(file: File) -> bool:
    return any(name < file.name and text == file.text for name, (text, _) in file.siblings.items())


# These overrule the rule files, and a reason to keep overrules a reason to skip.
KEEPS: dict[str, Callable[[File, Any], object]] = {
    "protected-name": lambda file, start: file.name.startswith(start),
    "keep-marker": lambda file, marker: file.opens_with(*marker),
    "executables-kept": lambda file, _: file.mode & 0o100,
}
SKIPS: dict[str, Callable[[File, Any], object]] = {
    "depth-limit": lambda file, most: len(file.folder) > most,
    "long-names": lambda file, most: len(file.name) > most,
    "skip-marker": lambda file, marker: file.opens_with(*marker),
    "size-limit": lambda file, most: len(file.text) > most,
    "long-lines": lambda file, most: max(map(len, file.text.split("\n"))) > most,
    "empty-files": lambda file, _: not file.text,
    "binary-files": lambda file, window: "\0" in file.text[:window],
    "private-files": lambda file, bit: not file.mode & bit,
    "marked-folder": lambda file, name: name in file.siblings and name != file.name,
    "shadowed": lambda file, endings: file.beside(*endings),
    "copies": lambda file, _: _is_copy(file),
}
