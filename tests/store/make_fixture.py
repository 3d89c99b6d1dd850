"""Stores a small study of every family in this format, once: python -m tests.store.make_fixture"""

import json
import lzma
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path

import ogive
from ogive.core.moves import ToolCall
from ogive.families.registry import BUILT_IN, load_family
from ogive.store.folder import STORE_FILE, amending
from ogive.store.schema import FORMAT_VERSION
from testkit.cli import ogive as command
from testkit.packs import TINY, scratch_pack_cache
from testkit.server import FAILURES, Answer, Server
from testkit.simulated import measure, solving
from tests.store.resumable import FIXTURES


def scripted(asked):
    if asked.tools:
        return Answer(calls=(ToolCall("", "GiveUp" if asked.turn else "Check", "{}"),), reasoning="Hmm.")
    unusual = {0: FAILURES["cut"], 1: Answer(finish="length"), 2: Answer("No.", finish="refusal")}
    return unusual.get(asked.number) or solving(asked)


def fill(study):
    shutil.copytree(TINY, "tiny")  # By a relative path, so that the study names no folder of this machine.
    command("audit", "codebase:pack=./tiny")
    for name in BUILT_IN:
        spec = "codebase:pack=./tiny" if name == "codebase" else name
        levels = [load_family(spec).dial.low]
        ogive.run(
            "baseline/medium", spec, out=study, seed="test", levels=levels, trials=1 if "clone" in name else 2
        )
    with Server(scripted) as server:
        for family, trials in (("sat", 4), ("constraints", 1)):
            measure(server, study, family, trials=trials, price=(3, 15), budget=5, retries=0, concurrency=1)
    with amending(study) as store:
        store.add_label(1, "An example of a label.")


if __name__ == "__main__":
    FIXTURES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch), scratch_pack_cache():
        fill(Path("study"))
        with (FIXTURES / f"format-{FORMAT_VERSION}.sqlite.xz").open("xb") as file:
            file.write(lzma.compress(Path("study", STORE_FILE).read_bytes()))
        lines = (f"{json.dumps(trial)}\n" for trial in ogive.load("study").trials)
        (FIXTURES / f"format-{FORMAT_VERSION}.jsonl").write_text("".join(lines))
