"""The `ogive` program: its commands, and how each way of stopping is reported."""

import errno
import sys
from importlib import import_module
from typing import Annotated

import typer

from ogive.cli.interpreter import tune_interpreter
from ogive.cli.output import Status, tell
from ogive.cli.repeated_flags import refuse_repeated_flags
from ogive.core.errors import Fault, Stopped, UsageError
from ogive.core.terminal_log import terminal_log
from ogive.core.text import clip

# Each names a module here and the function in it. Heavy imports stay inside those functions,
# so that `--help` is instant.
COMMANDS = (
    "demo",
    "run",
    "next",
    "reply",
    "serve",
    "report",
    "view",
    "export",
    "show",
    "regrade",
    "invalidate",
    "families",
    "sample",
    "import_",
    "play",
    "audit",
    "doctor",
    "agents",
    "compare",
    "check",
    "choose",
    "power",
    "calibrate",
    "subset",
    "estimate",
    "fit",
    "sdt",
    "inventory",
    "pack",
)


def build_app() -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback()(_ogive)
    for name in COMMANDS:
        command = getattr(import_module(f"ogive.cli.{name}"), name)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name.removesuffix("_"))(command)
    refuse_repeated_flags(app)
    return app


def main() -> None:
    tune_interpreter()
    for stream in (sys.stdout, sys.stderr):
        # What goes to a file or a pipe is UTF-8 in any locale.
        encoding = stream.encoding if stream.isatty() else "utf-8"
        stream.reconfigure(encoding=encoding, errors="backslashreplace")  # type: ignore[union-attr]
    try:
        with terminal_log():
            build_app()(prog_name="ogive")
    except UsageError as error:
        tell(f"Error: {error}")
        sys.exit(Status.BAD_INPUT)
    except (Fault, Stopped) as reason:
        tell(f"Stopped: {reason}")
        sys.exit(Status.STOPPED)
    except OSError as error:
        tell(f"Error: {explained(error)}")
        sys.exit(Status.BAD_INPUT)


def explained(error: OSError) -> str:
    cause = f"{error.strerror or error}."
    if error.filename:
        cause = f"{error.strerror or error}: {clip(str(error.filename), 300)}."
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return f"{cause} Free some disk space."
    if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
        return f"{cause} Change its permissions, or name another path."
    return f"{cause} Check the path, or name another." if error.filename else cause


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"ogive {version('ogive')}")
        raise typer.Exit


def _ogive(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Measure where a language model or an agent breaks, how sure that is, and what it cost."""
