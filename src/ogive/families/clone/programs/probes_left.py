import json
import socket


def probes_left() -> int:
    """How many more trees the reference will answer for. Asking this costs nothing."""
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect("/run/reference.sock")
        connection.sendall(b"left\n")
        with connection.makefile("rb") as replies:
            return int(json.loads(replies.readline())["left"])
