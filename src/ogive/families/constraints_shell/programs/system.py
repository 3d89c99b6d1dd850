#!/usr/bin/python3 -S
"""The command line of a system. Its state is kept by a service, which has its own copy of the data."""

import socket
import sys

# "conditional": if the first entity has the first property, then the second has the second.
SYSTEM: dict[str, object] = {}


def request(words: list[str]) -> bytes:
    if len(words) != 2 or words[0] != "load" or words[1].lstrip().startswith("{"):
        return " ".join(words).encode(errors="replace")
    with sys.stdin.buffer if words[1] == "-" else open(words[1], "rb") as file:
        return b"load " + file.read(65_000)


def main() -> int:
    line = request(sys.argv[1:]).replace(b"\n", b" ")[:65_000]
    with socket.socket(socket.AF_UNIX) as service:
        service.connect("/run/system.sock")
        service.sendall(line + b"\n")
        reply = service.makefile().readline()
    status, text = int(reply[:1] != "0"), reply[1:].replace("\t", "\n")
    (sys.stderr if status else sys.stdout).write(text)
    return status


if __name__ == "__main__":
    try:
        sys.exit(main())
    except BrokenPipeError:
        sys.exit(1)
    except OSError as error:
        sys.exit(f"{error.filename or 'system'}: {error.strerror}")
