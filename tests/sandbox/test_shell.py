import pytest

from ogive.core.json_encoding import as_stored
from ogive.sandbox import File, Quota, SandboxSpec, Stop, Symlink, Trace, compile_c, open_sandbox
from tests.sandbox.support import PATIENT, in_loop, said


@in_loop
async def test_the_shell_persists_through_mistakes_and_is_fresh_after_exit(backend):
    async with open_sandbox(backend, SandboxSpec()) as box:
        await said(box, "cd /tmp; x='a b'; export y=2; f() { echo \"$x $y $PWD\"; }")
        for mistake in [
            "echo 'open",
            'echo "$(',
            "if",
            "}",
            "break",
            "continue",
            "cat",
            "read v",
            "a\0b",
            "\ud800",
        ]:
            result = await box.run(mistake, PATIENT)
            assert not result.shell_exited and not result.stopped, mistake
            assert await said(box, "f") == "a b 2 /tmp\n", mistake
        result = await box.run("echo out; echo err >&2\nnothing", PATIENT)
        assert (result.output, result.status) == ("out\nerr\nbash: line 2: nothing: command not found\n", 127)
        assert await said(box, r"printf 'a\377'") == "a\ufffd"
        for leaving, status in [("exit 3", 3), ("kill -9 $$", 137), ("exec true", 0), ("set -e; false", 1)]:
            result = await box.run(f"x=1; cd /; {leaving}", PATIENT)
            assert (result.status, result.shell_exited) == (status, True)
            assert await said(box, 'echo "$x$PWD"') == "/task\n"


@pytest.mark.parametrize("trace", [False, True])
@in_loop
async def test_a_hung_command_is_ended_with_its_processes_and_no_others(backend, trace):
    async with open_sandbox(backend, SandboxSpec(trace=trace)) as box:
        await said(box, "cd /tmp; x=$'1\\n2'; a=(p q); f() { echo $x ${a[1]} $PWD; }; sleep 1001 &")
        for hang in [
            "setsid sleep 1002 & (sleep 1003 &); trap '' TERM; sleep 1004; touch after",
            "kill -STOP $$",
        ]:
            result = await box.run(hang, 0.3)
            assert (result.stopped, result.status) == (Stop.TIME, None)
            assert await said(box, "f; ls; pgrep -a sleep | cut -d' ' -f2-") == "1 2 q /tmp\nsleep 1001\n"


@in_loop
async def test_long_output_keeps_its_start_and_its_end(backend):
    async with open_sandbox(backend, SandboxSpec(quota=Quota(shown=8))) as box:
        assert await said(box, "printf 12345678") == "12345678"
        assert await said(box, "seq 100000") == "1\n2\n\n[588887 bytes left out]\n000\n"


@in_loop
async def test_a_replay_sees_the_same(backend):
    spec = SandboxSpec(files={"a/b.txt": "text", "run": File(b"", 0o755), "l": Symlink("run"), "empty/": ""})
    look = "ls -lR --full-time; hostname; whoami; env; python3 -c 'print(set(\"abcdef\"))'"
    seen = []
    for _ in range(2):
        async with open_sandbox(backend, spec) as box:
            seen.append(await said(box, look))
    assert seen[0] == seen[1]
    assert "l -> run" in seen[0] and "./empty:" in seen[0] and "box\nuser\n" in seen[0]


@in_loop
async def test_the_tools_are_there_and_nothing_more(backend):
    async with open_sandbox(backend, SandboxSpec()) as box:
        usual = "bash sh python3 python gcc cc strings objdump awk sed grep find sort xargs timeout file ps"
        assert (await box.run(f"type {usual}", PATIENT)).status == 0
        assert await said(box, "type -p pip pip3 git node java perl z3 minisat curl ogive strace") == ""
        program = (
            "import ctypes, decimal, hashlib, importlib.util as u, multiprocessing as m, sqlite3; m.Lock();"
            "print([n for n in 'pip ensurepip setuptools numpy pysat ogive'.split() if u.find_spec(n)])"
        )
        assert (await box.execute(["python3", "-c", program], timeout=PATIENT)).stdout == b"[]\n"


@in_loop
async def test_gcc_takes_the_flags_that_players_reach_for(backend):
    async with open_sandbox(
        backend, SandboxSpec(files={"a.c": "int main(void) { return 7; }"}, trace=True)
    ) as box:
        for flags in ["-O3 -flto -fopenmp -pthread -fsanitize=address,undefined", "-static -lm"]:
            result = await box.run(f"gcc a.c {flags} && ./a.out", PATIENT)
            assert (result.output, result.status) == ("", 7)


@in_loop
async def test_tracing_tells_running_a_program_from_reading_it(backend):
    source = '#include <math.h>\n#include <stdio.h>\nint main(int n, char **v) { printf("%g", sqrt(n + 2)); }'
    binary = await compile_c(backend, source, ["-O2", "-lm"])
    files = {"program": File(binary, 0o755), "alias": Symlink("program")}
    async with open_sandbox(backend, SandboxSpec(files=files, trace=True)) as box:

        async def activities(command):
            trace = (await box.run(command, PATIENT)).trace
            assert trace.complete and Trace.from_json(as_stored(trace)) == trace
            return [(each.arguments, each.runs, each.reads, each.writes) for each in trace.activities]

        assert await said(box, "./program x") == "2"
        assert await activities("./program x; ./program x") == [(("./program", "x"), 2, (), ())]
        assert await activities("strings alias") == [(("strings", "alias"), 1, ("/task/program",), ())]
        assert await activities("(read x <program >'a\"\nb')") == [
            (("/usr/bin/bash",), 0, ("/task/program",), ('/task/a"\nb',))
        ]
        driven = (await box.run("sh -c 'for i in $(seq 200); do ./program go $i; done'", PATIENT)).trace
        runs = [each for each in driven.activities if each.program == "./program"]
        assert sum(each.runs for each in runs) == 200 > len(runs)
        assert {each.parent[:2] for each in runs} == {("sh", "-c")}

        # Without its tracer, what a command did is unknown, and the next is traced again.
        blind = "t=$(pgrep strace); kill -9 $t; while [ -e /proc/$t ]; do :; done; read x <program"
        assert (await box.run(blind, PATIENT)).trace is None
        assert await activities("./program") == [(("./program",), 1, (), ())]
