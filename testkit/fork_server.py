"""Starts `ogive` by forking a process that has done the imports, which are most of a short command's time.

Each command is still a process of its own, from `main` to its exit status. Signals do not reach it.
"""

import gc
import json
import os
import runpy
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

_PRELOADED = (
    *("ogive.cli.app", "ogive.cli.running", "ogive.analysis.comparison.compare", "ogive.players.model"),
    *(
        "ogive.families.sat",
        "ogive.families.digits",
        "ogive.families.constraints",
        "aiohttp",
        "scipy.special",
    ),
)
_MAX_REQUEST = 2**20
_CLIENT = """\
import json, os, socket, sys
with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as server:
    server.connect(os.path.join(os.path.dirname(__file__), "socket"))
    request = [sys.argv[1:], dict(os.environ), os.getcwd()]
    socket.send_fds(server, [json.dumps(request).encode()], [0, 1, 2])
    sys.exit(int(server.recv(16)))
"""


@contextmanager
def forking_program():
    """The path of a program called `ogive`, which hands its arguments and streams to a server."""
    with (
        tempfile.TemporaryDirectory() as folder,
        socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as ours,
    ):
        program = Path(folder, "ogive")
        program.write_text(f'#!/bin/sh\nexec "{sys.executable}" -IS "{folder}/client.py" "$@"\n')
        program.chmod(0o700)
        Path(folder, "client.py").write_text(_CLIENT)
        ours.bind(f"{folder}/socket")
        ours.listen()
        command = [sys.executable, "-P", __file__]
        with subprocess.Popen(command, stdin=ours, start_new_session=True) as server:
            ours.close()  # So that a client fails, and does not wait, if the server has died.
            try:
                yield program
            finally:
                os.killpg(server.pid, signal.SIGKILL)


def _serve():
    """Returns a request in each command's process, and never in the server."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Threads do not survive a fork.
    for module in _PRELOADED:
        import_module(module)
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    listener = socket.socket(fileno=os.dup(0))
    while True:
        client, _ = listener.accept()
        if not os.fork():
            listener.close()
            return _fork_command(client)
        client.close()


def _fork_command(client):
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    request, streams, _, _ = socket.recv_fds(client, _MAX_REQUEST, 3)
    command = os.fork()
    if command:
        client.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(command, 0)[1]))
        os._exit(0)
    client.close()
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    return json.loads(request)


def _run(arguments, env, cwd):
    sys.stdin = open(0, closefd=False)  # noqa: SIM115
    sys.stdout = open(1, "w", closefd=False)  # noqa: SIM115
    sys.stderr = open(2, "w", buffering=1, closefd=False)  # noqa: SIM115
    os.environ.clear()
    os.environ.update(env)
    os.chdir(cwd)
    sys.path.insert(0, cwd)
    sys.argv[1:] = arguments
    runpy.run_module("ogive", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    _run(*_serve())
