"""Parses Python source from any thread."""

import ast
import threading

# Python 3.11 counts the depth of a parse in one place for all threads, and raises SystemError if two overlap.
_PARSING = threading.RLock()


def parse_python(source: str | bytes) -> ast.Module:
    with _PARSING:
        return ast.parse(source)
