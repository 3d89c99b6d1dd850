"""The tool of `clone`: its two interpreters, its grammar and the reference prober."""

from random import Random

import pytest

from ogive.families.clone.programs.random_trees import random_tree
from ogive.families.clone.programs.rule_batch import (
    FILE_FACTS,
    NAMES,
    Batch,
    coded,
    members,
    read_program,
    written,
)
from ogive.families.clone.programs.rule_batch import tests_of as rule_tests
from ogive.families.clone.programs.rule_rivals import Vocabulary, rivals, showing, telling_probes
from ogive.families.clone.programs.rule_tool import apply_rules, listing, parse_rules
from ogive.families.clone.reference_prober import probe
from ogive.families.clone.rule_grammar import PATH_FACTS, draw_program


def tree_of(paths):
    return {path: ["", 0o644] for path in paths.split()}


@pytest.fixture(scope="module")
def trees():
    random = Random(0)
    return Batch([random_tree(random, random.randint(0, 16)) for _ in range(150)])


@pytest.mark.parametrize(
    ("rules", "paths", "skipped"),
    [
        ("if py and not digit: set skip", "a.py a2.py a.md py", "a.py"),
        ("if py: set skip; if nested: clear skip", "a.py d/a.py", "a.py"),
        ("if nested: clear skip; if py: set skip", "a.py d/a.py", "a.py d/a.py"),
        ("if py: toggle skip; if nested: toggle skip", "a.py d/a.py d/b", "a.py d/b"),
        ("if md: set A; if log: clear A; if A: set skip", "e d.log c b.md a", "b.md c"),
        ("if A: set skip; if md: toggle A", "a b.md c d.md e", "c d.md"),
        ("if md: set skip; if py and after-skipped: set skip", "a.md b.py c.py d e.py", "a.md b.py c.py"),
        ("if py: set skip; if skip and dash: set B; if B: toggle skip", "a.py b-.py c", "a.py c"),
    ],
)
def test_rules_work_as_the_readme_says(rules, paths, skipped):
    text, tree = rules.replace("; ", "\n"), tree_of(paths)
    batch = Batch([tree])
    assert apply_rules(parse_rules(text), tree) == skipped.split()
    assert batch.answers(batch.skips(read_program(text))) == [skipped.split()]


def test_the_facts_of_a_listing():
    tree = {
        "docs/A-1.md": ["TODO".ljust(21), 0o500],
        "docs/b_.md": ["KEY".ljust(41), 0o644],
        "A": ["", 0o644],
    }
    assert [" ".join(name for name in facts if facts[name]) for _, facts in listing(tree)] == [
        "capital",
        "md digit capital dash nested in-docs executable read-only private over-20-bytes says-TODO larger",
        "md underscore nested in-docs same-folder same-extension over-20-bytes over-40-bytes says-KEY larger",
    ]


def test_random_trees_show_every_fact_both_ways(trees):
    lines = [facts for tree in trees.trees for _, facts in listing(tree)]
    for name in FILE_FACTS:
        assert 0.1 < sum(facts[name] for facts in lines) / len(lines) < 0.8, name


@pytest.mark.parametrize("seed", range(10))
def test_the_fast_interpreter_agrees_with_the_one_that_players_get(trees, seed):
    random, words = Random(seed), Vocabulary(seed)
    program = [
        coded(
            random.sample(words.tests, random.randint(1, 3)), random.randrange(3), random.choice(words.flags)
        )
        for _ in range(2 * seed + 1)
    ]
    rules = parse_rules(written(program))
    answers = [apply_rules(rules, tree) for tree in trees.trees]
    assert trees.answers(trees.skips(program)) == answers
    assert trees.skips_of(answers) == trees.skips(program)
    assert read_program(written(program)) == program


@pytest.mark.parametrize("rules", [1, 2, 3, 9])
def test_a_drawn_program_has_no_idle_rule_and_keeps_to_its_facts(trees, rules):
    program = draw_program(Random(rules), rules, trees, path_only=True)
    assert len(program) == rules
    assert min(shown.bit_count() for shown in showing(program, trees)) >= 12
    for rule in program:
        facts = {NAMES[test // 2] for test in rule_tests(rule)}.intersection(FILE_FACTS)
        assert facts and facts <= set(PATH_FACTS)
    assert any(line.endswith(" A") for line in written(program).splitlines()) == (rules >= 3)


def test_rivals_cover_each_kind_of_edit():
    first, second = "if py and dash: set skip\n", "if md: toggle skip\n"
    found = set(map(written, rivals(read_program(first + second), Vocabulary(1))))
    edits = ("if not md: toggle skip\n", "if md and A: toggle skip\n", "if md: set A\n", "")
    assert {second + first, "if py: set skip\n" + second, *(first + edit for edit in edits)} <= found
    assert first + second not in found


def test_telling_probes_separate_every_rival_that_the_pool_can(trees):
    program = read_program("if py and dash: set skip\nif md: toggle A\nif A and deep: toggle skip")
    others, skips = list(rivals(program, Vocabulary(1))), trees.skips(program)
    chosen = set(telling_probes(program, others, trees))
    splits = [members(trees.differing(other, skips)) for other in others]
    assert len(chosen) < 10
    assert all(chosen.intersection(split) for split in splits if split)


def test_the_prober_rejects_what_it_cannot_discover(trees):
    program, words = read_program("if py: set skip"), Vocabulary(0)
    opening, nothing = Batch([tree_of(f"{name}.py") for name in "abc"]), Batch([])
    assert probe(program, words, Batch(opening.trees[:2]), trees, 100) is None
    assert probe(program, words, opening, trees, 4) is None
    assert probe(program, words, opening, nothing, 100).unsettled(program, trees)
    assert not probe(program, words, opening, trees, 100).unsettled(program, trees)
