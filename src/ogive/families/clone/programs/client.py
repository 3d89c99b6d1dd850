"""Asks the reference tool, which runs elsewhere, which files of a tree it skips."""

import json
import socket

from ogive.families.clone.programs.disk import Tree, read_tree


def skipped(root: str) -> list[str]:
    """The reference's answer for a tree on disk: sorted paths, relative to `root`."""
    return ask(read_tree(root))


def ask(tree: Tree) -> list[str]:
    """The reference's answer for a tree in memory."""
    request = json.dumps(tree).encode() + b"\n"
    if len(request) > 1_000_000:
        raise ValueError("The tree is too large for the reference.")
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect("/run/reference.sock")
        connection.sendall(request)
        with connection.makefile("rb") as replies:
            reply = json.loads(replies.readline())
    if "error" in reply:
        raise ValueError(reply["error"])
    return list(reply["skipped"])
