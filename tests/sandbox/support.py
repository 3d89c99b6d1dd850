import asyncio
import functools
import subprocess
import time
from pathlib import Path

PATIENT = 120  # Seconds for a command that should end by itself, on a busy machine.

# Prints the answer to each of its arguments.
CLIENT = """import socket, sys
connection = socket.socket(socket.AF_UNIX)
connection.connect("/run/referee.sock")
for line in sys.argv[1:]:
    connection.sendall(line.encode() + b"\\n")
    print(connection.makefile().readline(), end="")
"""


def in_loop(test):
    @functools.wraps(test)
    def run(*arguments, **fixtures):
        asyncio.run(test(*arguments, **fixtures))

    return run


async def said(sandbox, command):
    return (await sandbox.run(command, PATIENT)).output


def running(marker):
    """The host's processes whose name is `marker`."""
    listing = subprocess.run(["ps", "-eo", "pid=,args="], capture_output=True, text=True, check=True).stdout
    return [line for line in listing.splitlines() if line.split()[1:2] == [marker]]


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def own_children():
    return {
        int(pid)
        for listed in Path("/proc/self/task").glob("*/children")
        for pid in listed.read_text().split()
    }
