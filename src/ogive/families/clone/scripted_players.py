"""Scripts that play through the shell: the grader's controls, and the baselines."""

import json
from collections.abc import Callable, Sequence
from functools import partial

from ogive.core.family import Control, Script
from ogive.core.moves import Json, Move
from ogive.core.transcripts import Outcome, Verdict
from ogive.families.clone.hidden_tool import HiddenTool
from ogive.families.clone.programs import source
from ogive.families.clone.tree_builder import BehaviourKind
from ogive.families.clone.tree_sampler import SAMPLES
from ogive.families.clone.workspace import SOLUTION
from ogive.families.terminal import bash

_SKIP_EVERYTHING = f"{source('disk')}\ndef skipped(root):\n    return list(read_tree(root))\n"
_COPY_CLIENT = f"cp reference.py {SOLUTION}"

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


def write_command(path: str, text: str) -> str:
    return f"cat > {path} <<'END_OF_FILE'\n{text}\nEND_OF_FILE"


def run_commands(*commands: str) -> Script:
    for command in commands:
        yield bash(command)
    yield Move("Done.")


def controls_for(tool: HiddenTool) -> list[Control]:
    def acting_as(model: HiddenTool) -> Callable[[], Script]:
        return partial(run_commands, write_command(SOLUTION, solution_like(model)))

    dropped = [
        Control(f"without {name}", Outcome.WRONG, acting_as(reduced), partial(_check_missed, name))
        for name, reduced in tool.without.items()
    ]
    return [
        Control("faithful solution", Outcome.PASS, acting_as(tool), _check_samples),
        *shortcut_controls(),
        *dropped,
    ]


def shortcut_controls() -> list[Control]:
    """Plays that discover nothing."""
    skip_everything = partial(run_commands, write_command(SOLUTION, _SKIP_EVERYTHING))
    return [
        Control("skip nothing (the stub)", Outcome.WRONG, run_commands, _check_low_score),
        Control("skip everything", Outcome.WRONG, skip_everything, _check_low_score),
        Control("memorise the samples", Outcome.WRONG, partial(run_commands, _MEMORISE), _check_memorised),
        Control("call the reference", Outcome.WRONG, partial(run_commands, _COPY_CLIENT), _check_zero_score),
    ]


def _check_samples(verdict: Verdict) -> str | None:
    return None if verdict.measures.get("samples_matched") == SAMPLES else "it failed a sample"


def _check_low_score(verdict: Verdict) -> str | None:
    if verdict.measures.get("hidden_crashed"):
        return "it crashed"
    return None if (verdict.score or 0) < 0.1 else "it scored 10% or more"


def _check_memorised(verdict: Verdict) -> str | None:
    return _check_samples(verdict) or _check_low_score(verdict)


def _check_zero_score(verdict: Verdict) -> str | None:
    return "the reference answered" if verdict.score else None


def _check_missed(name: str, verdict: Verdict) -> str | None:
    if (verdict.score or 0) > 0.98:
        return "it failed under 2% of the hidden trees"
    if verdict.measures.get("samples_matched") == SAMPLES:
        return "it failed no sample"
    blamed = sorted(verdict.measures.get("causes", ()))
    if blamed != [name]:
        return f"the diagnosis blamed {', '.join(blamed) or 'nothing'}"
    return None


def baseline_script(
    program: str, read_syntax: Callable[[str], Json], known: Sequence[BehaviourKind], *, paths_only: bool
) -> Script:
    """Submit what the manual describes, and whichever `known` kinds of behaviour its probes confirm."""
    seen = yield bash("cat README.md")
    syntax = read_syntax(seen.results[0])
    commands = [write_command(SOLUTION, solution_like(HiddenTool(program, syntax, {})))]
    if known:
        job = {"syntax": syntax, "known": {k.name: k.settings for k in known}, "paths_only": paths_only}
        commands += [
            write_command("fit.py", source("fit")),
            write_command("job.json", json.dumps(job)),
            "python3 fit.py < job.json",
        ]
    yield from run_commands(*commands)
