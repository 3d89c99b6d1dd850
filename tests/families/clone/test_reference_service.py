import asyncio
import json

import pytest

from ogive.families.clone.git_reference import git_answer
from ogive.families.clone.hidden_tool import HiddenTool, git_tool
from ogive.families.clone.reference_service import MAX_KEPT, Reference

SYNTAX = {"rule_file": "R", "comment": "#", "keep": "!", "any": "*", "one": "?"}
FILE = ["x", 0o644]


def ask(reference, *requests):
    """The replies, and then the record."""

    async def asking():
        lines = (each if isinstance(each, bytes) else json.dumps(each).encode() for each in requests)
        return [json.loads(await reference.reply(line)) for line in lines], await reference.close()

    return asyncio.run(asking())


@pytest.mark.parametrize(
    ("request_", "complaint"),
    [
        (b"", "JSON object"),
        (b"\xff", "JSON object"),
        (b"[" * 100_000, "JSON object"),
        (b'{"a": ["", ' + b"9" * 5000 + b"]}", "JSON object"),
        ([], "JSON object"),
        ({"../a": FILE}, "'..'"),
        ({"a/./b": FILE}, "'.'"),
        ({"a/.GIT/config": FILE}, "'.git'"),
        ({"/a": FILE}, "printable"),
        ({"a\0": FILE}, "printable"),
        ({"a\n": FILE}, "printable"),
        ({"\ud800": FILE}, "printable"),
        ({"a" * 65: FILE}, "printable"),
        ({"a/" * 10 + "a": FILE}, "10 parts"),
        ({"a": FILE, "a/b": FILE}, "also a file"),
        ({"a": "x"}, "contents and its mode"),
        ({"a": ["x", 420.0]}, "contents and its mode"),
        ({"a": ["x", 0o4755]}, "mode"),
        ({"a": ["x", 0o200]}, "mode"),
        ({"a": ["€", 0o644]}, "byte"),
        ({"a": ["x" * 131_073, 0o644]}, "bytes in all"),
        ({"d/.gitignore": ["a\n" * 101, 0o644]}, "100 lines"),
        ({str(n): FILE for n in range(101)}, "100 files"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_tree_is_refused_with_a_reason_and_not_counted(request_, complaint):
    (reply,), record = ask(Reference(git_tool(), git_answer, []), request_)
    assert complaint in reply["error"]
    assert record["asked"] == 0


def test_git_answers_for_odd_but_harmless_trees():
    odd = {".gitignore": ["-*\n", 0o400], "--help": FILE, "d/.gitignore/a": FILE, "HEAD": FILE, "~/$x": FILE}
    replies, _ = ask(Reference(git_tool(), git_answer, []), odd, {})
    assert replies == [{"skipped": ["--help"]}, {"skipped": []}]


@pytest.mark.parametrize("tool", [git_tool(), HiddenTool("invented", SYNTAX, {"sealed-folders": True})])
def test_patterns_made_to_backtrack_are_answered(tool):
    path = "/".join(["a" * 64] * 10)
    rules = "\n".join(["*a" * 60 + "*b", "**/" * 60 + "b", "[" * 200, "*a" * 50_000])
    tree = {tool.syntax["rule_file"]: [rules, 0o644], path: FILE}
    assert ask(Reference(tool, tool.skipped, []), tree)[0] == [{"skipped": []}]


def test_only_a_players_own_trees_count_as_triggering_a_behaviour():
    tool = HiddenTool("invented", SYNTAX, {"empty-files": True, "ignore-case": True})
    sample, own = {"a": ["", 0o644], "b": FILE}, {"R": ["A", 0o644], "a": FILE}
    _, record = ask(Reference(tool, tool.skipped, [sample]), dict(reversed(sample.items())), own, own)
    assert record == {
        "asked": 3,
        "own": 2,
        "triggered": ["ignore-case"],
        "kept": [{"tree": own, "skipped": ["a"]}],
    }


def test_the_probes_kept_do_not_depend_on_their_order():
    tool = HiddenTool("invented", SYNTAX, {})
    trees = [{str(n): FILE} for n in range(MAX_KEPT + 50)]
    forth, back = (ask(Reference(tool, tool.skipped, []), *order)[1] for order in (trees, trees[::-1]))
    assert forth == back
    assert len(forth["kept"]) == MAX_KEPT
