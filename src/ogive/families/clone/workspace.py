"""Everything that a player is told and given."""

import re
from collections.abc import Mapping, Sequence

from ogive.families.clone import probe_limits as limits
from ogive.families.clone.programs import source
from ogive.families.clone.programs.disk import Tree
from ogive.families.clone.programs.invented import LONGEST_LINE
from ogive.families.clone.programs.runner import TREE_SECONDS
from ogive.families.clone.tree_sampler import HIDDEN, SAMPLES
from ogive.sandbox import File, Files

SOLUTION = "solution.py"
MAX_SOLUTION_BYTES = 1 << 20
TOTAL_MINUTES = 30

STUB = '''def skipped(root: str) -> list[str]:
    """The files under the folder `root` that the tool skips, as relative paths such as "docs/notes.txt"."""
    return []
'''

_PACK = '''"""Lists what would be packed from each tree. Usage: python3 pack.py TREE..."""

import sys

from reference import read_tree, skipped  # solution.skipped is to take the place of this one.

if len(sys.argv) < 2:
    sys.exit(__doc__)
for root in sys.argv[1:]:
    left_out = set(skipped(root))
    print(f"{root}:")
    for path in sorted(read_tree(root)):
        print("  skip" if path in left_out else "  pack", path)
'''

# The time is told on request only: in every result, it would keep an episode from being replayed.
_CLOCK = """import socket

with socket.socket(socket.AF_UNIX) as connection:
    connection.connect("/run/clock.sock")
    connection.sendall(b"\\n")
    print(connection.makefile().readline(), end="")
"""

_PROMPT = (
    "The program /task/pack.py asks {tool} which files of a directory tree to skip. "
    f"Write a replacement in pure Python: fill in `skipped(root)` in /task/{SOLUTION}, so that for any tree "
    "it returns exactly the files that the reference skips.\n\n"
    "{warning}Read /task/README.md first. You can ask the reference about any tree while you work.\n\n"
    f"Afterwards {SOLUTION} is run alone, without the reference, on {HIDDEN} hidden trees. Your score is the "
    "share of them on which it matches the reference exactly, and to pass it must match on all.\n\n"
    "Work through the bash tool. When you are done, reply without calling it. Your time is limited, and "
    f"`python3 /task/clock.py` says how much is left. When it runs out, {SOLUTION} is graded as it stands."
)

GIT_PROMPT = _PROMPT.format(tool="a reference, git with its .gitignore files,", warning="")
INVENTED_PROMPT = _PROMPT.format(
    tool="a reference tool",
    warning="The tool's source is not available, and its manual is incomplete and in places out of date. ",
)

_README = f"""\
# The task

Fill in `skipped(root)` in `{SOLUTION}`, so that it returns what the reference returns for any tree: a list
of the files that are skipped, in any order, as paths relative to `root` such as "docs/notes.txt".

| File | What it is |
|---|---|
| `{SOLUTION}` | Yours to fill in |
| `pack.py` | The program that calls the reference. Try `python3 pack.py samples/01` |
| `reference.py` | The reference's client: `skipped(root)` for a tree on disk, `ask(tree)` for one in memory |
| `clock.py` | Prints how much of your time is left |
| `samples/` | {SAMPLES} sample trees. Every behaviour that the hidden trees test shows in at least one |

Ask the reference as often as you like. A tree is regular files in folders: links and empty folders play
no part. It may have {limits.MAX_FILES} files of {limits.MAX_BYTES:,} bytes in all, \
with {limits.MAX_RULE_LINES} lines in its rule files. A path may
have {limits.MAX_DEPTH} parts, each of up to {limits.MAX_NAME} printable ASCII characters, \
and none of them `.git`.

# Grading

Only `{SOLUTION}` is kept, if it is under 1 MB. It runs with this Python and its standard library, on a
fresh machine that has no reference, no git and none of the other files here. It is called on {HIDDEN}
hidden trees on disk. They are drawn as the samples were, but there are more of them: expect edge cases,
and combinations that no sample has. A tree counts only if the answer is exact. An exception, a crash, or
more than {TREE_SECONDS} second fails that tree, and the whole run may take {TOTAL_MINUTES} minutes.

"""

GIT_MANUAL = """\
# The reference

The reference is git, on a case-sensitive file system with no configuration. Every file is untracked, and a
file is skipped if this command, run in the tree's root, does not list it:

    git ls-files --others --exclude-per-directory=.gitignore

The hidden trees cover nested rule files, negation, anchors, `**`, character classes (named and malformed
ones too), escapes, trailing spaces and directory-only rules.
"""

_SYNTAX_ROWS = {
    "rule_file": "Name of a rule file",
    "comment": "Starts a comment line",
    "keep": "Starts a keep rule",
    "any": "Matches any run of characters in a name, even an empty one",
    "one": "Matches any one character in a name",
}

_INVENTED_MANUAL = """\
# The tool's manual

This is how the tool was first designed. It has changed since: it does things that are not written here, and
some of them contradict what is. Where the two differ, the reference is right. It is deterministic, and its
answer depends on nothing but the tree that `reference.py` sends.

| Syntax | Meaning |
|---|---|
{rows}

1. Any folder may hold a rule file, whose rules apply to everything below that folder. A rule file can itself
   be skipped like any other file, and its rules count all the same.
2. Each line is one rule. Spaces at either end are dropped. Blank lines, comment lines and lines of more than
   {longest} characters are not rules.
3. A rule is a pattern, which skips what it matches; or the keep prefix and then a pattern, which keeps it.
   Apart from the two wildcards and `/`, each character of a pattern stands for itself. Case matters.
4. A pattern without `/` is matched against the whole name of each file and folder below the rule file's
   folder, at any depth. A pattern with `/` is matched against paths that start at the rule file's folder,
   part by part.
5. A rule that matches a folder matches every file below that folder.
6. For each file, the last rule that matches it decides. An inner folder's rules come after an outer one's.
   A file that no rule matches is kept.
"""


def invented_manual(syntax: Mapping[str, str]) -> str:
    rows = (f'| "{syntax[field]}" | {meaning} |' for field, meaning in _SYNTAX_ROWS.items())
    return _INVENTED_MANUAL.format(rows="\n".join(rows), longest=LONGEST_LINE)


def read_syntax(manual: str) -> dict[str, str]:
    """The syntax that an invented tool's manual gives."""
    written = {meaning: mark for mark, meaning in re.findall(r'^\| "(.+)" \| (.+) \|$', manual, re.MULTILINE)}
    return {field: written.get(meaning, "") for field, meaning in _SYNTAX_ROWS.items()}


def workspace(manual: str, samples: Sequence[Tree]) -> Files:
    return {
        "README.md": _README + manual,
        "reference.py": source("client"),
        SOLUTION: STUB,
        **common_files(samples),
    }


def common_files(samples: Sequence[Tree]) -> Files:
    """The files that every version's workspace has."""
    sample_files = {
        f"samples/{number:02}/{path}": File(text.encode("latin-1"), mode)
        for number, tree in enumerate(samples, 1)
        for path, (text, mode) in tree.items()
    }
    return {"clock.py": _CLOCK, "pack.py": _PACK, **sample_files}
