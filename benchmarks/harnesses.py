"""The real `ogive run` and `inspect eval`, each as a process of its own, against one scripted server."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from inspect_ai.log import read_eval_log

from testkit.programs import installed
from testkit.server import PLAYERS, Server
from testkit.simulated import clauses_of

IN_FLIGHT = 32
_HERE = Path(__file__).parent
_OGIVE = Path(sys.executable).with_name("ogive")


class Use(NamedTuple):
    cpu: float  # Seconds.
    megabytes: float  # At the peak.
    seconds: float  # By the clock.


class Played(NamedTuple):
    use: Use
    prompts: list[str]
    passes: int


def ogive_run(server: Server, trials: int, *options: object, in_flight: int = IN_FLIGHT) -> Played:
    """From a new folder to its card. Every request must have given a scored trial."""
    server.requests.clear()
    with tempfile.TemporaryDirectory() as folder:
        command = ["run", PLAYERS["chat"], "--base-url", server.url, "--out", "study", "--seed", "bench"]
        command += ["-f", "sat"]
        use = _metered(folder, _OGIVE, *command, "--trials", trials, "--concurrency", in_flight, *options)
        assert Path(folder, "study", "card.html").exists()
        export = subprocess.check_output([_OGIVE, "export", "study"], cwd=folder)
    outcomes = [json.loads(line)["outcome"] for line in export.splitlines()]
    assert len(outcomes) == len(server.requests) == trials, "A call failed, or was sent twice."
    return Played(use, [asked.prompt for asked in server.requests], outcomes.count("pass"))


def inspect_program() -> Path:
    """Apart from ogive's environment, where it would spend seconds importing an SDK that it does not use."""
    return installed("inspect", "inspect-ai", "openai")


def inspect_eval(server: Server, beside: Played, *options: str) -> Use:
    """The prompts of an ogive run again. Inspect must find as many passes."""
    with tempfile.TemporaryDirectory() as folder:
        samples = Path(folder, "samples.jsonl")
        records = ({"input": prompt, "target": json.dumps(clauses_of(prompt))} for prompt in beside.prompts)
        samples.write_text("".join(f"{json.dumps(record)}\n" for record in records))
        Path(folder, "task.py").write_text((_HERE / "inspect_task.py").read_text())
        command = ["eval", "task.py", "-T", f"samples={samples}", "--model", "openai-api/local/scripted"]
        settings = ["--model-base-url", server.url, "--max-connections", IN_FLIGHT, "--display", "none"]
        use = _metered(folder, inspect_program(), *command, *settings, *options)
        results = read_eval_log(next(Path(folder, "logs").glob("*.eval")), header_only=True).results
    assert results.completed_samples == len(beside.prompts)
    assert round(results.scores[0].metrics["accuracy"].value * len(beside.prompts)) == beside.passes
    return use


def _metered(folder: str, program: Path, *arguments: object) -> Use:
    # No setting of the caller's reaches either side, and both may cache their bytecode.
    environment = {"PATH": os.environ["PATH"], "HOME": folder, "LOCAL_API_KEY": "unused"}
    environment["PYTHONPATH"] = str(_HERE.parent / "src")  # Inspect's scorer uses ogive's reader.
    command = [sys.executable, "-I", "-S", _HERE / "metered.py", program, *map(str, arguments)]
    began = time.monotonic()
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    cpu, kilobytes = map(float, done.stdout.split())
    return Use(cpu, kilobytes / 1024, time.monotonic() - began)
