"""What the tests of scripted and of real agents share."""

from ogive.analysis.trial_record import read_record
from ogive.core.moves import ToolCall
from ogive.families.constraints_shell.plays import writing
from ogive.families.constraints_shell.programs import source
from ogive.store.folder import reading
from testkit.server import Answer

SOLVE = (
    writing("rules.py", source("rules.py"))
    + writing("propagation.py", source("propagation.py"))
    + "python3 propagation.py"
)


def record_of(folder, trial=1):
    with reading(folder) as store:
        return read_record(store, trial)


def bash(command, tool="bash"):
    return Answer(calls=(ToolCall.of(tool, command=command),))


def solver(*first, run=bash):
    """A server's script that gives the `first` answers, then solves a constraints-shell puzzle."""

    def script(asked):
        done = len(asked.results)
        if done <= len(first):
            return (*first, run(SOLVE))[done]
        return run("./system submit" if "Loaded" in asked.results[-1] else "./system giveup")

    return script
