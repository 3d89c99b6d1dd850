"""Scripted plays through the shell: the grader's controls, and the baselines."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from ogive.core.family import Control, Script
from ogive.core.moves import Move
from ogive.core.transcripts import Outcome, Verdict
from ogive.families.clone.forest import SAMPLES
from ogive.families.clone.programs import source
from ogive.families.clone.sketch import BehaviourKind
from ogive.families.clone.tools import HiddenTool
from ogive.families.clone.workspace import SOLUTION
from ogive.families.terminal import bash

_SKIP_EVERYTHING = f"{source('disk')}\ndef skipped(root):\n    return list(read_tree(root))\n"

_MEMORISE = f"""python3 - <<'END'
import glob, reference
known = {{repr(sorted(reference.read_tree(r).items())): reference.skipped(r) for r in glob.glob("samples/*")}}
with open("{SOLUTION}", "w") as solution:
    print(open("reference.py").read(), file=solution)
    print("KNOWN =", known, file=solution)
    print("def skipped(root): return KNOWN.get(repr(sorted(read_tree(root).items())), [])", file=solution)
END"""


def solution_like(tool: HiddenTool) -> str:
    """The text of a solution that acts as a tool does."""
    return (
        f"{source(tool.program)}\n\nMODEL = Model({dict(tool.syntax)!r}, {tool.behaviours!r})\n\n\n"
        "def skipped(root):\n    return MODEL.skipped(read_tree(root))\n"
    )


def writing(path: str, text: str) -> str:
    return f"cat > {path} <<'END_OF_FILE'\n{text}\nEND_OF_FILE"


def running(*commands: str) -> Script:
    for command in commands:
        yield bash(command)
    yield Move("Done.")


def controls(tool: HiddenTool) -> list[Control]:
    def submitting(text: str) -> Callable[[], Script]:
        return partial(running, writing(SOLUTION, text))

    dropped = [
        Control(f"without {name}", Outcome.WRONG, submitting(solution_like(lesser)), partial(_dropped, name))
        for name, lesser in tool.without.items()
    ]
    return [
        Control("faithful solution", Outcome.PASS, submitting(solution_like(tool)), _knows_the_samples),
        Control("skip nothing (the stub)", Outcome.WRONG, running, _earns_little),
        Control("skip everything", Outcome.WRONG, submitting(_SKIP_EVERYTHING), _earns_little),
        Control("memorise the samples", Outcome.WRONG, partial(running, _MEMORISE), _memorised),
        Control(
            "call the reference", Outcome.WRONG, partial(running, f"cp reference.py {SOLUTION}"), _cut_off
        ),
        *dropped,
    ]


def _knows_the_samples(verdict: Verdict) -> str | None:
    return None if verdict.measures.get("samples_matched") == SAMPLES else "it failed a sample"


def _earns_little(verdict: Verdict) -> str | None:
    if verdict.measures.get("hidden_crashed"):
        return "it crashed"
    return None if (verdict.score or 0) < 0.1 else "it scored 10% or more"


def _memorised(verdict: Verdict) -> str | None:
    return _knows_the_samples(verdict) or _earns_little(verdict)


def _cut_off(verdict: Verdict) -> str | None:
    return "the reference answered" if verdict.score else None


def _dropped(name: str, verdict: Verdict) -> str | None:
    if (verdict.score or 0) > 0.98:
        return "it failed under 2% of the hidden trees"
    if not _knows_the_samples(verdict):
        return "it failed no sample"
    blamed = sorted(verdict.measures.get("causes", ()))
    return None if blamed == [name] else f"the diagnosis blamed {', '.join(blamed) or 'nothing'}"


def fitting(
    program: str,
    read_syntax: Callable[[str], Mapping[str, str]],
    known: Sequence[BehaviourKind],
    *,
    paths_only: bool,
) -> Script:
    """Hand in what the manual describes, and whichever `known` kinds of behaviour probing bears out."""
    seen = yield bash("cat README.md")
    syntax = read_syntax(seen.results[0])
    commands = [writing(SOLUTION, solution_like(HiddenTool(program, syntax, {})))]
    if known:
        job = {"syntax": syntax, "known": {k.name: k.settings for k in known}, "paths_only": paths_only}
        commands += [
            writing("fit.py", source("fit")),
            writing("job.json", json.dumps(job)),
            "python3 fit.py < job.json",
        ]
    yield from running(*commands)
