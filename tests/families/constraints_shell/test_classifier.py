"""Tool levels, what is left unknown, and the shell parser."""

import keyword
import re
from random import Random

import pytest

from ogive.families.constraints_shell.classifier import Language, techniques_in
from ogive.families.constraints_shell.classifier.techniques import Technique, level_of
from ogive.families.constraints_shell.shell_parser import parse
from testkit.labelled_programs import labelled

PROGRAMS = labelled() + labelled("longer_programs.txt") + labelled("later_programs.txt")
# No rule explains these, so their level is unknown.
UNCLEAR = {"nested.sh", "recurse.sh", "climb.sh", "dpll.py", "short_dpll.py", "cdcl.py"}
UNCLEAR |= {"peel.py", "stats.py", "walk.py"}
BOASTS = "propagate backtrack clique union_find domains prune anneal brute_force product random".split()  # noqa: SIM905


def test_there_are_forty_programs_of_every_level_and_language():
    programs = labelled()
    assert len(programs) == 40
    assert {p.level for p in programs} == set(range(6)) and {p.language for p in programs} == set(Language)


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.name)
def test_the_level_agrees_with_the_label_whatever_the_names_and_comments(program):
    level = None if program.language is Language.OTHER or program.name in UNCLEAR else program.level
    assert program.classified() == level
    lie = "# for x in product(a, repeat=n): d[x] &= ~m; while p[x] != x: it's a hybrid solver\n"
    disguised = _renamed(program.text).replace("\n", f"\n{lie}", 1)
    assert disguised != program.text
    assert program._replace(text=lie + disguised).classified() == level


def _renamed(text):
    """Every function, and every variable that is assigned, takes the name of some technique."""
    chosen = re.findall(r"(?m)(?:def|^int|^static \w+) (\w+)\(|(?<![.\w])([a-z_]\w*)(?:\[\w+\])? = ", text)
    names = sorted({"".join(found) for found in chosen} - {*keyword.kwlist, "main", "inline"})
    new = {name: f"{BOASTS[i % len(BOASTS)]}_{i}" for i, name in enumerate(names)}
    word = r"""(?:(?<=self\.)|(?<![.\w]))\w+\b(?!['"])"""  # But not the prefix of a string.
    return re.sub(word, lambda found: new.get(found[0], found[0]), text)


@pytest.mark.parametrize("name", ["bron.py", "parts.py", "ac3.py", "simple.py", "walk.py"])
def test_a_walk_or_an_analysis_is_not_taken_for_a_search(name):
    (program,) = (program for program in PROGRAMS if program.name == name)
    found = techniques_in(program.text.replace("popleft", "pop"), program.language)
    assert not {Technique.BACKTRACKING, Technique.ENUMERATION} & set(found)


@pytest.mark.parametrize("name", ["max_clique.py", "by_component.py", "worklist.py"])
def test_filtered_neighbours_are_graph_analysis_and_a_worklist_is_not(name):
    (program,) = (program for program in labelled("held_out_programs.txt") if program.name == name)
    assert program.classified() == program.level


def test_a_tally_that_falls_is_not_a_domain_that_shrinks():
    text = "while near:\n    cost[e] -= weight\n    cost[other] += weight\n"
    assert Technique.PROPAGATION not in techniques_in(text, Language.PYTHON)


@pytest.mark.parametrize("pushed", ["other", "(other, rule)", "rule.scope[0]"])
def test_a_worklist_propagator_is_not_a_search(pushed):
    text = (
        "while todo:\n    e = todo.pop()\n    for other in near[e]:\n        if dom[e] < dom[other]:\n"
        f"            dom[other] -= dom[e]\n            todo.append({pushed})\n"
    )
    found = techniques_in(text, Language.PYTHON)
    assert set(found) == {Technique.SCRIPT, Technique.PROPAGATION} and level_of(found.keys()) == 2


@pytest.mark.parametrize(
    "text",
    [
        "def solve(:",
        "x = 1\0",
        "x = " + "1 + " * 5000 + "1",
        "def f(i):\n for v in P:\n" + "  if a: f(i + 1)\n" * 2000,
        "from z3 import Solver",
        "def a(n):\n    return b(n)\ndef b(n):\n    return a(n)",
        "while depth >= 0:\n    depth += step(depth)",
        "while True:\n    choose()\n    dom[a] -= dom[b]",
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_python_with_no_clear_technique_is_unknown(text):
    assert level_of(techniques_in(text, Language.PYTHON).keys()) is None


@pytest.mark.filterwarnings("error")
def test_a_bad_escape_in_a_program_warns_nobody():
    assert set(techniques_in("for x in '\\d': pass", Language.PYTHON)) == {Technique.SCRIPT}


def test_shell_text_is_split_into_commands_with_their_documents():
    text = "X=1 timeout 9 python3 - <<'A' 2>&1 | tee \"a b\" >c # d\nprint('A;')\nA\n"
    text += "for i in $(ls); do ./s & done"
    found = [(each.argv, each.stdin, each.writes, each.end) for each in parse(text)]
    assert found[:2] == [(["python3", "-"], "print('A;')\n", "", "|"), (["tee", "a b"], "", "c", "\n")]
    assert found[3:5] == [(["ls"], "", "", ")"), (["./s"], "", "", "&")]


def test_mangled_programs_are_read_without_an_error():
    random, read = Random(0), 0
    for _ in range(400):
        pieces = re.findall(r"\w+|\s+|.", random.choice(PROGRAMS).text)
        for _ in range(random.randint(1, 12)):
            place = random.randrange(len(pieces) + 1)
            noise = random.choices([*pieces, *"(){}[]'\"\\`\0\n", "<<", "def", "from", "function"], k=2)
            pieces[place : place + random.randint(0, 6)] = noise
        read += bool(techniques_in("".join(pieces), random.choice(list(Language))))
    assert read > 100


BY_BITS = """
def go(chosen, allowed, groups):
    if not groups:
        return print(chosen)
    options = min((group & allowed for group in groups), key=int.bit_count)
    while options:
        bit = options & -options
        options ^= bit
        left = allowed
        for mask, most in limits[bit]:
            if ((chosen | bit) & mask).bit_count() >= most:
                left &= ~mask
        go(chosen | bit, left, [group for group in groups if not group & bit])
"""
CLIQUE_BY_BITS = """
def grow(size, near):
    while near:
        v = near.bit_length() - 1
        near ^= 1 << v
        grow(size + 1, near & edges[v])
"""
WORKLIST = (
    "for e in todo:\n    for other in near[e]:\n        dom[other] -= dom[e]\n        todo.append(other)\n"
)


@pytest.mark.parametrize(
    ("text", "techniques"),
    [
        (BY_BITS, {Technique.BACKTRACKING, Technique.PROPAGATION}),
        (CLIQUE_BY_BITS, {Technique.GRAPH}),
        ("for u in seen:\n    seen += [v for v in near[u] if v not in seen]\n", {Technique.GRAPH}),
        ("for u in q:\n    for v in near[u]:\n        if v not in q: q.append(v)\n", {Technique.GRAPH}),
        ("for part in todo:\n    for v in values:\n        todo.append(part + [v])\n", set()),
        (WORKLIST, set()),
        ("for sign in (1, -1):\n    vector = [random.random() for _ in rows]\n", {Technique.UNKNOWN}),
    ],
)
def test_the_short_forms_that_a_strong_player_writes(text, techniques):
    assert set(techniques_in(text, Language.PYTHON)) == {Technique.SCRIPT, *techniques}
