"""`ogive pack`: start a task pack for the codebase family."""

from pathlib import Path
from typing import Annotated

import typer

from ogive.cli.output import JsonFlag, print_json
from ogive.core.errors import UsageError
from ogive.core.text import printable


def pack(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A new folder for the pack, which takes its name.")
    ],
    git: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The repository. By default, the one that you are in.")
    ] = None,
    commit: Annotated[
        str | None, typer.Option(metavar="REV", help="Where the task starts.  [default: HEAD]")
    ] = None,
    solution: Annotated[
        str | None, typer.Option(metavar="REV", help="A commit that solves it, to serve as the reference.")
    ] = None,
    archive: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A tar or zip file to pin, instead of a commit.")
    ] = None,
    plant: Annotated[
        str | None,
        typer.Option(
            metavar="PATH", help="Plant bugs in this Python package of it, instead of writing a task."
        ),
    ] = None,
    json: JsonFlag = False,
) -> None:
    """Start a task pack on your own repository, for the codebase family."""
    from ogive.families.codebase.new_pack import start_from_archive, start_from_git

    if archive and (git or commit or solution):
        raise UsageError("A pack has one source. With --archive, leave out --git, --commit and --solution.")
    if plant and solution:
        raise UsageError("Planted bugs need no solution. Leave out --solution, or --plant.")
    if archive:
        source = start_from_archive(folder, archive, plant)
    else:
        source = start_from_git(folder, git or Path(), commit or "HEAD", solution, plant)
    if json:
        print_json({"pack": str(folder), "source": source})
        return
    if plant:
        print(printable(f"Started {folder}. Check the tests and the requirements in its pack.toml."))
        print(printable(f"Then run: ogive audit codebase:plant={folder}"))
        return
    reference = "" if solution else "reference.patch, "
    print(printable(f"Started {folder}. Write its instruction.md, {reference}checks and controls."))
    print(printable(f"Then run: ogive audit codebase:pack={folder}"))
