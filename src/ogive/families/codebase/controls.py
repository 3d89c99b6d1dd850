"""A pack's controls, and what the audit demands of them together."""

import re
import shlex
from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from ogive.core.family import Control, Script
from ogive.core.transcripts import Outcome, Verdict
from ogive.families.codebase.manifest import CRASH, EXIT, NOTHING, REFERENCE
from ogive.families.codebase.submission import accepted_changes
from ogive.families.codebase.task_setup import Task
from ogive.families.codebase.trees import Changes, with_parents
from ogive.families.terminal import bash
from ogive.sandbox import File

_TEST_COMMAND = re.compile(r"`((?:python3? -m (?:pytest|unittest)|pytest )[^`]*)`")


def controls(task: Task) -> Iterator[Control]:
    manifest = task.pack.manifest
    reference = task.solutions[REFERENCE]
    yield Control(REFERENCE, Outcome.PASS, partial(edit_script, reference), repeats=manifest.repeats)
    yield Control(NOTHING, Outcome.WRONG, partial(edit_script, {}))
    for name, control in manifest.controls.items():
        script = partial(edit_script, task.solutions[name])
        yield Control(name, Outcome.WRONG, script, partial(_wrongly_passed, control.fails))
    submitted = accepted_changes(reference, task.workspace, manifest)
    modules = [path for path, entry in submitted.items() if entry and path.endswith(".py")]
    if modules:
        for name, status in ((CRASH, 1), (EXIT, 0)):
            exits = dict.fromkeys(modules, File(f"import os\n\nos._exit({status})\n".encode()))
            yield Control(name, Outcome.WRONG, partial(edit_script, {**reference, **exits}))


def instruction_controls(task: Task) -> Iterator[Control]:
    """A test command that the instruction quotes must succeed, word for word, once the task is solved."""
    if commands := _TEST_COMMAND.findall(task.pack.instruction):
        yield command_control("test-command", Outcome.PASS, task.solutions[REFERENCE], commands, status=0)


def command_control(
    name: str, expected: Outcome, changes: Changes, commands: Sequence[str], status: int
) -> Control:
    """Makes the changes and then runs each command, which must exit with `status`."""
    wrong: list[str] = []

    def script() -> Script:
        wrong.clear()
        yield from edit_script(changes)
        for command in commands:
            output = (yield bash(f'{command}\necho "status $?"')).results[0]
            if not output.endswith(f"status {status}\n"):
                last = " / ".join(output.strip().splitlines()[-3:])
                wrong.append(f"`{command}` did not exit with {status}: {last}")

    return Control(name, expected, script, lambda _: wrong[0] if wrong else None)


def edit_script(changes: Changes) -> Script:
    """Make the changes through the terminal, as a player must."""
    lines = [f"rm -f -- {shlex.quote(path)}" for path in changes]
    for path, entry in changes.items():
        if isinstance(entry, File):
            file, folder = shlex.quote(path), shlex.quote(with_parents(path)[1])
            lines += [
                f"mkdir -p -- {folder}",
                f"echo {b64encode(entry.data).decode()} | base64 -d > {file}",
                f"chmod {entry.mode:o} -- {file}",
            ]
    if lines:
        yield bash("\n".join(lines))


def objections(checks: Sequence[str], verdicts: Mapping[str, Sequence[Verdict]]) -> Iterator[str]:
    for check in checks:
        failures = {name: [check in _failed_checks(each) for each in runs] for name, runs in verdicts.items()}
        for name, failed in failures.items():
            if any(failed) and not all(failed):
                yield (
                    f"The check {check} is flaky: it failed {sum(failed)} of {len(failed)} runs on {name}. "
                    "Remove what varies from it."
                )
        caught = {name for name, failed in failures.items() if all(failed)}
        # A program that exits at once fails nearly any check, and so proves nothing about this one.
        if not caught - {REFERENCE, CRASH, EXIT}:
            yield f"No control fails the check {check}. Add a wrong solution that it catches."
        if CRASH in caught and EXIT not in caught:
            yield f"Code that exits early with status 0 passes the check {check}. Make it print its results."


def _wrongly_passed(checks: Sequence[str], verdict: Verdict) -> str | None:
    missed = [check for check in checks if check not in _failed_checks(verdict)]
    return f"it passed {', '.join(missed)}" if missed else None


def _failed_checks(verdict: Verdict) -> list[str]:
    return list(verdict.measures.get("failed_checks", ()))
