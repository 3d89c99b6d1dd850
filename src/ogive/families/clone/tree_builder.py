"""Builds a random tree of files and rules, from a fixed list of words."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from random import Random
from typing import Any, TypeVar

from ogive.families.clone.programs.disk import Tree

FOLDERS = ("src", "lib", "docs", "app", "data", "test", "web", "core", "old", "util", "api", "out")
STEMS = ("main", "index", "notes", "report", "setup", "model", "view", "draft", "table", "io", "db", "schema")
EXTENSIONS = (".py", ".js", ".txt", ".md", ".log", ".csv", ".c", ".json", ".sh", ".html")
WORDS = ("alpha", "total", "value", "print", "return", "header", "count", "north", "ready", "item", "draft")
DEFAULT_MODE = 0o644

_T = TypeVar("_T")


class TreeBuilder:
    """A tree being drawn. A folder is written as the prefix of its files' paths: "" or "src/lib/"."""

    def __init__(self, random: Random, syntax: Mapping[str, str]) -> None:
        self.random = random
        self.syntax = syntax
        self.any, self.one, self.keep = syntax["any"], syntax["one"], syntax["keep"]
        self.files: Tree = {}
        self._folders = [""]

    def tree(self) -> Tree:
        """The files, without any whose path is also a folder's."""
        paths = sorted(self.files)
        joined = "\n" + "\n".join(paths)
        return {path: self.files[path] for path in paths if f"\n{path}/" not in joined}

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, *choices: _T) -> _T:
        return choices[int(self.random.random() * len(choices))]

    def shuffled(self, *items: _T) -> list[_T]:
        return self.random.sample(items, len(items))

    def near(self, edge: int, spread: int) -> int:
        """A number at a threshold, just past it, or further off on either side."""
        step = self.random.randint(1, spread)
        return max(edge + self.pick(0, 1, 1, 1 + step, 1 + step, -step), 0)

    def rule_folder(self) -> str:
        """A folder for a rule file, which is most often the root."""
        if self.chance(0.6):
            return ""
        return self.subfolder("", 1, 2 if self.chance(0.3) else 1)

    def subfolder(self, folder: str, min_depth: int = 0, max_depth: int = 2) -> str:
        """A folder some levels below another, which tends to be one that is already there."""
        for _ in range(self.random.randint(min_depth, max_depth)):
            depth = folder.count("/") + 1
            known = [f for f in self._folders if f.startswith(folder) and f.count("/") == depth]
            if known and self.chance(0.6):
                folder = self.pick(*known)
            else:
                folder += f"{self.pick(*FOLDERS)}/"
            if folder not in self._folders:
                self._folders.append(folder)
        return folder

    def stem(self) -> str:
        return self.pick(*STEMS)

    def extension(self) -> str:
        return self.pick(*EXTENSIONS)

    def name(self) -> str:
        return self.stem() + self.extension()

    def wildcard(self, name: str) -> str:
        """A pattern with a wildcard, which matches a name of the form stem.extension."""
        stem, dot, extension = name.rpartition(".")
        by_extension = f"{self.any}{dot}{extension}"
        return self.pick(by_extension, by_extension, f"{stem}{dot}{self.any}", f"{name[:2]}{self.any}")

    def pattern(self, name: str) -> str:
        return name if self.chance(0.35) else self.wildcard(name)

    def line(self) -> str:
        return f"{self.pick(*WORDS)} {int(self.random.random() * 1000)}\n"

    def text(self, size: int) -> str:
        """Short lines, of exactly this many bytes in all."""
        lines = self.line() + self.line()
        return (lines * (size // len(lines) + 1))[:size]

    def add(self, path: str, text: str | None = None, mode: int = DEFAULT_MODE) -> None:
        self.files[path] = [self.line() if text is None else text, mode]

    def add_below(self, base: str, *names: str) -> None:
        """Put each name in a folder at or below `base`."""
        for name in names:
            self.add(self.subfolder(base) + name)

    def add_rules(self, folder: str, *lines: str, suffix: str = "", mode: int | None = None) -> None:
        """Append lines to a folder's rule file."""
        file = self.files.setdefault(folder + self.syntax["rule_file"] + suffix, ["", DEFAULT_MODE])
        file[0] += "".join(f"{line}\n" for line in lines)
        file[1] = mode or file[1]

    def add_background(self) -> None:
        """Add ordinary files, and rules that use nothing but what the manual describes."""
        paths = [self.subfolder("") + self.name() for _ in range(self.random.randint(2, 5))]
        for path in paths:
            self.add(path)
        for number in range(self.random.randint(1, 3)):
            parts = self.pick(*paths).split("/")
            depth = self.random.randrange(len(parts)) if self.chance(0.35) else 0
            base = "".join(f"{part}/" for part in parts[:depth])
            sign = self.keep if number > 0 and self.chance(0.4) else ""
            if self.chance(0.15):
                self.add_rules(base, self.pick("", f"{self.syntax['comment']} {self.pick(*WORDS)}"))
            self.add_rules(base, sign + self._pattern_for(parts[depth:]))

    def _pattern_for(self, parts: list[str]) -> str:
        *folders, name = parts
        if folders and self.chance(0.25):
            return self.pick(*folders)
        if folders and self.chance(0.25):
            return "/".join([*folders, self.pattern(name)])
        if self.chance(0.1):
            return self.one + name[1:]
        return self.pattern(name)


@dataclass(frozen=True)
class BehaviourKind:
    """A kind of behaviour. Given a setting, its scenario adds files and rules that are likely to show it."""

    name: str
    summary: str
    scenario: Callable[[TreeBuilder, Any], None]
    settings: tuple[Any, ...] = (True,)
