"""What `ogive view` costs a run, and its own share of a core, on a large study."""

import os
import shutil
import subprocess
import threading
import time
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.card import write
from testkit.cli import OGIVE, environment
from testkit.live import ask, settled, staged_run, state, viewer
from testkit.server import Answer, Server

STORED, PLAYED, ROUNDS = 10_000, 400, 3
REPLY_SECONDS, WATCHED_SECONDS = 0.25, 120


@contextmanager
def reader(folder):
    """The server, and a reader who asks as the page does. Gives it and the versions that were read."""
    versions, stop = [], threading.Event()

    def follow():
        while not stop.wait(1):
            version = state(server.url)["version"]
            if version not in versions:
                ask(f"{server.url}page")
                versions.append(version)

    with viewer(folder) as server:
        settled(server.url)
        thread = threading.Thread(target=follow)
        thread.start()
        try:
            yield server, versions
        finally:
            stop.set()
            thread.join()


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def run(folder):
    """The seconds from its first request to its last, its CPU seconds, and its log's largest size in MB."""
    moments, largest = [], 0

    def script(asked):
        moments.append(time.monotonic())
        return Answer("ANSWER: 1", delay=REPLY_SECONDS)

    with Server(script) as server:
        flags = [
            "-f",
            "digits",
            "--levels",
            "3",
            "--trials",
            PLAYED,
            "--base-url",
            server.url,
            "--out",
            folder,
        ]
        command = [*OGIVE, "run", "compatible/m", *map(str, flags)]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen(command, env=environment(), **quiet)
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            with suppress(FileNotFoundError):
                largest = max(largest, (folder / "study.sqlite-wal").stat().st_size)
            time.sleep(0.1)
    _, process.returncode, usage = ended
    assert process.returncode == 0 and len(moments) == PLAYED
    return moments[-1] - moments[0], usage.ru_utime + usage.ru_stime, largest / 1e6


def share_of_a_core(folder):
    """While a trial lands every second, and then while none does. Also how many pages were built."""
    with staged_run(folder) as staged, reader(folder) as (server, versions):
        began, before = time.monotonic(), cpu_seconds(server.pid)
        while time.monotonic() < began + WATCHED_SECONDS:
            staged.play(1)
            time.sleep(1)
        busy, pages = (cpu_seconds(server.pid) - before) / (time.monotonic() - began), len(versions) - 1
        settled(server.url)
        began, before = time.monotonic(), cpu_seconds(server.pid)
        time.sleep(20)
        return busy, pages, (cpu_seconds(server.pid) - before) / (time.monotonic() - began)


def main():
    results = {False: [], True: []}
    with TemporaryDirectory() as name:
        base, folder = Path(name, "base"), Path(name, "study")
        write(base, STORED, 500)
        for watched in [False, True] * ROUNDS:
            shutil.copytree(base, folder)
            with reader(folder) if watched else nullcontext():
                results[watched].append(run(folder))
            shutil.rmtree(folder)
        busy, pages, idle = share_of_a_core(base)
    print("## The live card\n")
    print(
        f"A run adds {PLAYED} trials to a study of {STORED:,}, eight at a time, from a server that takes "
        f"{REPLY_SECONDS} s to reply.\nMedians and ranges of {ROUNDS} runs each, taken in turn. "
        f"The machine's load average was {os.getloadavg()[2]:.0f}.\n"
    )
    print("| | First request to last, s | The run's CPU, s | Largest WAL, MB |\n|---|---:|---:|---:|")
    for watched, label in ((False, "Alone"), (True, "With `ogive view` and a reader")):
        cells = [
            f"{median(each):.1f} ({min(each):.1f} to {max(each):.1f})"
            for each in zip(*results[watched], strict=True)
        ]
        print(f"| {label} | {' | '.join(cells)} |")
    print(
        f"\nWith a trial landing every second for {WATCHED_SECONDS} s, the server built {pages} pages on "
        f"{busy:.1%} of a core. With none landing, it used {idle:.1%}."
    )


if __name__ == "__main__":
    main()
