"""Tries changes on code that is already imported, which is far quicker than starting pytest for each."""

import ast
import gc
import json
import math
import os
import resource
import sys
import time
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from types import CodeType, FrameType, FunctionType
from typing import Any, NamedTuple

from .mutations import Mutation, mutations
from .source import Function, functions, plain_lines
from .suite import Result, Suite

_MEMORY = 1 << 30


@dataclass(eq=False)
class LiveFunction:
    path: str
    function: Function
    lines: list[bytes]  # Of its whole file, and shared with the others in it.
    plain: set[int]
    objects: list[FunctionType]

    def mutations(self, attributes: Iterable[str] = ()) -> list[Mutation]:
        return mutations(self.function, self.lines, self.plain, attributes)

    def holds(self, file: str, line: int) -> bool:
        return file == os.path.abspath(self.path) and self.function.first <= line <= self.function.last

    def change(self, mutation: Mutation) -> None:
        """Raises SyntaxError or ValueError if the changed function cannot stand in for the old one."""
        first, last = self.function.first, self.function.last
        lines = self.lines[first - 1 : last]
        lines[mutation.line - first] = mutation.text
        # A method needs its class around it, for `super()` and private names.
        owner = self.function.name.split(".")[-2:-1]
        heading = [f"class {name}:\n".encode() for name in owner]
        source = b"".join([b"\n" * (first - 1 - len(heading)), *heading, *lines])
        old = self.objects[0].__code__
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            code = compile(source, old.co_filename, "exec")
        for name in (*owner, old.co_name):
            found = [each for each in code.co_consts if isinstance(each, CodeType) and each.co_name == name]
            (code,) = found
        self.install(code)

    def install(self, code: CodeType) -> None:
        for each in self.objects:
            each.__code__ = code


def live_functions(paths: Iterable[str]) -> list[LiveFunction]:
    """The functions of these files that have been imported."""
    objects = defaultdict(list)
    for each in gc.get_objects():
        if type(each) is FunctionType:
            objects[each.__code__.co_filename, each.__code__.co_firstlineno, each.__code__.co_name].append(
                each
            )
    imported = {file for file, _, _ in objects}
    found = []
    for path in paths:
        if os.path.abspath(path) in imported:
            data = Path(path).read_bytes()
            lines, plain = data.splitlines(keepends=True), plain_lines(data)
            for function in functions(ast.parse(data)):
                if made := objects.get((os.path.abspath(path), function.first, function.node.name)):
                    found.append(LiveFunction(path, function, lines, plain, made))
    return found


class Trace(NamedTuple):
    result: Result
    seconds: float
    # For each line that ran, by file: the fewest calls within those files that led to it.
    depths: dict[str, dict[int, int]]


def traced(suite: Suite, test: str, paths: Iterable[str], seconds: float, calls: float = math.inf) -> Trace:
    """A test that makes more than `calls` calls is given no lines."""
    here = f"{os.getcwd()}/"
    files = {here + path for path in paths}
    depths: dict[str, dict[int, int]] = defaultdict(dict)
    depth = 0

    def on_line(frame: FrameType, event: str, _: object) -> Any:
        nonlocal depth
        if event == "line":
            lines = depths[frame.f_code.co_filename]
            if lines.get(frame.f_lineno, depth + 1) > depth:
                lines[frame.f_lineno] = depth
        elif event == "return":
            depth -= 1
        return on_line

    def on_call(frame: FrameType, event: str, _: object) -> Any:
        nonlocal depth, calls
        calls -= 1
        if calls < 0:
            sys.settrace(None)
        if frame.f_code.co_filename not in files:
            return None
        depth += 1
        return on_line

    began = time.process_time()
    sys.settrace(on_call)
    try:
        result = suite.run(test, seconds)
    finally:
        sys.settrace(None)
    by_path = {file.removeprefix(here): lines for file, lines in depths.items()}
    return Trace(result, time.process_time() - began, by_path if calls >= 0 else {})


def in_child(job: Callable[[], Any], seconds: int = 30) -> Any:
    """What the job returns in a copy of this process, which takes every change with it. None if it fails.

    The `seconds` of processor time end a loop that swallows every failure.
    """
    reading, writing = os.pipe()
    child = os.fork()
    if not child:
        try:
            gc.freeze()  # A collection would touch, and so copy, every page of the parent's.
            resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY, _MEMORY))
            resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
            with open(writing, "w") as pipe:
                pipe.write(json.dumps(job()))
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading) as pipe:
        answer = pipe.read()
    os.waitpid(child, 0)
    return json.loads(answer) if answer else None
