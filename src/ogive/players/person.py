"""A person at a terminal, who is shown what a model would be shown."""

import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress

from ogive.core.cases import Brief
from ogive.core.moves import Move
from ogive.core.player import View

_CUT_OFF = re.compile(rb"unexpected (EOF|end of file)")


class Person:
    """Reads one move a turn from standard input. The end of input is a move with nothing in it."""

    def __init__(
        self, brief: Brief, read: Callable[[Brief, str], Move], show: Callable[[str], None], multi_turn: bool
    ) -> None:
        self._brief = brief
        self._read = read
        self._show = show
        self._multi_turn = multi_turn
        self._bash = shutil.which("bash") if [tool.name for tool in brief.tools] == ["bash"] else None
        with suppress(ImportError):
            import readline  # noqa: F401  Gives `input` its editing keys and history.

    async def __call__(self, view: View) -> Move:
        if view.turns:
            self._show(view.turns[-1].observation.as_text().removesuffix("\n"))
        if not self._multi_turn and not sys.stdin.isatty():
            return self._read(self._brief, sys.stdin.read())
        left = "" if view.seconds_left is None else f"{view.seconds_left / 60:.0f} min "
        text = _read_input(f"{left}> ", self._bash)
        return self._read(self._brief, text) if text else Move()


def _read_input(prompt: str, bash: str | None) -> str:
    # asyncio's own handler would wait for the line to end before it let Ctrl-C act.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    lines: list[str] = []
    try:
        while not lines or _unfinished(lines, bash):
            shown = "... " if lines else prompt
            line = input(shown if sys.stdin.isatty() else "")
            if lines or line.strip():
                lines.append(line)
    except EOFError:
        pass
    finally:
        signal.signal(signal.SIGINT, handler)
    return "\n".join(lines)


def _unfinished(lines: list[str], bash: str | None) -> bool:
    """Whether the text ends in a backslash, or inside a shell command's quotation, loop or here-document."""
    if lines[-1].endswith("\\"):
        return True
    if not bash:
        return False
    # With -n, bash runs nothing. An open here-document is no error, but it swallows a stray ";;".
    command = "\n".join(lines)
    if _CUT_OFF.search(_check_syntax(bash, command).stderr):
        return True
    return _check_syntax(bash, f"{command}\n;;").returncode == 0


def _check_syntax(bash: str, text: str) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run([bash, "-n"], input=text.encode(errors="replace"), capture_output=True, env={})
