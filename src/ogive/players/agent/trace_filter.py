"""Separates an agent's own activity from its model's, in the sandbox's trace."""

from dataclasses import replace
from posixpath import basename

from ogive.players.agent.paths import PACKAGES
from ogive.sandbox import Activity, Trace


def separate_agent(trace: Trace, asked: str) -> Trace:
    """The trace with the agent's processes as one, so that no family takes them for the model's programs.

    Agents open files for their own ends: Claude Code reads each program that a command names. So a read by
    the agent itself counts only if the model `asked` for that file. One by a tool that it ships always does.
    """
    own = [each for each in trace.activities if _is_agent_process(each)]
    others = tuple(each for each in trace.activities if not _is_agent_process(each))
    wanted = (path for each in own for path in each.reads if _is_tool(each) or basename(path) in asked)
    reads = tuple(dict.fromkeys(wanted))
    writes = tuple(dict.fromkeys(path for each in own for path in each.writes))
    if not (reads or writes):
        return replace(trace, activities=others)
    return replace(trace, activities=(Activity(PACKAGES, (PACKAGES,), (), 0, reads, writes), *others))


def _is_agent_process(activity: Activity) -> bool:
    if activity.program and not activity.parent:  # The first process.
        return True
    names = [activity.program, *activity.arguments[1:2]]
    if activity.program == "/proc/self/exe":
        names += activity.parent[:1]
    return any(name.startswith(PACKAGES) for name in names)


def _is_tool(activity: Activity) -> bool:
    return bool(activity.runs and activity.parent)
