"""The tool, complete but for its rules. They go in RULES, one a line, as in:

if py and not executable: set A
if A and nested and not same-folder: toggle skip
"""

from collections.abc import Iterator
from typing import NamedTuple

from ogive.families.clone.programs.disk import Tree, read_tree

RULES = """
"""


class Rule(NamedTuple):
    tests: list[tuple[str, bool]]  # Each is a fact or a flag, and the value that it must have.
    action: str  # "set", "clear" or "toggle".
    flag: str


def skipped(root: str) -> list[str]:
    """The files under the folder `root` that the tool skips, as relative paths such as "docs/notes.md"."""
    return apply_rules(parse_rules(RULES), read_tree(root))


def apply_rules(rules: list[Rule], tree: Tree) -> list[str]:
    found = []
    on: set[str] = set()  # The flags that are on. All but `skip` carry over from line to line.
    for path, facts in listing(tree):
        facts["after-skipped"] = "skip" in on
        on.discard("skip")
        for tests, action, flag in rules:
            if all(facts.get(name, name in on) == wanted for name, wanted in tests):
                if action == "set" or (action == "toggle" and flag not in on):
                    on.add(flag)
                else:
                    on.discard(flag)
        if "skip" in on:
            found.append(path)
    return found


def listing(tree: Tree) -> Iterator[tuple[str, dict[str, bool]]]:
    """A line for each file, in order of path: the path, and the facts that rules can test."""
    last_folders, last_extension, last_size = None, None, None
    for path, (text, mode) in sorted(tree.items()):
        *folders, name = path.split("/")
        extension = name.rpartition(".")[2] if "." in name else ""
        facts = {
            "py": extension == "py",
            "md": extension == "md",
            "log": extension == "log",
            "json": extension == "json",
            "digit": any(map(str.isdigit, name)),
            "capital": name != name.lower(),
            "dash": "-" in name,
            "underscore": "_" in name,
            "nested": len(folders) >= 1,
            "deep": len(folders) >= 2,
            "in-build": "build" in folders,
            "in-docs": "docs" in folders,
            "in-tests": "tests" in folders,
            "same-folder": folders == last_folders,
            "same-extension": extension == last_extension,
            "executable": bool(mode & 0o100),
            "read-only": not mode & 0o200,
            "private": not mode & 0o004,
            "over-20-bytes": len(text) > 20,
            "over-40-bytes": len(text) > 40,
            "says-TODO": "TODO" in text,
            "says-DRAFT": "DRAFT" in text,
            "says-KEY": "KEY" in text,
            "larger": last_size is not None and len(text) > last_size,
        }
        yield path, facts
        last_folders, last_extension, last_size = folders, extension, len(text)


def parse_rules(text: str) -> list[Rule]:
    rules = []
    for line in filter(None, map(str.strip, text.splitlines())):
        condition, effect = line.removeprefix("if ").split(":")
        tests = [(test.split()[-1], test.split()[0] != "not") for test in condition.split(" and ")]
        action, flag = effect.split()
        rules.append(Rule(tests, action, flag))
    return rules
