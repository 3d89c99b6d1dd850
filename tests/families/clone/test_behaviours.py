"""The invented tools, against answers worked out from the manual and each behaviour's description."""

from random import Random

import pytest

from ogive.core.json_encoding import to_json
from ogive.families.clone.file_behaviours import FILE_KINDS
from ogive.families.clone.hidden_tool import HiddenTool, invent
from ogive.families.clone.path_behaviours import PATH_KINDS
from ogive.families.clone.probe_limits import parse_tree
from ogive.families.clone.tree_sampler import TreeSampler
from ogive.families.clone.workspace import invented_manual, read_syntax

SYNTAX = {"rule_file": "R", "comment": "#", "keep": "!", "any": "%", "one": "="}


def tree_of(paths, files):
    """Some paths with dull contents, and files given by their text, or their text and mode."""
    given = {path: [file, 0o644] if isinstance(file, str) else list(file) for path, file in files.items()}
    return {**{path: [path, 0o644] for path in paths.split()}, **given}


@pytest.mark.parametrize(
    ("paths", "files", "skipped"),
    [
        ("a.c b.c a.h d/a.c", {"R": "%.c\n!b.c"}, "a.c d/a.c"),
        ("a ab abc", {"R": "a="}, "ab"),
        ("a a* a? [a]", {"R": "a*\n[a]"}, "[a] a*"),
        ("a A #a", {"R": "  a  \n\n#a"}, "a"),
        ("d/a e/d/a d/e/a", {"R": "d/%"}, "d/a d/e/a"),
        ("d/a d/b e/d/a", {"R": "d\n!b"}, "d/a e/d/a"),
        ("a d/a d/b b", {"R": "a", "d/R": "!a\nb"}, "a d/b"),
        ("a d/a d/d/a", {"d/R": "d"}, "d/d/a"),
        ("a", {"R": "R\na"}, "R a"),
        ("a", {"R": "%" * 201}, ""),
    ],
)
def test_the_manual_is_true_of_a_tool_with_nothing_hidden(paths, files, skipped):
    assert HiddenTool("invented", SYNTAX, {}).skipped(tree_of(paths, files)) == skipped.split()


# For each kind: a setting, a tree, and the files skipped with the behaviour and without it.
EXAMPLES = {
    "anchor-mark": ("^", "a d/a", {"R": "^a"}, "a", ""),
    "folder-mark": (":", "a d/a/b", {"R": "a:"}, "d/a/b", ""),
    "file-mark": ("$", "a d/a/b", {"R": "a$"}, "a", ""),
    "digit-wildcard": ("&", "a1 ab a12", {"R": "a&"}, "a1", ""),
    "alternatives": ("|", "a b c", {"R": "a|b|c\n!b|c"}, "a", ""),
    "priority-mark": ("+", "a", {"R": "+a\n!a"}, "a", ""),
    "trailing-comments": (True, "a b", {"R": "a  # why\nb#c"}, "a", ""),
    "end-marker": ("END", "a b", {"R": "a\nEND\nb"}, "a", "a b"),
    "rule-limit": (2, "a b c", {"R": "a\n# no rule\nb\nc"}, "a b", "a b c"),
    "ignore-case": (True, "Ab D/x", {"R": "aB\nd"}, "Ab D/x", ""),
    "extension-case": (True, "a.C A.c", {"R": "a.c"}, "a.C", ""),
    "dash-is-underscore": (True, "a-b c_d", {"R": "a_b\nc-d"}, "a-b c_d", ""),
    "wildcards-spare-dotfiles": (True, ".a.c .b a.c", {"R": "%.c\n.%b"}, ".b a.c", ".a.c .b a.c"),
    "wildcard-needs-one": (True, "a ab", {"R": "a%"}, "ab", "a ab"),
    "bare-stem": (True, "a.c ab.c", {"R": "a"}, "a.c", ""),
    "backup-suffix": (".bak", "a.c.bak a.h.bak", {"R": "%.c"}, "a.c.bak", ""),
    "floating-paths": (True, "d/a e/d/a", {"R": "d/a"}, "d/a e/d/a", "d/a"),
    "first-match-wins": (True, "a d/a", {"R": "a\n!a", "d/R": "!a"}, "a", ""),
    "longest-wins": (True, "abc", {"R": "ab%\n!a%"}, "abc", ""),
    "literal-wins": (True, "a", {"R": "a\n!a%"}, "a", ""),
    "keep-wins": (True, "d/a", {"R": "!a", "d/R": "a"}, "", "d/a"),
    "outer-wins": (True, "d/a", {"R": "a", "d/R": "!a"}, "d/a", ""),
    "sealed-folders": (True, "d/a e/a", {"R": "d\ne\n!a\n!e"}, "d/a", ""),
    "local-keeps": (True, "a d/a", {"R": "a\n!a"}, "d/a", ""),
    "nearest-only": (True, "d/a e/a", {"R": "a", "d/R": ""}, "e/a", "d/a e/a"),
    "stop-inheriting": ("root", "d/a e/a", {"R": "a", "d/R": "root", "e/R": ""}, "e/a", "d/a e/a"),
    "reach": (1, "d/a d/e/a", {"R": "a"}, "d/a", "d/a d/e/a"),
    "second-rule-file": ("2", "a b", {"R": "a", "R2": "!a\nb"}, "b", "a"),
    "depth-limit": (1, "d/a d/e/a", {}, "d/e/a", ""),
    "built-in-folder": ("tmp", "tmp/a tmp/b d/tmp", {"R": "!b"}, "tmp/a", ""),
    "protected-name": ("NEWS", "NEWS2 aNEWS", {"R": "%NEWS%"}, "aNEWS", "NEWS2 aNEWS"),
    "long-names": (3, "abc abcd wxyz/a", {}, "abcd", ""),
    "skip-marker": (["X", 2], "", {"a": "\n# X", "b": "\n\nX"}, "a", ""),
    "keep-marker": (["X", 1], "", {"R": "a\nb", "a": "X", "b": "\nX"}, "b", "a b"),
    "size-limit": (3, "", {"a": "123", "b": "1234"}, "b", ""),
    "long-lines": (3, "", {"a": "123\n123\n", "b": "1\n1234"}, "b", ""),
    "empty-files": (True, "", {"a": "", "b": "\n"}, "a", ""),
    "binary-files": (2, "", {"a": "1\0", "b": "12\0"}, "a", ""),
    "private-files": (0o004, "", {"a": ("", 0o640), "b": ("", 0o604)}, "a", ""),
    "executables-kept": (True, "b", {"R": "a\nb", "a": ("", 0o744)}, "b", "a b"),
    "executables-dodge-wildcards": (True, "", {"R": "a%\nb", "a": ("", 0o755), "b": ("", 0o755)}, "b", "a b"),
    "read-only-rules-win": (True, "d/a", {"R": ("a", 0o444), "d/R": "!a"}, "d/a", ""),
    "shebang": (".sh", "b", {"R": "%.sh", "a": "#!x", "c.py": "#!x"}, "a", ""),
    "marked-folder": ("WIP", "d/WIP d/a d/e/a a", {}, "d/a", ""),
    "shadowed": ([".o", ".c"], "a.o a.c b.o d/b.c", {}, "a.o", ""),
    "companion": ([".h", ".c"], "a.h a.c b.h", {"R": "%.c"}, "a.c a.h", "a.c"),
    "copies": (True, "", {"a": "x", "b": "x", "d/c": "x", "e": "", "f": ""}, "b f", ""),
}


@pytest.mark.parametrize("kind", PATH_KINDS + FILE_KINDS, ids=lambda kind: kind.name)
def test_each_behaviour_does_what_it_says(kind):
    setting, paths, files, skipped, otherwise = EXAMPLES[kind.name]
    tool, tree = HiddenTool("invented", SYNTAX, {kind.name: setting}), tree_of(paths, files)
    assert tool.skipped(tree) == skipped.split()
    assert tool.without[kind.name].skipped(tree) == otherwise.split()


def test_a_reason_to_keep_overrules_a_reason_to_skip():
    tool = HiddenTool("invented", SYNTAX, {"executables-kept": True, "empty-files": True})
    assert tool.skipped(tree_of("", {"a": ("", 0o755), "b": "", "R": "!b"})) == ["b"]


def test_every_kind_is_drawn_and_shows_in_a_sample_that_the_reference_accepts():
    drawn = set()
    for seed in range(48):
        random, level = Random(seed), 12 - seed % 12
        tool, decoys = invent(random, level, path_only=False)
        samples = [sample.tree for sample in TreeSampler(random, tool, decoys, 1.5).samples()]
        assert len(tool.behaviours) == level
        assert not decoys.keys() & tool.behaviours.keys()
        assert {name for tree in samples for name in tool.effects(tree)} == tool.behaviours.keys()
        assert all(parse_tree(to_json(tree).encode(), tool.syntax["rule_file"]) == tree for tree in samples)
        assert read_syntax(invented_manual(tool.syntax)) == tool.syntax
        drawn |= tool.behaviours.keys()
    assert drawn == EXAMPLES.keys()


def test_a_path_only_tool_judges_a_file_by_its_path_and_the_rules():
    for seed in range(10):
        random = Random(seed)
        tool, decoys = invent(random, 12, path_only=True)
        for tree, _ in TreeSampler(random, tool, decoys, 1.5).samples():
            rules = {
                path: [text, 0o555] for path, (text, _) in tree.items() if tool.syntax["rule_file"] in path
            }
            skipped = tool.skipped(tree)
            for path in tree.keys() - rules.keys():
                alone = {**rules, path: ["#!\0" * 300, 0o700]}
                assert (path in tool.skipped(alone)) == (path in skipped)
