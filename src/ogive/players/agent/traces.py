"""Tells an agent's own doings apart from its model's, in the sandbox's trace."""

from dataclasses import replace
from posixpath import basename

from ogive.players.agent.paths import PACKAGES
from ogive.sandbox import Activity, Trace


def players_share(trace: Trace, asked: str) -> Trace:
    """With the agent's processes under one name, so that no family takes them for the player's programs.

    Agents open files for their own ends: Claude Code reads each program that a command names. So a read by
    the agent itself counts only if the model `asked` for that file. One by a tool that it ships always does.
    """
    own = [each for each in trace.activities if _is_agents(each)]
    others = tuple(each for each in trace.activities if not _is_agents(each))
    wanted = (path for each in own for path in each.reads if _is_tool(each) or basename(path) in asked)
    reads = tuple(dict.fromkeys(wanted))
    writes = tuple(dict.fromkeys(path for each in own for path in each.writes))
    itself = (Activity(PACKAGES, (PACKAGES,), (), 0, reads, writes),) if reads or writes else ()
    return replace(trace, activities=itself + others)


def _is_agents(activity: Activity) -> bool:
    first = bool(activity.program) and not activity.parent
    itself_again = activity.parent[:1] if activity.program == "/proc/self/exe" else ()
    names = (activity.program, *activity.arguments[1:2], *itself_again)
    return first or any(name.startswith(PACKAGES) for name in names)


def _is_tool(activity: Activity) -> bool:
    return bool(activity.runs and activity.parent)
