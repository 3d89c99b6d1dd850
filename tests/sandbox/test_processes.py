import asyncio
from random import Random

import pytest

from ogive.core.errors import Fault, UsageError
from ogive.sandbox import MB, File, Quota, SandboxSpec, Stop, open_sandbox
from tests.sandbox.support import PATIENT, in_loop, said


@in_loop
async def test_one_off_processes(backend):
    data = Random(1).randbytes(3 * MB)
    async with open_sandbox(backend, SandboxSpec(environment={"A": "1"})) as box:
        assert (await box.execute(["cat"], data, timeout=PATIENT)).stdout == data
        assert (await box.execute(["true"], data, timeout=PATIENT)).status == 0
        script = "echo $A $B $PWD; echo bad >&2; setsid sleep 1000 & exit 4"
        done = await box.execute(["sh", "-c", script], cwd="/tmp", environment={"B": "2"}, timeout=PATIENT)
        assert (done.stdout, done.stderr, done.status, done.stopped) == (b"1 2 /tmp\n", b"bad\n", 4, None)
        assert (await box.execute(["nothing"])).status == 127
        hung = await box.execute(["sleep", "1000"], data, timeout=0.1)
        assert (hung.status, hung.stopped) == (None, Stop.TIME)
        loud = await box.execute(["yes"], max_bytes=6, timeout=PATIENT)
        assert (loud.stdout, loud.stopped) == (b"y\ny\ny\n", Stop.OUTPUT)
        assert await said(box, "pgrep 'sleep|yes'") == ""


@in_loop
async def test_a_long_running_process_lives_beside_the_shell(backend):
    async with open_sandbox(backend, SandboxSpec(files={"note": "n"}, trace=True)) as box:
        process = await box.start(["sh", "-c", "while read name; do cat $name; done; printf end"], piped=True)
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(process.read(), 0.05)
        assert (await box.run("sleep 1000", 0.1)).stopped is Stop.TIME
        await process.write(b"note\n")
        assert await process.read() == b"n"
        cat = (await process.trace()).activities[-1]
        assert (cat.arguments, cat.parent[0], cat.reads) == (("cat", "note"), "sh", ("/task/note",))
        await process.close_input()
        assert (await process.wait(PATIENT)).status == 0
        assert [await process.read(), await process.read()] == [b"end", b""]
        other = await box.start(["sleep", "1000"])
        await other.kill()
        assert (await other.wait(PATIENT)).status == 137


@in_loop
async def test_files_come_out_within_bounds(backend):
    files = {"a": File(b"12", 0o700), "d/b": "345", "d/c": b"\xff", "d/x.pyc": "", "e": "6789"}
    async with open_sandbox(backend, SandboxSpec(files=files)) as box:
        await box.write({"e": "new!"})
        await said(box, r"touch $'bad\xff' locked; chmod 0 locked")
        got = await box.collect([".", "a", "none"], ignore=["*.pyc"])
        assert got.files == {"a": files["a"], "d/b": File(b"345"), "d/c": File(b"\xff"), "e": File(b"new!")}
        assert got.skipped == {r"bad\udcff": "unprintable name", "locked": "unreadable", "none": "missing"}
        got = await box.collect(["a", "e", "d"], max_bytes=5, max_files=2, ignore=["*.pyc"])
        assert list(got.files) == ["a", "d/b"]
        assert got.skipped == {"e": "too large", "d/c": "too many files"}
        with pytest.raises(OSError, match="Read-only"):
            await box.write({"/usr/new": ""})


@in_loop
async def test_a_refit_adds_a_read_only_mount_and_keeps_the_rest(backend, tmp_path):
    tools = tmp_path / "it's, a tool"
    tools.mkdir()
    (tools / "hello").write_text("#!/bin/sh\ncat /task/b\n")
    (tools / "hello").chmod(0o777)
    tools.chmod(0o777)
    spec = SandboxSpec(files={"a": "hi"}, setup="cp a b", path=("/opt/tools",), quota=Quota(disk=500 * MB))
    async with open_sandbox(backend, spec) as box:
        await box.reopen_with(mounts={"/opt/tools": tools}, quota=Quota(processes=300))
        assert box.spec.quota == Quota(disk=500 * MB, processes=300)
        assert await said(box, "hello") == "hi"
        assert (await said(box, "touch /opt/tools/new /opt/tools/hello")).count("Read-only") == 2
        with pytest.raises(RuntimeError):
            await box.reopen_with()
    tools.chmod(0o700)
    for source, message in [(tools, "chmod"), (tmp_path / "none", "does not exist")]:
        with pytest.raises(UsageError, match=message):
            async with open_sandbox(backend, SandboxSpec(mounts={"/opt/tools": source})):
                pass


@in_loop
async def test_our_own_failed_setup_is_a_fault(backend):
    with pytest.raises(Fault, match="exit status 1: oops"):
        async with open_sandbox(backend, SandboxSpec(setup="echo oops >&2; false; true")):
            pass
