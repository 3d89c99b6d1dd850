"""What is particular to this machine's back end, and to choosing one."""

import asyncio
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from ogive.core.errors import Fault, UsageError
from ogive.core.transcripts import Ending
from ogive.families.terminal import Terminal, bash
from ogive.sandbox import SandboxSpec, Stop, check_machine, compile_c, describe, open_sandbox
from ogive.sandbox.bubblewrap import namespace_advice
from tests.sandbox.support import PATIENT, in_loop, own_children, said

WITHOUT = """import asyncio
from ogive.sandbox import SandboxSpec, check_machine, open_sandbox
async def main():
    print([check.status for check in await check_machine()])
    async with open_sandbox(None, SandboxSpec()) as box:
        await box.run("true")
asyncio.run(main())"""


@in_loop
async def test_the_machine_is_described_and_checked():
    described = await describe(None)
    assert described["sandbox"] == "bubblewrap" and len(described["image"]) == 16
    checks = {check.name: check.status for check in await check_machine()}
    assert checks == dict.fromkeys(["bubblewrap", "gcc", "strace", "Docker"], "ok")
    with pytest.raises(UsageError, match="Did you mean 'docker'"):
        await describe("doker")
    with pytest.raises(Fault, match="would not compile"):
        await compile_c(None, "not C")


def test_with_no_sandbox_ogive_refuses_and_says_what_to_install(tmp_path):
    done = subprocess.run(
        [sys.executable, "-c", WITHOUT],
        env={**os.environ, "PATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert done.stdout == "['failed', 'ok']\n"
    assert "UsageError: This family needs a sandbox" in done.stderr
    assert "apt-get install bubblewrap" in done.stderr and "--sandbox docker" in done.stderr


def test_advice_names_the_setting_in_the_way(tmp_path):
    assert "container" in namespace_advice(tmp_path)
    (tmp_path / "kernel").mkdir()
    (tmp_path / "kernel/apparmor_restrict_unprivileged_userns").write_text("1\n")
    assert "Ubuntu 24.04" in namespace_advice(tmp_path)


@in_loop
async def test_commands_run_where_they_cannot_be_traced(tmp_path):
    tmp_path.chmod(0o755)
    refusing = tmp_path / "strace"
    refusing.write_text("#!/bin/sh\necho 'ptrace: Operation not permitted' >&2; exit 1\n")
    refusing.chmod(0o755)
    async with open_sandbox(
        "bubblewrap", SandboxSpec(mounts={"/usr/libexec/strace": refusing}, trace=True)
    ) as box:
        result = await box.run("echo ran", PATIENT)
    assert (result.output, result.trace) == ("ran\n", None)


@in_loop
async def test_a_launcher_killed_from_outside_is_a_fault():
    before = own_children()
    async with open_sandbox("bubblewrap", SandboxSpec()) as box:
        await said(box, "true")
        (launcher,) = own_children() - before
        os.kill(launcher, signal.SIGKILL)
        with pytest.raises(Fault, match="The sandbox stopped"):
            await box.run("sleep 300", PATIENT)


@pytest.mark.parametrize("played", [False, True])
@in_loop
async def test_a_dead_supervisor_is_scored_once_the_player_has_run_anything(played):
    before = own_children()
    async with open_sandbox("bubblewrap", SandboxSpec(files={"a": ""})) as box:
        if played:
            await said(box, "true")
        (launcher,) = own_children() - before
        os.kill(int(Path(f"/proc/{launcher}/task/{launcher}/children").read_text()), signal.SIGKILL)
        while not box.lost:
            await asyncio.sleep(0.01)
        if not played:
            with pytest.raises(Fault):
                await box.run("true")
            return
        assert (await box.run("true")).stopped is (await box.execute(["true"])).stopped is Stop.LOST
        assert not (await box.collect(["a"])).files
        assert (await Terminal(box).act(bash("true"), None)).ending is Ending.FINISHED
