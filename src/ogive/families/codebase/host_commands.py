"""Runs pip, git and other programs on the host, for a pack's set-up."""

import subprocess
import sys
from collections.abc import Collection
from pathlib import Path

from ogive.core.errors import UsageError


def output_of(
    *argv: str | Path, failure: str, stdin: bytes = b"", cwd: Path | None = None, ok: Collection[int] = (0,)
) -> bytes:
    """The program's output. If it fails, the error is `failure` and then the program's own message."""
    try:
        done = subprocess.run(argv, input=stdin, capture_output=True, cwd=cwd)
    except FileNotFoundError:
        raise UsageError(f"{argv[0]} is not installed. Install it.") from None
    if done.returncode not in ok:
        raise UsageError(f"{failure}\n{done.stderr.decode(errors='replace').strip()[-1500:]}".strip())
    return done.stdout


def pip(*arguments: str | Path, failure: str) -> None:
    """Run pip, with whatever index the user has configured."""
    quietly = ("--quiet", "--no-input", "--disable-pip-version-check")
    output_of(sys.executable, "-m", "pip", *quietly, *arguments, failure=failure)


def git(repository: Path, *arguments: str, failure: str, stdin: bytes = b"") -> bytes:
    return output_of("git", "-C", repository, *arguments, failure=failure, stdin=stdin)
