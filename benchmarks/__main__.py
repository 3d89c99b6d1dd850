"""Runs every benchmark, or those named, and writes their sections of docs/figures.md."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Lock

from benchmarks.figures_page import PAGE, write_section
from benchmarks.topics import GROUPS, TOPICS

LOGS = PAGE.parents[1] / "runs" / "bench"
TIMEOUT = 3600  # Seconds for one topic, so that a hang does not stop the rest.
_writing = Lock()


def missing_data(name):
    folder = os.environ.get("OGIVE_DATA")
    return [file for file in TOPICS[name].data if not (folder and Path(folder, file).exists())]


def chosen(words):
    """Without OGIVE_DATA, a group leaves out those that need data. Otherwise missing data is an error."""
    if unknown := [word for word in words if word not in (*TOPICS, *GROUPS)]:
        sys.exit(f"Unknown benchmarks: {', '.join(unknown)}. Choose from: {', '.join([*GROUPS, *TOPICS])}.")
    grouped = [name for word in words or GROUPS for name in GROUPS.get(word, ())]
    left_out = [] if os.environ.get("OGIVE_DATA") else list(filter(missing_data, grouped))
    if left_out:
        print(f"Without OGIVE_DATA, these sections stay as they are: {', '.join(left_out)}.")
    names = [name for name in TOPICS if name in words or (name in grouped and name not in left_out)]
    if missing := sorted({file for name in names for file in missing_data(name)}):
        sys.exit(f"Set OGIVE_DATA to a folder with {', '.join(missing)}. CONTRIBUTING.md gives the sources.")
    return names


def printed_section(name):
    """Raises SubprocessError. Its output goes to files, which keep what a failed benchmark got as far as."""
    section = LOGS / f"{name}.md"
    with section.open("w") as output, (LOGS / f"{name}.log").open("w") as errors:
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": errors}
        subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], timeout=TIMEOUT, check=True, **streams)
    return section.read_text()


def measure(name):
    """Whether it worked. If not, its section stays as it was."""
    began = time.monotonic()
    print(f"{name}: started", flush=True)
    try:
        section = printed_section(name)
    except subprocess.SubprocessError as error:
        print(
            f"{name}: FAILED after {time.monotonic() - began:,.0f} s. {error} See {LOGS / name}.log",
            flush=True,
        )
        return False
    data = " OGIVE_DATA=FOLDER" if TOPICS[name].data else ""
    with _writing:
        write_section(name, section, f"make bench ARGS={name}{data}")
    print(f"{name}: done in {time.monotonic() - began:,.0f} s", flush=True)
    return True


def main():
    names, began = chosen(sys.argv[1:]), time.monotonic()
    LOGS.mkdir(parents=True, exist_ok=True)
    worked = {name: measure(name) for name in names if TOPICS[name].alone}
    others = sorted(set(names) - set(worked), key=lambda name: -TOPICS[name].minutes)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        worked.update(zip(others, pool.map(measure, others), strict=True))
    print(f"{sum(worked.values())} of {len(names)} done in {(time.monotonic() - began) / 60:.0f} minutes.")
    if failed := [name for name in names if not worked[name]]:
        sys.exit(f"These failed, and their sections are unchanged: {' '.join(failed)}")


if __name__ == "__main__":
    main()
