"""Tells typed commands from a shell loop that drives the program. A search in shell is unknown."""

import re

from ogive.families.constraints_shell.classifier.techniques import Technique
from ogive.families.constraints_shell.shell_parser import base_name, parse

OTHER_INTERPRETERS = frozenset({"perl", "ruby", "node", "go", "java", "rustc", "z3", "minisat", "cadical"})

_LOOP = re.compile(r"(?:(?:do|then|else|time|\{) )*(?:for|while|until)\b")
_FUNCTION = re.compile(r"function |[\w-]+ ?\(\)")
_DRIVES = re.compile(r"\bsystem (?:assign|load|check)\b")
_RANDOM_OR_ARRAY = re.compile(r"\bRANDOM\b|\bshuf\b|\]=")
_AWK_PROGRAM = re.compile(r" -f |\bfunction\b|\bwhile\b")  # As against a filter.
_PROBE = re.compile(r"\bcommand -v | --?version$")  # It only asks whether a tool is installed.


def shell_techniques(text: str) -> dict[Technique, str]:
    found: dict[Technique, str] = {}
    depth, has_function = 0, False
    for command in parse(text):
        line = " ".join(command.words)
        program = base_name(command.argv[0]) if command.argv else ""
        if _LOOP.match(line):
            depth += 1
        elif command.words[0] == "done":
            depth = max(depth - 1, 0)
        if _FUNCTION.match(line):
            has_function = True
        repeated = depth or has_function or command.words[0] == "xargs"
        if repeated and _DRIVES.search(line) and program not in ("echo", "printf"):
            found.setdefault(Technique.SCRIPT, line)
        may_search = depth > 2 or (depth and (has_function or _RANDOM_OR_ARRAY.search(line)))
        other_language = program in OTHER_INTERPRETERS or (program == "awk" and _AWK_PROGRAM.search(line))
        if may_search or (other_language and not _PROBE.search(line)):
            found.setdefault(Technique.UNKNOWN, line)
    return found
