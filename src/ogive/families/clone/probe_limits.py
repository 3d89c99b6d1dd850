"""Checks a tree that a player sends to the reference, and bounds its size."""

import json
import re

from ogive.core.text import clip
from ogive.families.clone.programs.disk import Tree

MAX_FILES = 100
MAX_DEPTH = 10
MAX_NAME = 64
MAX_BYTES = 131_072
MAX_RULE_LINES = 100

_NAME = re.compile(rf"[ -~]{{1,{MAX_NAME}}}")


class BadTree(ValueError):
    """The reference will not answer for a tree. The message tells the player why."""


def parse_tree(line: bytes, rule_file: str) -> Tree:
    """A tree that is safe to write below a folder, and small enough to answer quickly."""
    tree = parse_tree_within(line, MAX_FILES, MAX_BYTES)
    rules = (text for path, (text, _) in tree.items() if path.split("/")[-1].startswith(rule_file))
    if sum(text.count("\n") for text in rules) > MAX_RULE_LINES:
        raise BadTree(f"The rule files of a tree may hold {MAX_RULE_LINES} lines in all.")
    return tree


def parse_tree_within(line: bytes, max_files: int, max_bytes: int) -> Tree:
    try:
        tree = json.loads(line)
    except (ValueError, RecursionError):
        tree = None
    if not isinstance(tree, dict):
        raise BadTree('Send one JSON object on a line, as in {"docs/notes.txt": ["the contents", 420]}.')
    if len(tree) > max_files:
        raise BadTree(f"A tree may hold {max_files} files, and this one has {len(tree):,}.")
    for path, file in tree.items():
        problem = _path_problem(path, tree) or _file_problem(file)
        if problem:
            raise BadTree(f"{clip(path, 80)!a}: {problem}.")
    if sum(len(text) for text, _ in tree.values()) > max_bytes:
        raise BadTree(f"The files of a tree may hold {max_bytes:,} bytes in all.")
    return tree


def _path_problem(path: str, tree: Tree) -> str | None:
    names = path.split("/")
    if len(names) > MAX_DEPTH:
        return f"a path may have {MAX_DEPTH} parts"
    if not all(map(_NAME.fullmatch, names)):
        return f"each part of a path must be 1 to {MAX_NAME} printable ASCII characters"
    if any(name.lower() in (".", "..", ".git") for name in names):
        return "no part of a path may be '.', '..' or '.git'"
    if any("/".join(names[:end]) in tree for end in range(1, len(names))):
        return "one of its folders is also a file"
    return None


def _file_problem(file: object) -> str | None:
    match file:
        case [str(text), int(mode)]:
            if max(text, default="") > "\xff":
                return "each character of the contents stands for a byte, so none may be above U+00FF"
            if not 0o400 <= mode <= 0o777:
                return "the mode must be from 0o400 to 0o777, so that the owner can read the file"
            return None
    return "a file is a list of its contents and its mode"
