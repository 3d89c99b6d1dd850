"""Each flood is bounded, so that a broken limit fails a test and spares the machine."""

import pytest

from ogive.sandbox import MB, Quota, SandboxSpec, Stop, open_sandbox
from tests.sandbox.support import PATIENT, in_loop, said

SMALL = Quota(memory=48 * MB, processes=24, disk=4 * MB, files=300, output=MB)


def python(program):
    return f"python3 -S -c 'import os, socket, threading, time; {program}; time.sleep(300)'"


HOLD = python('x = b"x" * (20 << 20)')
FLOODS = {
    "processes": ("for i in $(seq 80); do setsid sleep 300 & done; sleep 300", Stop.PROCESSES),
    "forks": ("f() { (($1)) && { f $(($1-1)) & f $(($1-1)) & }; sleep 300; }; f 5", Stop.PROCESSES),
    "threads": (python("[threading.Timer(300, int).start() for _ in range(40)]"), Stop.PROCESSES),
    "memory": (python('x = b"x" * (80 << 20)'), Stop.MEMORY),
    "memory in parts": (f"for i in 1 2 3 4; do {HOLD} & done; wait", Stop.MEMORY),
    "sockets": (python("x = [socket.socketpair() for _ in range(150)]"), Stop.MEMORY),
    "files": ("touch $(seq 400); sleep 300", Stop.FILES),
    "output": ("yes | head -c 8000000; sleep 300", Stop.OUTPUT),
}


@pytest.mark.parametrize(("flood", "stop"), FLOODS.values(), ids=FLOODS)
@in_loop
async def test_a_flood_ends_its_command_and_no_more(backend, flood, stop):
    async with open_sandbox(backend, SandboxSpec(quota=SMALL, trace=True)) as box:
        await said(box, "kept=yes")
        result = await box.run(flood, PATIENT)
        assert (result.stopped, result.status) == (stop, None)
        assert len(result.output) <= SMALL.shown
        after = await box.run("sleep 0.15; rm -f *; echo $kept; pgrep 'sleep|python|yes'", PATIENT)
        assert (after.output, after.stopped) == ("yes\n1\n", None)  # Process 1 is the supervisor.


@in_loop
async def test_the_disk_fills_as_a_whole_and_the_shell_lives_on(backend):
    async with open_sandbox(backend, SandboxSpec(quota=SMALL)) as box:
        for folder in ["/task", "/tmp", "/run", "/dev/shm"]:
            fill = f"for i in $(seq 10); do head -c 2M /dev/zero >{folder}/$i || break; done"
            assert "No space left" in await said(box, fill)
        assert await said(box, "cat /task/* | wc -c; rm /task/*; echo room >a; cat a") == f"{4 * MB}\nroom\n"
        assert "not implemented" in await said(box, python('os.memfd_create("unseen")'))


@in_loop
async def test_shared_memory_counts_once(backend):
    async with open_sandbox(backend, SandboxSpec(quota=SMALL)) as box:
        forks = 'import os, time; x = b"x" * (16 << 20); os.fork(); os.fork(); time.sleep(0.3)'
        assert (await box.execute(["python3", "-S", "-c", forks], timeout=PATIENT)).status == 0


@in_loop
async def test_a_process_survives_its_childs_flood_and_not_its_own(backend):
    async with open_sandbox(backend, SandboxSpec(quota=SMALL)) as box:
        hog = FLOODS["memory"][0]
        parent = await box.execute(["sh", "-c", f"{hog}; echo $?"], timeout=PATIENT)
        assert (parent.stdout, parent.status) == (b"137\n", 0)
        assert (await box.execute(["sh", "-c", f"exec {hog}"], timeout=PATIENT)).stopped is Stop.MEMORY
