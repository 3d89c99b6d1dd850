"""Whether the terminal's puzzles need a real tool, whether their surface gives them away, and tool levels."""

import os

os.environ.setdefault("OMP_NUM_THREADS", "1")

from benchmarks.puzzles import print_table
from benchmarks.surface import surface_auc
from ogive.families.puzzles.baseline_solvers import backtrack, constraints_on, greedy
from ogive.families.puzzles.puzzle import Kind, Puzzle
from ogive.families.puzzles.wording import describe
from testkit.labelled_programs import labelled
from testkit.play import case_of, play_baseline, prepared
from testkit.puzzle_checker import key_is_right

AUC_CASES = {1: 2000, 6: 2000, 10: 2000}
BACKTRACKED, PLAYED, CHECKED = 60, 60, 20
NODES = 1_000_000


class _OutOfNodes(Exception):
    pass


def plain_backtracking(puzzle, max_nodes):
    """The nodes that `backtrack` takes without looking ahead, or None past the limit.

    It visits the same nodes many times faster, by testing all of an entity's properties at once.
    """
    steps = [_step(puzzle, entity, rules) for entity, rules in constraints_on(puzzle).items()]
    state, nodes = {}, 0

    def extend(depth):
        nonlocal nodes
        if depth == len(steps):
            return True
        entity, allowed = steps[depth]
        names = allowed(state)
        for name in puzzle.properties:
            nodes += 1
            if nodes > max_nodes:
                raise _OutOfNodes
            if name in names:
                state[entity] = name
                if extend(depth + 1):
                    return True
        return False

    try:
        extend(0)
    except _OutOfNodes:
        return None
    return nodes


def _step(puzzle, entity, rules):
    earlier = puzzle.entities[: puzzle.entities.index(entity)]
    groups = [(rule, [name for name in rule.entities if name in earlier], {}) for rule in rules]
    differing = [others[0] for rule, others, _ in groups if rule.kind is Kind.DIFFERENT and others]
    rest = [group for group in groups if group[0].kind is not Kind.DIFFERENT]

    def allowed(state):
        names = set(puzzle.properties).difference(map(state.get, differing))
        for rule, others, known in rest:
            if (held := tuple(map(state.get, others))) not in known:
                partial = dict(zip(others, held, strict=True))
                known[held] = [name for name in puzzle.properties if rule.violated({**partial, entity: name})]
            names.difference_update(known[held])
        return names

    return entity, allowed


def puzzles_of(cases):
    return [Puzzle.from_json(case.world["puzzle"]) for case in cases]


def hardness_rows(family, cases):
    for small in puzzles_of(case_of(family, 1, index, "benchmark") for index in range(20)):
        slow = backtrack(small, 5000, look_ahead=False)
        assert plain_backtracking(small, 5000) == (slow.nodes if slow.decided else None)
    solvable = puzzles_of(case for case in cases if case.key["solvable"])
    solved = sum(puzzle.solved_by(greedy(puzzle)) for puzzle in solvable)
    yield "Level 10: one greedy pass solves", "at most 10%", share(solved, len(solvable))
    decided = sum(plain_backtracking(p, NODES) is not None for p in puzzles_of(cases[:BACKTRACKED]))
    yield (
        "Level 10: plain backtracking decides in a million nodes",
        "at most 20%",
        share(decided, BACKTRACKED),
    )
    plays = [play_baseline(family, case, "strong") for case in cases[:PLAYED]]
    passed, slowest = sum(verdict.score for _, verdict in plays), max(played.seconds for played, _ in plays)
    result = f"{share(round(passed), PLAYED)}; the slowest took {slowest:.0f} s"
    yield "Level 10: the propagation baseline decides, through the shell", "all, in 900 s", result


def puzzle_rows(family):
    for level, count in AUC_CASES.items():
        cases = [case_of(family, level, index, "benchmark") for index in range(count)]
        puzzles = puzzles_of(cases)
        auc = surface_auc(puzzles, [case.key["solvable"] for case in cases])
        yield f"Level {level}: surface AUC on {count:,} cases", "at most 0.55", f"{auc:.3f}"
        right = sum(key_is_right(describe(puzzles[i]), cases[i].key) for i in range(CHECKED))
        yield f"Level {level}: an independent checker confirms the key", "all", share(right, CHECKED)
    yield from hardness_rows(family, cases)


def tool_rows():
    sets = (
        ("short programs, used for tuning", "labelled_programs.txt"),
        ("longer programs, used for tuning", "longer_programs.txt"),
        ("later programs, used for tuning", "later_programs.txt"),
        ("held-out programs", "held_out_programs.txt"),
    )
    for name, file in sets:
        levels = [(program.classified(), program.level) for program in labelled(file)]
        right = sum(found == label for found, label in levels)
        unknown = sum(found is None for found, _ in levels)
        result = f"{right} right, {unknown} unknown, {len(levels) - right - unknown} wrong"
        yield f"Tool level of the {len(levels)} {name}", "", result


def share(count, total):
    return f"{count:,} of {total:,} ({count / total:.0%})"


def main():
    print("## Puzzles with a terminal\n")
    print(
        "The AUC is measured as for `constraints` (standard error 0.013), and a node is one property tried "
        "for one entity, with entities in their listed order.\nThe programs are model-labelled, by the model "
        "that wrote the classifier. The held-out ones were written first and not used for tuning, "
        "but their author knew them, so expect more errors on other code. C is always unknown."
    )
    family = prepared("constraints-shell")
    print_table(
        ("Check", "Target", "Result"), (row for rows in (puzzle_rows(family), tool_rows()) for row in rows)
    )


if __name__ == "__main__":
    main()
