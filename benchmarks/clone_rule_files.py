"""clone@1 and clone-gitignore: whether grading is sound and quick, tools distinct and diagnosis right."""

import asyncio
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from random import Random
from statistics import fmean, median

from ogive.core.cases import Draw
from ogive.core.family import Host
from ogive.families.clone.diagnosis import explain, missed
from ogive.families.clone.file_behaviours import FILE_KINDS
from ogive.families.clone.hidden_tool import HiddenTool, invent
from ogive.families.clone.programs.disk import write_tree
from ogive.families.clone.tree_sampler import TreeSampler
from testkit.play import case_of, play, play_baseline, prepared

SEEDS, LEVEL, CASES, ROUNDS = 1000, 6, 10, 5
COMMON_SYNTAX = {"rule_file": "rules", "comment": "//", "keep": "keep ", "any": "{", "one": "}"}


def count_distinct(tools):
    """Split the tools by their answers on trees, until those left together agree on each other's samples."""
    if len(tools) == 1:
        return 1
    for owner in tools:
        for tree, _ in TreeSampler(Random(0), owner, {}, 1.5).samples():
            groups = defaultdict(list)
            for tool in tools:
                groups[tuple(tool.skipped(tree))].append(tool)
            if len(groups) > 1:
                return sum(map(count_distinct, groups.values()))
    return 1


def variety_rows(family):
    draws = (Draw.of(str(seed), family.name, family.version, LEVEL, 0) for seed in range(SEEDS))
    tools = [invent(draw.random(), LEVEL, path_only=False)[0] for draw in draws]
    alike = [HiddenTool(tool.program, COMMON_SYNTAX, tool.behaviours) for tool in tools]
    yield (
        f"Hidden tools that differ on some file tree, of {SEEDS:,} seeds",
        "at least 990",
        f"{count_distinct(tools):,}",
    )
    yield "The same, with one syntax for all", "", f"{count_distinct(alike):,}"


def baseline_rows(family, cases):
    verdicts = {
        s: [play_baseline(family, case, s)[1] for case in cases] for s in ("weak", "medium", "strong")
    }
    prober = verdicts["medium"]
    past_path = {kind.name for kind in FILE_KINDS}
    hidden = [past_path.intersection(verdict.measures["triggered"]) for verdict in prober]
    named = sum(
        len(names.intersection(v.measures["missed"] or ())) for names, v in zip(hidden, prober, strict=True)
    )
    yield (
        "`baseline/medium`, which probes only paths: own tests matched, then hidden trees",
        "high, then lower",
        f"{fmean(v.measures['own_match'] for v in prober):.1%}, then {fmean(v.score for v in prober):.1%}",
    )
    yield (
        "Behaviours that need more than the path, named in its diagnosis",
        "all",
        f"{named} of {sum(map(len, hidden))}",
    )
    scores = (f"{fmean(verdict.score for verdict in each):.1%}" for each in verdicts.values())
    yield "Hidden trees matched by the weak, medium and strong baselines", "", ", ".join(scores)


def diagnosis_row(cases):
    random, exact, tried = Random(0), 0, 0
    for case in cases:
        tool, hidden = HiddenTool(**case.world["tool"]), case.key["hidden"]
        for count in range(1, LEVEL + 1):
            gone = sorted(random.sample(sorted(tool.behaviours), count))
            lesser = HiddenTool(
                tool.program, tool.syntax, {k: v for k, v in tool.behaviours.items() if k not in gone}
            )
            answers = lesser.answers([entry["tree"] for entry in hidden])
            exact += missed(explain(hidden, answers), answers) == gone
            tried += 1
    return (
        "Solutions lacking 1 to 6 behaviours whose diagnosis names exactly those",
        "",
        f"{exact} of {tried}",
    )


def speed_row(family, case):
    """Wall time, since the work is spread over several processes. The two are timed in turn."""
    transcript, _ = play(family, case, family.controls(case)[0].script())
    writing, grading = [], []
    with tempfile.TemporaryDirectory() as scratch:
        for round_ in range(ROUNDS):
            began = time.perf_counter()
            for number, entry in enumerate(case.key["hidden"]):
                write_tree(f"{scratch}/{round_}/{number}", entry["tree"])
            written = time.perf_counter()
            evidence = {**transcript.evidence, **asyncio.run(family.examine(case, transcript, Host()))}
            assert family.grade(case, replace(transcript, evidence=evidence)).score == 1
            writing.append(written - began)
            grading.append(time.perf_counter() - written)
    return (
        f"Grading a correct `{family.name}` solution, over writing its 800 trees to disk",
        "at most 3",
        f"{median(grading) / median(writing):.2f} ({median(grading):.2f} s over {median(writing):.2f} s)",
    )


def main():
    clone, git = prepared("clone@1"), prepared("clone-gitignore")
    cases = [case_of(clone, LEVEL, index, secret="benchmark") for index in range(CASES)]
    rows = [
        *variety_rows(clone),
        *baseline_rows(clone, cases),
        diagnosis_row(cases),
        speed_row(clone, cases[0]),
        speed_row(git, case_of(git, 2, secret="benchmark")),
    ]
    print("## `clone@1` and `clone-gitignore`\n")
    print(
        "Whether hidden tools differ, and whether the grader and its diagnosis are right. "
        f"Cases are at level {LEVEL}; baselines and diagnosis use {CASES} cases.\n"
        f"Grading time is the median of {ROUNDS} runs, with starting the sandbox and writing the trees.\n"
    )
    print("| Measure | Target | Result |\n|---|---|---|")
    for row in rows:
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()
