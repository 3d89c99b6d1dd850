"""Prints every command's flags and every public signature, as JSON. It runs on any release.

For a new release: python -m tests.interface > tests/vectors/interface-VERSION.json
"""

import inspect
import json

import typer

import ogive
from ogive.cli.app import build_app

_OF_A_FAMILY = ["pose", "check", "solution", "mistakes", "attempt", "Options", "summary", "version"]
# These have many more members, which are inherited or the engine's own.
_ONLY = {
    "TextFamily": _OF_A_FAMILY,
    "ToolFamily": [*_OF_A_FAMILY, "guess_rate", "max_calls", "finished", "files", "collect"],
    "Options": [],
    "UsageError": [],
}


def flags(command, name="ogive"):
    found = {name: {}}
    for position, parameter in enumerate(command.params):
        is_flag = parameter.opts[0].startswith("-")
        for spelling in [*parameter.opts, *parameter.secondary_opts] if is_flag else [f"argument {position}"]:
            found[name][spelling] = "required" if parameter.required else str(parameter.default)
    for word, inner in getattr(command, "commands", {}).items():
        found |= flags(inner, f"{name} {word}")
    return found


def arguments(member):
    if not callable(member) or member is ogive.UsageError:
        return {}
    found = {}
    for position, each in enumerate(inspect.signature(member).parameters.values()):
        default = "required" if each.default is each.empty else str(each.default)
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            found[each.kind.description] = "any"
        elif each.kind is each.KEYWORD_ONLY:
            found[each.name] = default
        else:
            found[f"{position}: {each.name}"] = default
    return found


def interface():
    """For each command, function, class and member: the default of each thing that it takes."""
    found = flags(typer.main.get_command(build_app()))
    for name in ogive.__all__:
        public = getattr(ogive, name)
        found[name] = arguments(public)
        if inspect.isclass(public):
            members = _ONLY.get(name, [member for member in dir(public) if not member.startswith("_")])
            found |= {f"{name}.{member}": arguments(getattr(public, member)) for member in members}
    return found


if __name__ == "__main__":
    lines = (f"{json.dumps(name)}: {json.dumps(taken)}" for name, taken in interface().items())
    print("{\n" + ",\n".join(lines) + "\n}")
