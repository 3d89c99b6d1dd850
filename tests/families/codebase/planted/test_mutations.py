import ast
import subprocess
import sys

import pytest

from ogive.families.codebase.planted.guest.mutations import OMISSIONS, SWAPS, mutations
from ogive.families.codebase.planted.guest.source import functions, plain_lines
from ogive.families.codebase.planted.rewriting import removable, without_tests
from ogive.sandbox import File
from testkit import ROOT
from testkit.packs import CALCULATOR


def mutants(data):
    lines, plain = data.splitlines(keepends=True), plain_lines(data)
    for function in functions(ast.parse(data)):
        for line, text, kind in mutations(function, lines, plain):
            yield kind, text, b"".join([*lines[: line - 1], text, *lines[line:]])


def in_function(body):
    return f"def f(self, start, end, text):\n    end = 9\n    {body}\n".encode()


@pytest.mark.parametrize(
    ("old", "kind", "new"),
    [
        ("return 'é' < (text)", "operator", "return 'é' <= (text)"),
        ("return end not in text", "negation", "return end in text"),
        ("return text.rfind(end)", "operator", "return text.find(end)"),
        ("return text[1]", "constant", "return text[0]"),
        ("return not text", "negation", "return text"),
        ("return g(start, end)", "order", "return g(end, start)"),
        ("return text[start]", "name", "return text[end]"),
        ("return start and end", "missing-condition", "return end"),
        ("return end - 1", "missing-term", "return end"),
        ("return text.strip()", "missing-call", "return text"),
        ("return g(text, key=1)", "missing-argument", "return g(text)"),
        ("text.append(end)", "missing-statement", ""),
    ],
)
def test_each_kind_of_slip_is_made(old, kind, new):
    assert (kind, new) in {(kind, text.decode().strip()) for kind, text, _ in mutants(in_function(old))}


@pytest.mark.parametrize("body", ["# Why.\n    text.clear()", "text.clear()  # Why.", "other = text"])
def test_no_deletion_strands_a_comment_or_undefines_a_name(body):
    gone = body.splitlines()[-1].strip().encode()
    assert all(gone in data for _, _, data in mutants(in_function(body)))


def test_every_mutant_is_other_code_and_a_formatter_finds_nothing_odd_in_it(tmp_path):
    files = [*CALCULATOR.glob("source/calculator/*.py"), ROOT / "src/ogive/families/codebase/line_edits.py"]
    kinds = set()
    for file in files:
        original = ast.dump(ast.parse(file.read_bytes()))
        for number, (kind, _, data) in enumerate(mutants(file.read_bytes())):
            assert ast.dump(ast.parse(data)) != original
            (tmp_path / f"{file.stem}{number}.py").write_bytes(data)
            kinds.add(kind)
    assert kinds == {*SWAPS, *OMISSIONS}
    command = [sys.executable, "-m", "ruff", "format", "--diff", "--no-cache", "--line-length=110", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_tests_are_cut_out_whole_and_leave_valid_code():
    before = "@mark(\n    1)\ndef test_a():\n    pass\n\n\n"
    before += "class B:\n\tdef test_b(self): 1\n\n\tdef test_c(self): 2\n"
    tree = {"t.py": File(before.encode())}
    tests = removable(
        tree, ["t.py::test_a", "t.py::B.test_b", "t.py::B.test_c", "t.py::made", "gone.py::test"]
    )
    assert tests == ["t.py::test_a", "t.py::B.test_b", "t.py::B.test_c"]
    assert without_tests(tree, tests)["t.py"].data.strip() == b"class B:\n\tpass"
    assert without_tests(tree, tests[:2])["t.py"].data.split() == b"class B: def test_c(self): 2".split()
