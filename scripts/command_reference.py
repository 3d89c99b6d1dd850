"""Writes docs/commands.md from the commands themselves."""

from pathlib import Path

import typer

from ogive.cli.app import build_app

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"
_INTRODUCTION = """\
# Commands

`make reference` generates this page from the code. With `--json`, standard output holds JSON and nothing
else. Progress and messages go to standard error. [running.md](running.md) lists the exit statuses.
"""


def sections(group, parent):
    for name, command in group.commands.items():
        context = typer.Context(command, parent, name, terminal_width=110, max_content_width=110)
        if hasattr(command, "commands"):
            yield from sections(command, context)
        else:
            yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"


def reference():
    program = typer.main.get_command(build_app())
    return "\n".join([_INTRODUCTION, *sections(program, typer.Context(program, info_name="ogive"))])


if __name__ == "__main__":
    PAGE.write_text(reference())
