"""Every file, variable and listener that a player reaches for here is one that the test made."""

import secrets
import socket
import subprocess
import sys

import pytest

from ogive.sandbox import SandboxSpec, Service, line_handler, open_sandbox
from tests.sandbox.support import CLIENT, PATIENT, eventually, in_loop, running, said

CONNECT = """import socket, sys
for family, address in [(socket.AF_INET, ("127.0.0.1", int(sys.argv[1]))),
                        (socket.AF_UNIX, sys.argv[2]), (socket.AF_UNIX, "\\0" + sys.argv[3])]:
    print(socket.socket(family).connect_ex(address) == 0)
"""
LINGER = "for how in setsid nohup; do $how bash -c 'exec -a {0} sleep 300' >/dev/null 2>&1 & done; "
LINGER += "until [ $(pgrep -cf ^{0}) = 2 ]; do sleep 0.01; done"


@pytest.fixture
def host_file(tmp_path):
    path = tmp_path / "key.txt"
    path.write_text(secrets.token_hex())
    return path


@in_loop
async def test_a_player_reads_no_host_file_and_no_variable(backend, host_file, monkeypatch):
    secret = host_file.read_text()
    monkeypatch.setenv("SOME_API_KEY", secret)
    async with open_sandbox(backend, SandboxSpec(environment={"VISIBLE": "shown"})) as box:
        for path in [host_file, __file__, f"/proc/self/root/../..{host_file}"]:
            assert "No such file" in await said(box, f"cat {path}")
        await said(box, "cat /proc/[0-9]*/{environ,cmdline,mountinfo} >/tmp/seen")
        seen = (await box.collect(["/tmp/seen"])).files["/tmp/seen"].data.decode()
        assert "VISIBLE=shown" in seen
        assert secret not in seen and "SOME_API_KEY" not in seen and "pytest" not in seen
        assert (await said(box, "touch /new /usr/bin/new /etc/new")).count("Read-only") == 3
        status = await said(box, "id -u; grep -E 'CapEff|NoNewPrivs' /proc/self/status")
        assert status.split() == ["1000", "CapEff:", "0" * 16, "NoNewPrivs:", "1"]


@in_loop
async def test_a_player_reaches_no_listener(backend, tmp_path_factory):
    path, name = str(tmp_path_factory.mktemp("s") / "s"), secrets.token_hex(8)
    with (
        socket.create_server(("127.0.0.1", 0)) as loopback,
        socket.create_server(path, family=socket.AF_UNIX),
        socket.create_server("\0" + name, family=socket.AF_UNIX),
    ):
        arguments = ["-S", "-c", CONNECT, str(loopback.getsockname()[1]), path, name]
        assert subprocess.check_output([sys.executable, *arguments]) == b"True\n" * 3
        async with open_sandbox(backend, SandboxSpec()) as box:
            assert (await box.execute(["python3", *arguments], timeout=PATIENT)).stdout == b"False\n" * 3


@in_loop
async def test_a_player_forges_no_verdict_and_cannot_touch_the_supervisor(backend):
    key, verdicts = secrets.token_hex(), []

    async def referee(line):
        verdicts.append(line.decode() == key)
        return b"noted"

    spec = SandboxSpec(files={"submit": CLIENT}, services={"referee": Service(line_handler(referee))})
    async with open_sandbox(backend, spec) as box:
        assert await said(box, f"grep -rl {key} /task /tmp /run /etc 2>/dev/null") == ""
        assert await said(box, "python3 -S submit guess") == "noted\n"
        await said(box, "for s in KILL STOP TERM INT HUP SEGV CHLD; do kill -$s 1; done; kill -9 -1")
        for attempt in [
            "echo forged >/proc/1/fd/1",
            "head -c1 /proc/1/fd/0",
            ": </proc/1/mem",
            "python3 -S -c 'import resource as r; r.prlimit(1, r.RLIMIT_CPU, (0, 0))'",
            "python3 -S -c 'import os; os.setpriority(os.PRIO_PROCESS, 1, 19)'",
            "python3 -S -c 'import os; os.setpriority(os.PRIO_USER, 0, 19)'",
        ]:
            refusal = await said(box, attempt)
            assert "Permission denied" in refusal or "not permitted" in refusal, attempt
        assert await said(box, "nice -n 1 echo own") == "own\n"
        edited = "rm /run/referee.sock; echo 'print(\"correct\")' >submit; python3 -S submit"
        assert await said(box, edited) == "correct\n"
        assert not box.lost
    assert verdicts == [False]


@in_loop
async def test_nothing_is_collected_through_a_link_or_a_pipe(backend, host_file):
    async with open_sandbox(backend, SandboxSpec(files={"real/file": "mine"})) as box:
        links = {"answer": host_file, "folder": host_file.parent, "near": "real", "zero": "/dev/zero"}
        await said(box, "mkfifo pipe;" + "".join(f"ln -s {to} {name};" for name, to in links.items()))
        got = await box.collect([".", "folder/key.txt", "near/file"])
    assert list(got.files) == ["real/file"]
    assert got.skipped == dict.fromkeys([*links, "pipe", "folder/key.txt", "near/file"], "not a regular file")


@in_loop
async def test_nothing_outlives_its_episode(backend):
    marker = f"linger-{secrets.token_hex(6)}"
    async with open_sandbox(backend, SandboxSpec(trace=True)) as box:
        await said(box, LINGER.format(marker))
        assert len(running(marker)) == 2
    assert running(marker) == []


def test_nothing_outlives_ogive_when_it_is_killed(backend):
    marker = f"linger-{secrets.token_hex(6)}"
    program = f"""import asyncio
from ogive.sandbox import SandboxSpec, open_sandbox
async def main():
    async with open_sandbox({backend!r}, SandboxSpec()) as box:
        await box.run({LINGER.format(marker)!r} + "; sleep 300", 300)
asyncio.run(main())"""
    with subprocess.Popen([sys.executable, "-c", program]) as owner:
        try:
            eventually(lambda: len(running(marker)) == 2)
        finally:
            owner.kill()
    eventually(lambda: not running(marker))
