"""What the player is told."""

import shlex

from ogive.core.text import counted
from ogive.families.codebase.manifest import Manifest, Plant
from ogive.families.codebase.planted.guest.mutations import OMISSIONS
from ogive.families.codebase.planted.levels import Level
from ogive.families.codebase.submission import rules

TIME_LIMIT_PLUGIN = "pytest_time_limit"


def command_for_tests(plant: Plant) -> str:
    return shlex.join(["python3", "-m", "pytest", "-p", TIME_LIMIT_PLUGIN, "-q", "--tb=short", *plant.tests])


def prompt(introduction: str, manifest: Manifest, plant: Plant, level: Level) -> str:
    forms = "a wrong operator, constant, name, order of two values, or negation"
    if OMISSIONS[0] in level.kinds:
        forms += "; or a condition, a term, a call, an argument or a whole one-line statement is missing"
    together = " One test may be failing because of several." if level.per_symptom > 1 else ""
    if level.is_dense:
        together += f" One function may hold several.\n\n{_obfuscation(level.renamed)}"
    return (
        f"{introduction}\n\n"
        f"The code under {', '.join(f'`{path}`' for path in plant.code)} has "
        f"{counted(level.bugs, 'planted bug')}. Fix {'it' if level.bugs == 1 else 'them all'}. "
        f"A bug is a slip on one line inside a function: {forms}. "
        f"The tests are right, and every bug, even on its own, fails at least one that you have."
        f"{together}\n\n"
        f"Run the tests with `{command_for_tests(plant)}`. It fails a test that uses more than "
        f"{plant.test_seconds:g} s of processor time.\n\n"
        "You have only some of the project's tests. The hidden checks are all of them, and you pass only if "
        "every one passes, as it did before the planting. So repair the cause, and do not work around a test "
        "or tamper with how tests are run.\n\n"
        f"{rules(manifest)}"
    )


def _obfuscation(renamed: float) -> str:
    share = "all" if renamed == 1 else f"about {renamed:.0%}"
    return (
        "After the planting, that code was obfuscated, which did not change what it does. Comments and "
        "docstrings were removed, it was laid out anew, and functions were reordered. The names that the "
        "tests, the documents, strings or other libraries use were kept, with a few more. Of the other names "
        f"of variables, parameters, functions, classes and attributes, {share} were replaced by meaningless "
        "ones. None of this is a bug, and you need not undo it."
    )
