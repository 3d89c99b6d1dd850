"""The real `ogive run` and its peers, each as a process of its own, against one scripted server."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from inspect_ai.log import read_eval_log

from testkit.programs import installed
from testkit.server import PLAYERS, Server
from testkit.simulated import clauses_of

IN_FLIGHT = 32
OGIVE = Path(sys.executable).with_name("ogive")
_HERE = Path(__file__).parent
_OFFLINE = dict.fromkeys(("HF_HUB_OFFLINE", "HF_DATASETS_OFFLINE", "HF_HUB_DISABLE_TELEMETRY"), "1")
_LM_EVAL_TASK = """
task: switches
dataset_path: json
dataset_kwargs: {data_files: {test: samples.jsonl}}
test_split: test
output_type: generate_until
doc_to_text: "{{input}}"
doc_to_target: "{{target}}"
generation_kwargs: {until: []}
process_results: !function sat_scoring.process_results
metric_list: [{metric: acc, aggregation: mean, higher_is_better: true}]
"""


class Use(NamedTuple):
    cpu: float  # Seconds.
    megabytes: float  # At the peak.
    seconds: float  # By the clock.


class Played(NamedTuple):
    use: Use
    prompts: list[str]
    passes: int


def ogive_run(
    server: Server, trials: int, *options: object, in_flight: int = IN_FLIGHT, ticks: Path | None = None
) -> Played:
    """From a new folder to its card. Every request must have given a scored trial."""
    server.requests.clear()
    with tempfile.TemporaryDirectory() as folder:
        command = ["run", PLAYERS["chat"], "--base-url", server.url, "--out", "study", "--seed", "bench"]
        command += ["-f", "sat", "--trials", trials, "--concurrency", in_flight]
        use = _metered(folder, *ticking(OGIVE, ticks), *command, *options)
        assert Path(folder, "study", "card.html").exists()
        export = subprocess.check_output([OGIVE, "export", "study"], cwd=folder)
    outcomes = [json.loads(line)["outcome"] for line in export.splitlines()]
    assert len(outcomes) == len(server.requests) == trials, "A call failed, or was sent twice."
    return Played(use, [asked.prompt for asked in server.requests], outcomes.count("pass"))


def inspect_program() -> Path:
    """Apart from ogive's environment, where it would spend seconds importing an SDK that it does not use."""
    return installed("inspect", "inspect-ai", "openai")


def lm_eval_program() -> Path:
    return installed("lm_eval", "lm-eval[api]")


def inspect_eval(
    server: Server, beside: Played, *options: str, in_flight: int = IN_FLIGHT, ticks: Path | None = None
) -> Use:
    """The prompts of an ogive run again. Inspect must find as many passes."""
    with _samples(server, beside) as folder:
        shutil.copy(_HERE / "inspect_task.py", folder / "task.py")
        command = ["eval", "task.py", "-T", f"samples={folder / 'samples.jsonl'}", "--display", "none"]
        command += ["--model", "openai-api/local/scripted", "--model-base-url", server.url]
        command += ["--max-connections", in_flight]
        use = _metered(folder, *ticking(inspect_program(), ticks), *command, *options)
        results = read_eval_log(next((folder / "logs").glob("*.eval")), header_only=True).results
    assert round(results.scores[0].metrics["accuracy"].value * len(beside.prompts)) == beside.passes
    return use


def lm_eval(server: Server, beside: Played) -> Use:
    """Likewise. It keeps its samples' replies, as the others do."""
    with _samples(server, beside) as folder:
        (folder / "switches.yaml").write_text(_LM_EVAL_TASK)
        model = f"model=scripted,base_url={server.url}/chat/completions,tokenizer_backend=None"
        command = ["--model", "local-chat-completions", "--model_args", f"{model},num_concurrent={IN_FLIGHT}"]
        command += ["--tasks", folder / "switches.yaml", "--apply_chat_template"]
        use = _metered(folder, lm_eval_program(), *command, "--log_samples", "--output_path", "logs")
        results = json.loads(next(folder.glob("logs/*/results_*.json")).read_text())["results"]
    assert round(results["switches"]["acc,none"] * len(beside.prompts)) == beside.passes
    return use


def bare_client(server: Server, beside: Played) -> Use:
    with _samples(server, beside) as folder:
        return _metered(
            folder, sys.executable, _HERE / "bare_client.py", server.url, "samples.jsonl", IN_FLIGHT
        )


def ticking(program: Path, ticks: Path | None) -> list[object]:
    """The start of a command that writes its event loop's stalls to `ticks`, if that is given."""
    if ticks is None:
        return [program]
    return [program.with_name("python"), "-P", _HERE / "ticking.py", ticks, program]


@contextmanager
def _samples(server: Server, beside: Played) -> Iterator[Path]:
    """A folder with the prompts in samples.jsonl, and their scorer. Each must be sent once."""
    server.requests.clear()
    with tempfile.TemporaryDirectory() as folder:
        records = ({"input": prompt, "target": json.dumps(clauses_of(prompt))} for prompt in beside.prompts)
        Path(folder, "samples.jsonl").write_text("".join(f"{json.dumps(record)}\n" for record in records))
        shutil.copy(_HERE / "sat_scoring.py", folder)
        yield Path(folder)
    assert sorted(asked.prompt for asked in server.requests) == sorted(beside.prompts)


def _metered(folder: str | Path, *command: object) -> Use:
    # No setting of the caller's reaches any side, and all may cache their bytecode.
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "LOCAL_API_KEY": "unused", **_OFFLINE}
    environment["PYTHONPATH"] = str(_HERE.parent / "src")  # The peers' scorers use ogive's reader.
    metered = [sys.executable, "-I", "-S", _HERE / "metered.py", *map(str, command)]
    done = subprocess.run(metered, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    cpu, kilobytes, seconds = map(float, done.stdout.split())
    return Use(cpu, kilobytes / 1024, seconds)
