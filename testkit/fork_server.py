"""Starts `ogive` by forking a process that has done the imports, which are most of a short command's time.

Each command is still a process of its own, from `main` to its exit status.
"""

import gc
import json
import os
import runpy
import signal
import subprocess
import sys
import tempfile
import threading
from importlib import import_module
from pathlib import Path

_PRELOADED = ("ogive.cli.app", "ogive.cli.running", "ogive.analysis.comparison.compare", "openai")
_STREAMS = ("stdin", "stdout", "stderr")


class ForkServer:
    """It runs one command at a time: hold `lock` while calling `run`."""

    def __init__(self):
        self.lock = threading.Lock()
        self._process = None

    def run(self, arguments, stdin, env, cwd):
        if self._process is None:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            command = [sys.executable, "-P", __file__]
            self._process = subprocess.Popen(command, text=True, env=env, start_new_session=True, **pipes)
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "stdin").write_text(stdin)
            request = {
                "arguments": arguments,
                "env": env,
                "cwd": os.path.abspath(cwd or "."),
                "folder": folder,
            }
            try:
                print(json.dumps(request), file=self._process.stdin, flush=True)
                status = int(self._process.stdout.readline())
            except BaseException:  # Such as a test's time limit, with the command still running.
                self.close()
                raise
            outputs = [Path(folder, name).read_text() for name in _STREAMS[1:]]
        return subprocess.CompletedProcess(arguments, status, *outputs)

    def close(self):
        if self._process:
            with self._process:
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process = None


def _serve():
    """Returns a request in each child, and never returns in the server."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Threads do not survive a fork.
    for module in _PRELOADED:
        import_module(module)
    gc.freeze()
    for line in sys.stdin:
        child = os.fork()
        if not child:
            return json.loads(line)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
    sys.exit()


def _become(request):
    for number, name in enumerate(_STREAMS):
        os.dup2(os.open(Path(request["folder"], name), os.O_RDWR | os.O_CREAT | os.O_APPEND), number)
    sys.stdin = open(0, closefd=False)  # noqa: SIM115
    os.environ.clear()
    os.environ.update(request["env"])
    os.chdir(request["cwd"])
    sys.path.insert(0, request["cwd"])
    sys.argv[1:] = request["arguments"]
    runpy.run_module("ogive", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    _become(_serve())
