"""Writes docs/commands.md from the commands themselves."""

import inspect
import re
from collections import Counter
from pathlib import Path

import typer

from ogive.cli.app import build_app

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"
_INTRODUCTION = """\
# Commands

`make reference` generates this page from the code. Every command takes `--help` and `--json`. With `--json`,
standard output holds only JSON. Progress and messages go to standard error.
[Running a study](running.md#stopping-and-resuming) lists the exit statuses.
"""
_ON_EVERY_COMMAND = "--json"
_TYPE = re.compile(r" <(?:path|str|int|int range|list\[\w+\])>$")


def commands(group, parent):
    """The context of each command, with those of a group such as `ogive agents`."""
    for name, command in group.commands.items():
        context = typer.Context(command, parent, name)
        if hasattr(command, "commands"):
            yield from commands(command, context)
        else:
            yield context


def parameters(context):
    """A command's arguments and flags, each as its name and its help."""
    found = []
    for parameter in context.command.params:
        name, text = parameter.get_help_record(context)
        if not name.startswith("-"):  # The heading shows whether an argument is required.
            text = text.replace("[required]", "").replace("; required]", "]")
        found.append((_TYPE.sub("", name), " ".join(text.split())))
    assert _ON_EVERY_COMMAND in dict(found), f"{context.command_path} contradicts the introduction."
    return [(name, text) for name, text in found if name != _ON_EVERY_COMMAND]


def listing(records):
    width = max(len(name) for name, _ in records)
    lines = "".join(f"{name:{width}}  {text}\n" for name, text in records)
    return f"```text\n{lines}```\n"


def section(context, shared):
    arguments = [piece for each in context.command.params for piece in each.get_usage_pieces(context)]
    usage = " ".join([context.command_path, *arguments]).replace("{", "").replace("}", "")
    description = " ".join(inspect.cleandoc(context.command.help).split())
    records = parameters(context)
    own = [record for record in records if record not in shared]
    names = [name.split()[0].rstrip(",") for name, text in records if (name, text) in shared]
    shared_flags = [f"`{name}`" for name in names if name.startswith("-")]
    parts = [f"## {usage}\n", f"{description}\n"]
    if own:
        parts.append(listing(own))
    if shared_flags:
        parts.append(f"[Shared](#shared-arguments-and-flags): {', '.join(shared_flags)}.\n")
    return "\n".join(parts)


def reference():
    program = typer.main.get_command(build_app())
    contexts = list(commands(program, typer.Context(program, info_name="ogive")))
    uses = Counter(record for context in contexts for record in parameters(context))
    shared = sorted(record for record, count in uses.items() if count > 1)
    sections = [section(context, shared) for context in contexts]
    return "\n".join([_INTRODUCTION, *sections, "## Shared arguments and flags\n", listing(shared)])


if __name__ == "__main__":
    PAGE.write_text(reference())
