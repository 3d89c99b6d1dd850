import asyncio

import pytest

from ogive.core.errors import Fault
from ogive.sandbox import SandboxSpec, Service, line_handler, open_sandbox
from tests.sandbox.support import CLIENT, PATIENT, in_loop, said

CROWD = """import socket
crowd = [socket.create_connection(("127.0.0.1", 8080)) for _ in range(9)]
for connection in crowd:
    connection.sendall(b"x" * 1000)
    connection.shutdown(socket.SHUT_WR)
print([len(connection.makefile("rb").read()) for connection in crowd])
"""


@in_loop
async def test_only_a_fault_of_ours_gets_past_a_service(backend, caplog):
    async def answer(line):
        if line == b"outage":
            raise Fault("The reference is down.")
        return b"%d" % (2 * int(line))

    services = {"referee": Service(line_handler(answer), max_bytes=100)}
    async with open_sandbox(backend, SandboxSpec(files={"ask": CLIENT}, services=services)) as box:
        assert await said(box, "python3 -S ask 1 21") == "2\n42\n"
        assert await said(box, f"python3 -S ask {'1' * 101}") == ""
        assert not caplog.records
        assert await said(box, "python3 -S ask junk; python3 -S ask 3") == "6\n"
        assert "could not handle" in caplog.text
        with pytest.raises(Fault, match="reference is down"):
            await box.run("python3 -S ask outage; sleep 1000", PATIENT)


@in_loop
async def test_connections_to_a_port_are_served_side_by_side_up_to_the_limit(backend):
    open_now, counts = set(), []
    full = asyncio.Event()

    async def handle(reader, writer):
        open_now.add(writer)
        counts.append(len(open_now))
        if len(open_now) == 3:
            full.set()
        await full.wait()
        writer.write(await reader.read() * 500)
        await writer.drain()
        open_now.remove(writer)

    spec = SandboxSpec(
        files={"crowd": CROWD}, services={"model": Service(handle, port=8080, max_connections=3)}
    )
    async with open_sandbox(backend, spec) as box:
        assert await said(box, "python3 -S crowd") == f"{[500_000] * 9}\n"
    assert (len(counts), max(counts)) == (9, 3)
