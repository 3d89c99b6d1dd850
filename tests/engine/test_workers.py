"""Cases are the same wherever they are generated, and no process outlives its run."""

import asyncio
import os
import signal
import sys
from contextlib import closing
from pathlib import Path

import pytest

from ogive.core.cases import Draw
from ogive.core.family import Host
from ogive.engine.case_processes import CaseProcesses
from ogive.engine.workers import Workers
from ogive.families.registry import BUILT_IN, family_class, is_self_contained, load_family


def case_processes():
    children = " ".join(path.read_text() for path in Path("/proc/self/task").glob("*/children")).split()
    return [int(pid) for pid in children if b"case_processes" in Path(f"/proc/{pid}/cmdline").read_bytes()]


def easy_draw(family, index=0):
    return Draw.of("test", family.name, family.seed_version, family.dial.snap(family.dial.low), index)


def test_another_process_gives_the_case_that_a_prepared_family_does():
    versions = [
        kind for name in BUILT_IN for kind in (*family_class(name).earlier_versions, family_class(name))
    ]
    families = [load_family(f"{kind.name}@{kind.version}") for kind in versions]
    families.append(load_family("digits:operation=add"))
    with closing(CaseProcesses()) as processes:
        for family in filter(is_self_contained, families):
            asyncio.run(family.prepare(Host()))
            case, _ = processes.generate(family, easy_draw(family))
            assert case == family.generate(easy_draw(family)), family.name
        assert len(case_processes()) == 1
    assert not case_processes()


def test_a_users_family_and_one_with_files_or_a_server_stay_in_this_process(tmp_path):
    class Mine(family_class("digits")):
        pass

    (tmp_path / "sat.csv").write_text("question,answer\n2+2?,4\n")
    others = [load_family(spec) for spec in ("codebase", "inventory", str(tmp_path / "sat.csv"))]
    assert not any(map(is_self_contained, [Mine(Mine.Options()), *others]))


def test_slow_cases_move_to_other_processes_and_survive_their_death():
    family = load_family("recall")

    async def generate_until_moved(workers):
        for index in range(500):
            await workers.generate(family, Draw.of("test", "recall", 1, 20_000, index))
            if case_processes():
                return
        pytest.fail("No process was started.")

    with closing(Workers()) as workers:
        asyncio.run(generate_until_moved(workers))
        os.kill(case_processes()[0], signal.SIGKILL)
        draw = Draw.of("test", "recall", 1, 20_000, 1000)
        assert asyncio.run(workers.generate(family, draw)) == family.generate(draw)
    assert not case_processes()


def test_a_process_works_whatever_is_on_the_path_or_is_printed_as_it_starts(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("print('Tracing is on.')")
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path, tmp_path / "not a string"])
    family = load_family("digits")
    with closing(CaseProcesses()) as processes:
        assert processes.generate(family, easy_draw(family))[0] == family.generate(easy_draw(family))


@pytest.mark.parametrize(("state", "starts"), [("open", 1), ("closed", 0), ("frozen", 0)])
def test_no_process_is_started_in_vain(state, starts, tmp_path, monkeypatch):
    broken, log = tmp_path / "python", tmp_path / "starts"
    broken.write_text(f"#!/bin/sh\necho started >> '{log}'\n")
    broken.chmod(0o755)
    log.touch()
    monkeypatch.setattr(sys, "executable", str(broken))
    monkeypatch.setattr(sys, "frozen", state == "frozen", raising=False)
    family = load_family("digits")
    with closing(CaseProcesses()) as processes:
        if state == "closed":
            processes.close()
        assert [processes.generate(family, easy_draw(family)) for _ in range(3)] == [None] * 3
    assert log.read_text().count("started") == starts


def test_quick_cases_start_no_process():
    family = load_family("digits")

    async def generate(workers):
        return [await workers.generate(family, easy_draw(family, index)) for index in range(2000)]

    with closing(Workers()) as workers:
        assert asyncio.run(generate(workers))[-1] == family.generate(easy_draw(family, 1999))
        assert not case_processes()
