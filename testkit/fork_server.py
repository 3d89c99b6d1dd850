"""Starts Python by forking a process that has done the imports, which are most of a short command's time.

Each command is still a process of its own, from `main` to its exit status. A small client stands in for it:
it hands over the arguments and streams, passes signals on, and ends as the command did.
"""

import atexit
import gc
import marshal
import os
import pkgutil
import re
import runpy
import selectors
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from types import ModuleType

KILL_REQUEST = signal.SIGUSR1  # Asks a client for SIGKILL, which it could not pass on.
_LIBRARIES = ("aiohttp", "genai_prices", "rich.progress", "rich.table", "scipy.special")
# These need a large extra, or run only in a sandbox.
_NOT_PRELOADED = re.compile(r"\.(__main__|adapters|cluster|guest|inspect|packs|programs|pytest_check)\b")
_MAX_REQUEST = 2**20
# It imports only what is built in, so it starts in a few milliseconds.
_CLIENT = f"""\
import _signal, _socket, marshal, posix, sys
passed = {{2: 2, 15: 15, {KILL_REQUEST:d}: 9}}
_signal.pthread_sigmask(_signal.SIG_BLOCK, passed)
server = _socket.socket(_socket.AF_UNIX, _socket.SOCK_SEQPACKET)
server.connect(__file__.removesuffix("client.py") + "socket")
streams = b"".join(number.to_bytes(4, sys.byteorder) for number in range(3))
request = marshal.dumps([sys.argv[1:], posix.environ, posix.getcwd()])
server.sendmsg([request], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
command = int(server.recv(16))

def pass_on(number, frame):
    try:
        posix.kill(command, passed[number])
    except ProcessLookupError:
        pass

for number in passed:
    _signal.signal(number, pass_on)
_signal.pthread_sigmask(_signal.SIG_UNBLOCK, passed)
status = int(server.recv(16))
if status < 0:
    if -status in passed:
        _signal.signal(-status, _signal.SIG_DFL)
    posix.kill(posix.getpid(), -status)
posix._exit(status)
"""


def forked_python(folder):
    """The command that stands for `python`. It takes `-m MODULE` or `-c CODE`."""
    return [sys.executable, "-IS", f"{folder}/client.py"]


@contextmanager
def fork_server():
    """The server's folder. It holds a program called `ogive`, for a shell's PATH."""
    with (
        tempfile.TemporaryDirectory() as folder,
        socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as ours,
    ):
        program = Path(folder, "ogive")
        words = " ".join(f'"{word}"' for word in forked_python(folder))
        program.write_text(f'#!/bin/sh\nexec {words} -m ogive "$@"\n')
        program.chmod(0o700)
        Path(folder, "client.py").write_text(_CLIENT)
        ours.bind(f"{folder}/socket")
        ours.listen()
        command = [sys.executable, "-P", __file__]
        with subprocess.Popen(command, stdin=ours, start_new_session=True) as server:
            ours.close()  # So that a client fails, and does not wait, if the server has died.
            try:
                yield folder
            finally:
                os.killpg(server.pid, signal.SIGKILL)


def _preload(package):
    for found in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
        if not _NOT_PRELOADED.search(found.name):
            module = import_module(found.name)
            if found.ispkg:
                _preload(module)


def _serve():
    """Returns a request in each command's process, and never in the server."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Threads do not survive a fork.
    gc.disable()
    _preload(import_module("ogive"))
    for library in _LIBRARIES:
        import_module(library)
    gc.freeze()
    gc.enable()
    listener, selector = socket.socket(fileno=os.dup(0)), selectors.PollSelector()
    selector.register(listener, selectors.EVENT_READ)
    while True:
        for ready, _ in selector.select():
            if ready.fileobj is not listener:
                selector.unregister(ready.fd)
                os.close(ready.fd)
                _report_ending(*ready.data)
                continue
            client, _ = listener.accept()
            command = os.fork()
            if not command:
                for other in selector.get_map().values():
                    if other.data:
                        os.close(other.fd)
                        other.data[1].close()
                listener.close()
                return _take_request(client)
            selector.register(os.pidfd_open(command), selectors.EVENT_READ, (command, client))


def _report_ending(command, client):
    status = os.waitstatus_to_exitcode(os.waitpid(command, 0)[1])
    with client, suppress(ConnectionError):
        client.send(b"%d" % status)


def _take_request(client):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background job ignores it.
    with client:
        request, streams, _, _ = socket.recv_fds(client, _MAX_REQUEST, 3)
        client.send(b"%d" % os.getpid())
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    return marshal.loads(request)


def _run(arguments, env, cwd):
    sys.stdin = open(0, closefd=False)  # noqa: SIM115
    sys.stdout = open(1, "w", closefd=False)  # noqa: SIM115
    sys.stderr = open(2, "w", buffering=1, closefd=False)  # noqa: SIM115
    os.environ.clear()
    os.environb.update(env)
    os.chdir(cwd)
    sys.path.insert(0, cwd)
    flag, target, *rest = arguments
    sys.argv[:] = [flag, *rest]
    if flag == "-m":
        runpy.run_module(target, run_name="__main__", alter_sys=True)
    else:
        main = sys.modules["__main__"] = ModuleType("__main__")
        exec(compile(target, "<string>", "exec"), vars(main))


def _main():
    ending = []  # The command's exit status, unless it raised.

    @atexit.register  # First, so that it runs last.
    def skip_teardown():
        """Freeing every preloaded module would cost more than most commands do."""
        if ending:
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(ending[0])

    request = _serve()
    try:
        _run(*request)
    except SystemExit as stop:
        if isinstance(stop.code, str):
            raise
        ending.append(stop.code or 0)
    else:
        ending.append(0)


if __name__ == "__main__":
    _main()
