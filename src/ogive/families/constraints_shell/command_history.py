"""A transcript as a list of commands, each with the programs that it wrote and ran."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ogive.core.moves import Json
from ogive.core.text import clip
from ogive.core.transcripts import Transcript
from ogive.families.constraints_shell.classifier import Language, techniques_in
from ogive.families.constraints_shell.classifier.python_rules import UNPARSED
from ogive.families.constraints_shell.classifier.shell_rules import OTHER_INTERPRETERS
from ogive.families.constraints_shell.classifier.techniques import SOLVING, Technique
from ogive.families.constraints_shell.shell_parser import SimpleCommand, base_name, parse
from ogive.families.constraints_shell.system_program import NAME
from ogive.sandbox import Trace

_SUFFIXES = {"py": Language.PYTHON, "sh": Language.SHELL}
_OTHER_SUFFIXES = (".c", ".h", ".cc", ".cpp", ".pl", ".rb", ".js", ".awk", ".go", ".rs", ".java")
_INTERPRETERS = {"bash": Language.SHELL, "sh": Language.SHELL, "source": Language.SHELL, ".": Language.SHELL}
_IMPORT = re.compile(r'^[ \t]*+(?:(?:from|import) (\w++)|#include "([\w.]++)")', re.MULTILINE)
_HIT_LIMIT = re.compile(
    r"(?i)\b(?<!no )(?<!without )time(?:d |-)?out\b(?!=|\W{0,3}(?:false|none|0\b))"
    r"|\b(?:limit|budget|max\w*+ \w++) (?:reached|exceeded|exhausted|hit)"
    r"|\b(?:reached|exceeded|hit|within) (?:the )?(?:\w++ )?(?:limit|budget)\b"
    r"|\b(?:out of time|time(?:'s| is)? up|deadline (?:reached|passed|hit)|inconclusive)\b"
    r"|\b(?:gave up|giving up|stopped|aborted|aborting) (?:after|at) \d"
    r"|(?m:^(?:s |result\W{1,3})?(?:unknown|undecided)(?: after\b|$))"
)
_CRASHED = re.compile(r"Traceback \(most recent|Segmentation fault|(?:SyntaxError|IndentationError|: error):")
_MAX_PROGRAMS = 32  # Run by one command.
_MAX_LAUNCHES = 200  # Read in one program.


@dataclass(frozen=True, eq=False)
class WrittenProgram:
    name: str
    language: Language
    text: str

    @cached_property
    def techniques(self) -> dict[Technique, str]:
        return techniques_in(self.text, self.language)

    @cached_property
    def imports(self) -> list[str]:
        found = _IMPORT.findall(self.text)[:_MAX_PROGRAMS]
        return [f"{module}.py" if module else header for module, header in found]

    @cached_property
    def simple_commands(self) -> list[SimpleCommand]:
        return parse(self.text) if self.language is Language.SHELL else []


@dataclass(frozen=True)
class Command:
    number: int
    at: float  # On the episode's clock, when its turn was over.
    facts: Json
    output: str
    trace: Trace | None
    files: Mapping[str, str]  # The text of those that it made or changed, by base name.
    ran: Sequence[WrittenProgram]  # The first is the command itself.

    @property
    def text(self) -> str:
        return self.ran[0].text

    @cached_property
    def techniques(self) -> frozenset[Technique]:
        found = {each for program in self.ran for each in program.techniques.items()}
        if self.syntax_error:  # Code that Python itself refused did nothing.
            found.discard((Technique.UNKNOWN, UNPARSED))
        return frozenset(technique for technique, _ in found)

    @property
    def syntax_error(self) -> bool:
        return "SyntaxError:" in self.output or "IndentationError:" in self.output

    @property
    def unknown(self) -> bool:
        """Whether it ran code that could not be classified, and so may or may not be a solver."""
        return Technique.UNKNOWN in self.techniques

    @property
    def ran_solver(self) -> bool:
        return bool(self.techniques & SOLVING)

    @property
    def ran_tool(self) -> bool:
        """Whether it ran a solver, or code that may be one."""
        return self.ran_solver or self.unknown

    @property
    def wrote_code(self) -> bool:
        return any(language_of(name, text) for name, text in self.files.items())

    @cached_property
    def hit_limit(self) -> bool:
        """Whether it met a limit: the sandbox's, that of `timeout`, or one of its own."""
        if self.facts["stopped"] or self.facts["status"] in (124, 137):
            return True
        # A pipe, or a further command, hides the status that `timeout` gives.
        limits = [simple.time_limit for simple in self.ran[0].simple_commands if simple.time_limit]
        return any(limit <= self.facts["seconds"] for limit in limits) or bool(_HIT_LIMIT.search(self.output))

    @cached_property
    def crashed(self) -> bool:
        return (self.facts["status"] or 0) > 125 or bool(_CRASHED.search(self.output))

    @cached_property
    def in_background(self) -> bool:
        typed = self.ran[0].simple_commands
        return any(each.end == "&" for each in typed) and not any(each.words[0] == "wait" for each in typed)

    @property
    def finished(self) -> bool:
        return not (self.hit_limit or self.crashed or self.in_background)

    @cached_property
    def label(self) -> str:
        """Its number and the start of its text, for a sentence of evidence."""
        text = "; ".join(" ".join(simple.words) for simple in self.ran[0].simple_commands)
        if not self.ran[0].simple_commands:
            return f"command {self.number}"
        return f"command {self.number} ({clip(' '.join(text.split()), 80)})"

    @property
    def unclassified(self) -> str:
        """The evidence for a measure that its unknown code leaves unknown."""
        return f"The code that ran in {self.label} could not be classified."


def commands_of(transcript: Transcript) -> list[Command]:
    commands: list[Command] = []
    folder = _Folder()
    for turn in transcript.turns:
        facts, results = turn.facts.get("commands", ()), turn.observation.results
        for place, each in enumerate(facts):
            # A call that was not run has a result and no facts.
            output = results[place] if len(results) == len(facts) else ""
            trace = Trace.from_json(each["trace"]) if each["trace"] else None
            typed = WrittenProgram("the command", Language.SHELL, each["command"])
            files = folder.update(typed, each.get("files", {}))
            if typed.text or trace:
                ran = folder.programs_run(typed, trace)
            else:
                ran = [typed, *folder.programs(files)]
            commands.append(Command(len(commands) + 1, turn.at, each, output, trace, files, ran))
    return commands


def language_of(name: str, text: str) -> Language | None:
    suffix = name.rpartition(".")[2]
    if suffix in _SUFFIXES:
        return _SUFFIXES[suffix]
    if name.endswith(_OTHER_SUFFIXES):
        return Language.OTHER
    if not text.startswith("#!"):
        return None
    shebang = text[:40].partition("\n")[0]
    if "python" in shebang:
        return Language.PYTHON
    return Language.SHELL if "sh" in shebang else Language.OTHER


def interpreter(argv: Sequence[str]) -> Language | None:
    name = base_name(argv[0]) if argv else ""
    return Language.PYTHON if name.startswith("python") else _INTERPRETERS.get(name)


def script_of(argv: Sequence[str]) -> str:
    """The base name of the file that these arguments run, or "" for code given inline."""
    if not interpreter(argv):
        return base_name(argv[0]) if argv else ""
    for word in argv[1:]:
        if word == "-" or _is_inline_flag(word):
            break
        if not word.startswith("-"):
            return base_name(word)
    return ""


def _is_inline_flag(word: str) -> bool:
    return bool(re.fullmatch(r"-[a-zA-Z]{0,3}c", word))


class _Folder:
    """The player's files as they stood, by base name, since a command's folder is not always known."""

    def __init__(self) -> None:
        self._texts: dict[str, str] = {}
        self._built: dict[str, list[WrittenProgram]] = {}
        self._programs: dict[tuple[str, Language, str], WrittenProgram] = {}

    def update(self, typed: WrittenProgram, stored: Mapping[str, str]) -> dict[str, str]:
        """Returns the changed files. Here-documents stand in for those gone by the end of the command."""
        changed = {}
        for simple in typed.simple_commands:
            argv = simple.argv
            if simple.stdin and argv[:1] in (["cat"], ["tee"]) and (argv[1:] or simple.writes):
                changed[base_name(argv[-1] if argv[0] == "tee" else simple.writes)] = simple.stdin
        changed |= {base_name(path): text for path, text in stored.items()}
        self._texts |= changed
        return changed

    def programs(self, names: Iterable[str]) -> list[WrittenProgram]:
        return [program for name in names for program in self._file(name)]

    def programs_run(self, typed: WrittenProgram, trace: Trace | None) -> list[WrittenProgram]:
        """The programs that ran, by the trace, or else by the text of commands and shell scripts."""
        launched = [each.arguments for each in trace.activities if each.runs] if trace else []
        found = dict.fromkeys([typed, *(program for argv in launched for program in self._launch(argv))])
        ran = list(found)[:_MAX_PROGRAMS]
        for program in ran:
            further = self.programs(program.imports)
            limit = None if program is typed else _MAX_LAUNCHES
            for simple in program.simple_commands[:limit]:
                further += self._inline(simple)
                if not trace or simple.argv[:1] in (["source"], ["."]):
                    further += self._launch(simple.argv)
            fresh = [each for each in dict.fromkeys(further) if each not in found]
            found |= dict.fromkeys(fresh)
            ran += fresh[: _MAX_PROGRAMS - len(ran)]
        return ran

    def _launch(self, argv: Sequence[str]) -> list[WrittenProgram]:
        name = script_of(argv)
        if name in OTHER_INTERPRETERS:
            # Only the player's own files count, since an agent may itself run on node.
            files = self.programs([base_name(word) for word in argv[1:_MAX_PROGRAMS]])
            return [program for program in files if program.language is Language.OTHER]
        if name in ("gcc", "cc", "g++", "c++", "clang", "clang++"):
            target = base_name(argv[argv.index("-o") + 1]) if "-o" in argv[:-1] else "a.out"
            sources = [word for word in argv if word.endswith(_OTHER_SUFFIXES)][:_MAX_PROGRAMS]
            unseen = [self._program(target, Language.OTHER, "")]  # As when the source was piped in.
            self._built[target] = self.programs(map(base_name, sources)) or unseen
            return []
        return self._built.get(name) or self._file(name, interpreter(argv))

    def _inline(self, simple: SimpleCommand) -> list[WrittenProgram]:
        argv = simple.argv
        language = interpreter(argv)
        if not language or script_of(argv):
            return []
        flags = [place for place, word in enumerate(argv[:-1]) if _is_inline_flag(word)]
        code = argv[flags[0] + 1] if flags else simple.stdin
        if code:
            return [self._program(f"inline {language}", language, code)]
        return self._file(base_name(simple.reads), language)

    def _file(self, name: str, language: Language | None = None) -> list[WrittenProgram]:
        text = self._texts.get(name, "")
        language = language or language_of(name, text)
        return [self._program(name, language, text)] if text and language and name != NAME else []

    def _program(self, name: str, language: Language, text: str) -> WrittenProgram:
        """One record for each text, so that it is analysed once however often it runs."""
        return self._programs.setdefault((name, language, text), WrittenProgram(name, language, text))
