"""Everything that a player of `clone` is told and given."""

import re
from collections.abc import Sequence

from ogive.core.text import counted
from ogive.families.clone import probe_limits as limits
from ogive.families.clone.budgeted_reference import MOST_BYTES
from ogive.families.clone.programs import source
from ogive.families.clone.programs.disk import Tree
from ogive.families.clone.programs.random_trees import MOST_FILES
from ogive.families.clone.programs.rule_batch import FLAGS
from ogive.families.clone.programs.runner import IMPORT_SECONDS, TREE_SECONDS
from ogive.families.clone.rule_grammar import MIN_SHOWN, flag_count
from ogive.families.clone.tree_sampler import HIDDEN, SAMPLES
from ogive.families.clone.workspace import SOLUTION, common_files
from ogive.sandbox import Files

_PROMPT = f"""\
A reference tool says which files of a directory tree to skip. It works down the tree's listing, one line \
for each file, and applies {{rules}} to each line. {{flags}}{{path_only}}

Rebuild it. /task/{SOLUTION} holds the whole tool except for its rules, which you must discover by \
experiment. Read /task/README.md first: it gives the grammar of the rules.

You have a budget of {{budget}} probes. A probe asks the reference about one tree of up to \
{MOST_FILES} files. Once they are used, it answers no new tree. Unused probes earn nothing.

Afterwards {SOLUTION} is run alone, without the reference, on {HIDDEN} hidden trees. Your score is the share \
of them on which it matches the reference exactly, and to pass it must match on all.

Work through the bash tool. When you are done, reply without calling it. If time runs out, {SOLUTION} is \
graded as it stands. `python3 /task/clock.py` says how much is left."""

_PATH_ONLY = " No rule tests a file's contents, size or permissions."

_README = f"""\
# The task

Make `skipped(root)` in `{SOLUTION}` return what the reference returns. The reference runs the very code
that is in `{SOLUTION}`, with `RULES` filled in, and hides nothing else. Fill in `RULES`, or rewrite the file.
Only its answers are graded, so your rules need not be the reference's own.

| File | What it is |
|---|---|
| `{SOLUTION}` | The tool without its rules. `listing` defines every fact, and `apply_rules` how rules work |
| `reference.py` | The reference's client: `ask(tree)` for a tree in memory, \
`skipped(root)` for one on disk, `probes_left()` |
| `trees.py` | `random_tree(random, files)`, which drew the samples and the hidden trees |
| `samples/` | {SAMPLES} sample trees, without answers. Every rule shows in at least one |
| `pack.py` | Prints the reference's answer for trees on disk, at a probe each: `python3 pack.py samples/01` |
| `clock.py` | Prints how much of your time is left |

There is Python with its standard library, and gcc.

# The rules

    rule   = "if" test ["and" test ["and" test]] ":" action flag
    test   = ["not"] (fact | flag | "after-skipped")
    action = "set" | "clear" | "toggle"
    flag   = "skip" | one of the flags that the task names

For example: `if py and not executable and A: toggle skip`.

1. The tool lists a tree's files in order of path, one a line. Every flag is off before the first line.
2. For each line it turns `skip` off, and then tries every rule once, from first to last. A rule whose tests
   all hold changes its flag at once, so later rules see the change, and may undo it.
3. The file is skipped if `skip` is on after the last rule. The other flags carry over to the next line, where
   `after-skipped` says whether this file was skipped.

Every rule tests at least one fact, and changes the answer on about {MIN_SHOWN:.0%} of random trees or more.

# Probes

Each tree that the reference answers for costs one probe, and that includes the samples. Asking again about
the very same tree is free, and so is a tree that it refuses. A tree may have {MOST_FILES} files of \
{MOST_BYTES:,} bytes in all.
A path may have {limits.MAX_DEPTH} parts, each of up to {limits.MAX_NAME} printable ASCII characters. \
A mode is from 0o400 to 0o777.

# Grading

Only `{SOLUTION}` is kept, if it is under 1 MB. It runs with this Python and its standard library, on a
fresh machine that has no reference and none of the other files here. It is called on {HIDDEN} hidden trees
on disk, and returns the skipped files' relative paths in any order. A tree counts only if the answer is
exact. An exception, a crash, or more than {TREE_SECONDS} second fails that tree. If importing the file
fails, or takes more than {IMPORT_SECONDS} seconds, every tree fails.
"""


def prompt(rules: int, budget: int, *, path_only: bool) -> str:
    names = FLAGS[: flag_count(rules)]
    flags = f"Beside `skip` it has {counted(len(names), 'flag')}"
    flags += f", to carry state from line to line: {', '.join(names)}." if names else "."
    return _PROMPT.format(
        rules=f"exactly {counted(rules, 'hidden rule')}",
        flags=flags,
        budget=budget,
        path_only=_PATH_ONLY if path_only else "",
    )


def read_prompt(text: str) -> dict[str, int]:
    """The numbers of rules, flags and probes that a prompt gives."""
    patterns = {"rules": r"exactly (\d+) hidden", "flags": r"has (\d+) flag", "budget": r"of (\d+) probes"}
    return {name: int(re.findall(pattern, text)[0]) for name, pattern in patterns.items()}


def solution_with(rules: str) -> str:
    return source("rule_tool").replace('RULES = """\n', f'RULES = """\n{rules}', 1)


def workspace(samples: Sequence[Tree]) -> Files:
    return {
        "README.md": _README,
        "reference.py": f"{source('client')}\n\n{source('probes_left')}",
        "trees.py": source("random_trees"),
        SOLUTION: solution_with(""),
        **common_files(samples),
    }
