"""Runs `ogive` commands, one after another, in a Python that lacks what Windows lacks.

python -X warn_default_encoding -m testkit.without_posix '[["families"], ["doctor"]]'

It prints each command's exit status and output as JSON. It stands in for Windows only as far as names go:
paths, file locks and consoles stay this system's.
"""

import asyncio
import io
import json
import os
import signal
import socket
import subprocess
import sys
import warnings
from contextlib import redirect_stderr, redirect_stdout

MODULES = "resource fcntl pwd grp termios pty tty readline syslog"
NAMES = {
    os: """geteuid getuid getgid getegid killpg fork setsid getpgid fchmod chown mkfifo uname sysconf
        sched_getaffinity getloadavg register_at_fork O_NOFOLLOW O_DIRECTORY O_CLOEXEC""",
    signal: "SIGKILL SIGHUP SIGALRM SIGCHLD SIGPIPE SIGUSR1 SIGWINCH alarm setitimer pthread_kill",
    asyncio: "open_unix_connection start_unix_server",
    socket: "AF_UNIX",
}


def hide_posix():
    # These choose by the platform's name, and have code of their own for Windows.
    import concurrent.futures.thread  # noqa: F401
    import getpass  # noqa: F401

    import filelock  # noqa: F401
    import numpy  # noqa: F401

    sys.modules.update(dict.fromkeys(MODULES.split()))
    pair, family = socket.socketpair, socket.AF_UNIX
    socket.socketpair = lambda: pair(family)  # Windows has one too, and every event loop needs it.
    subprocess.Popen.kill = subprocess.Popen.terminate  # As on Windows, where it needs no SIGKILL.
    for module, names in NAMES.items():
        for name in names.split():
            vars(module).pop(name, None)
    for name in ("add_signal_handler", "create_unix_connection", "create_unix_server"):
        delattr(asyncio.SelectorEventLoop, name)


def outcome(arguments):
    from ogive.cli import main

    # A console's streams in the locale's encoding, which here has no accents.
    out, errors = (io.TextIOWrapper(io.BytesIO(), "ascii", write_through=True) for _ in range(2))
    sys.argv = ["ogive", *arguments]
    with redirect_stdout(out), redirect_stderr(errors):
        try:
            main()
        except SystemExit as ending:
            status = int(ending.code or 0)
    return {
        "status": status,
        "out": out.buffer.getvalue().decode(),
        "errors": errors.buffer.getvalue().decode(),
    }


if __name__ == "__main__":
    hide_posix()
    warnings.filterwarnings("error", category=EncodingWarning, module="ogive")
    print(json.dumps([outcome(arguments) for arguments in json.loads(sys.argv[1])]))
