"""Measure two small real models, one at a time: python -m scripts.small_models FOLDER SERVE

SERVE is a command that serves SmolLM2-{size}-Instruct on loopback at {port}, with a context of 4,096.
"""

import shlex
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

RECALL = "recall:high=200"  # What a context of 4,096 holds.
# The smaller model's threshold is near the end of the dial, and its trials are quick.
TRIALS = {"135M": {"digits": 40, RECALL: 300}, "360M": {"digits": 60, RECALL: 80}}
PORT = 8135  # The address is part of a row's condition, so it stays the same for a resume.
SETTINGS = (
    *("--seed", "small-models", "--temperature", "0", "--max-tokens", "300"),
    *("--concurrency", "1", "--price", "0,0"),
)


def measure(folder: Path, serve: str) -> None:
    for size, families in TRIALS.items():
        with server(shlex.split(serve.format(size=size, port=PORT))) as address:
            player = [f"compatible/SmolLM2-{size}", "--base-url", f"{address}/v1"]
            command = [sys.executable, "-m", "ogive", "run", *player, *SETTINGS, "--out", str(folder)]
            for family, trials in families.items():
                subprocess.run([*command, "-f", family, "--trials", str(trials)], check=True)


@contextmanager
def server(command: list[str]) -> Iterator[str]:
    address = f"http://127.0.0.1:{PORT}"
    if is_ready(address):
        sys.exit(f"Another server is at {address}, and would be measured under the wrong name. Stop it.")
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            while not is_ready(address):
                if process.poll() is not None:
                    sys.exit(f"The server ended before it was ready. Try it alone: {shlex.join(command)}")
                time.sleep(1)
            yield address
        finally:
            process.terminate()


def is_ready(address: str) -> bool:
    try:
        with urllib.request.urlopen(f"{address}/v1/models", timeout=5):
            return True
    except OSError:
        return False


if __name__ == "__main__":
    if len(sys.argv) != 3 or not sys.argv[2]:
        sys.exit(__doc__)
    measure(Path(sys.argv[1]), sys.argv[2])
