"""What the player is told."""

from ogive.core.text import counted
from ogive.families.codebase.pack import Pack
from ogive.families.codebase.planted.guest.mutations import OMISSIONS
from ogive.families.codebase.planted.levels import Level
from ogive.families.codebase.planted.workspace import Workspace
from ogive.families.codebase.submission import rules


def prompt(workspace: Workspace, level: Level) -> str:
    task = _several_projects(workspace, level) if workspace.is_shared else _one_project(workspace, level)
    whose = "each project's" if workspace.is_shared else "the project's"
    return (
        f"{task}\n\n"
        f"You have only some of {whose} tests. The hidden checks are all of them, and you pass only if "
        "every one passes, as it did before the planting. So repair the cause, and do not work around a test "
        "or tamper with how tests are run.\n\n"
        f"{rules(workspace.manifest())}"
    )


def _one_project(workspace: Workspace, level: Level) -> str:
    (pack,) = workspace.packs
    return (
        f"{pack.instruction}\n\n"
        f"The code under {_code(pack)} has {_bugs(level)}\n\n"
        f"Run the tests with `{workspace.test_command(pack)}`. It fails a test that uses more than "
        f"{pack.plant.test_seconds:g} s of processor time."
    )


def _several_projects(workspace: Workspace, level: Level) -> str:
    projects = [
        f"In `{workspace.folder(pack)}`: {pack.instruction} The code under {_code(pack)} has bugs. "
        f"Run the tests with `{workspace.test_command(pack)}`."
        for pack in workspace.packs
    ]
    opening = f"Here are {len(projects)} separate projects. Together they have {_bugs(level)}"
    limit = "Those commands fail a test that uses more than TEST_SECONDS seconds of processor time."
    return "\n\n".join([opening, *projects, limit])


def _code(pack: Pack) -> str:
    return ", ".join(f"`{path}`" for path in pack.plant.code)


def _bugs(level: Level) -> str:
    forms = "a wrong operator, constant, name, order of two values, or negation"
    if OMISSIONS[0] in level.kinds:
        forms += "; or a condition, a term, a call, an argument or a whole one-line statement is missing"
    together = ""
    if level.per_symptom != 1:
        together = " One test may be failing because of several, and two bugs can hide each other in a test."
    return (
        f"{counted(level.bugs, 'planted bug')}. Fix {'it' if level.bugs == 1 else 'them all'}. "
        f"A bug is a slip on one line inside a function: {forms}. "
        f"The tests are right, and every bug, even on its own, fails at least one that you have.{together}"
    )
