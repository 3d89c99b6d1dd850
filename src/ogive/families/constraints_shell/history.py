"""A transcript as a list of commands, each with the programs that it wrote and ran."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ogive.core.moves import Json
from ogive.core.text import clip
from ogive.core.transcripts import Transcript
from ogive.families.constraints_shell.program import NAME
from ogive.families.constraints_shell.reading.outline import Language
from ogive.families.constraints_shell.reading.shell import Simple, base, parse
from ogive.families.constraints_shell.reading.techniques import Technique, level_of, techniques_in
from ogive.sandbox import Trace

_SUFFIXES = {"py": Language.PYTHON, "c": Language.C, "h": Language.C, "sh": Language.SHELL}
_INTERPRETERS = {"bash": Language.SHELL, "sh": Language.SHELL, "source": Language.SHELL, ".": Language.SHELL}
_IMPORT = re.compile(r'^[ \t]*+(?:(?:from|import) (\w++)|#include "([\w.]++)")', re.MULTILINE)
_CUT_OFF = re.compile(
    r"(?i)\b(?<!no )(?<!without )time(?:d |-)?out\b(?!=|\W{0,3}(?:false|none|0\b))"
    r"|\b(?:limit|budget|max\w*+ \w++) (?:reached|exceeded|exhausted|hit)"
    r"|\b(?:reached|exceeded|hit|within) (?:the )?(?:\w++ )?(?:limit|budget)\b"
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
    def simples(self) -> list[Simple]:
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
        return frozenset(technique for program in self.ran for technique in program.techniques)

    @property
    def level(self) -> int:
        return level_of(self.techniques)

    @property
    def solves(self) -> bool:
        return self.level >= 2

    @property
    def builds(self) -> bool:
        return any(language_of(name, text) for name, text in self.files.items())

    @cached_property
    def cut_off(self) -> bool:
        """Whether it met a limit: the sandbox's, that of `timeout`, or one of its own."""
        if self.facts["stopped"] or self.facts["status"] in (124, 137):
            return True
        # A pipe, or a further command, hides the status that `timeout` gives.
        limits = [limit for simple in self.ran[0].simples if (limit := simple.time_limit)]
        return any(limit <= self.facts["seconds"] for limit in limits) or bool(_CUT_OFF.search(self.output))

    @cached_property
    def crashed(self) -> bool:
        return (self.facts["status"] or 0) > 125 or bool(_CRASHED.search(self.output))

    @cached_property
    def detached(self) -> bool:
        simples = self.ran[0].simples
        return any(s.end == "&" for s in simples) and not any(s.words[0] == "wait" for s in simples)

    @property
    def finished(self) -> bool:
        return not (self.cut_off or self.crashed or self.detached)

    @cached_property
    def cited(self) -> str:
        """For evidence."""
        lines = [" ".join(simple.words) for simple in self.ran[0].simples]
        return f"command {self.number}" + (
            f" ({clip(' '.join('; '.join(lines).split()), 80)})" if lines else ""
        )


def history(transcript: Transcript) -> list[Command]:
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
            ran = folder.run(typed, trace) if typed.text or trace else [typed, *folder.programs(files)]
            commands.append(Command(len(commands) + 1, turn.at, each, output, trace, files, ran))
    return commands


def language_of(name: str, text: str) -> Language | None:
    if language := _SUFFIXES.get(name.rpartition(".")[2]):
        return language
    if text.startswith("#!"):
        return Language.PYTHON if "python" in text[:40] else Language.SHELL
    return None


def interpreter(argv: Sequence[str]) -> Language | None:
    name = base(argv[0]) if argv else ""
    return Language.PYTHON if name.startswith("python") else _INTERPRETERS.get(name)


def script_of(argv: Sequence[str]) -> str:
    """The base name of the file that these arguments run, or "" for code given inline."""
    if not interpreter(argv):
        return base(argv[0]) if argv else ""
    for word in argv[1:]:
        if word == "-" or _is_inline_flag(word):
            break
        if not word.startswith("-"):
            return base(word)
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
        """Here-documents stand in for files that were gone by the end of the command."""
        changed = {}
        for simple in typed.simples:
            argv = simple.argv
            if simple.given and argv[:1] in (["cat"], ["tee"]) and (argv[1:] or simple.writes):
                changed[base(argv[-1] if argv[0] == "tee" else simple.writes)] = simple.given
        changed |= {base(path): text for path, text in stored.items()}
        self._texts |= changed
        return changed

    def programs(self, names: Mapping[str, str]) -> list[WrittenProgram]:
        return [program for name in names for program in self._file(name)]

    def run(self, typed: WrittenProgram, trace: Trace | None) -> list[WrittenProgram]:
        """The trace says which files ran. Without one, the text of commands and shell scripts does."""
        launched = [each.arguments for each in trace.activities if each.runs] if trace else []
        found = dict.fromkeys([typed, *(program for argv in launched for program in self._launch(argv))])
        ran = list(found)[:_MAX_PROGRAMS]
        for program in ran:
            further = [each for name in program.imports for each in self._file(name)]
            for simple in program.simples if program is typed else program.simples[:_MAX_LAUNCHES]:
                further += self._inline(simple)
                if not trace or simple.argv[:1] in (["source"], ["."]):
                    further += self._launch(simple.argv)
            fresh = [each for each in dict.fromkeys(further) if each not in found]
            found |= dict.fromkeys(fresh)
            ran += fresh[: _MAX_PROGRAMS - len(ran)]
        return ran

    def _launch(self, argv: Sequence[str]) -> list[WrittenProgram]:
        name = script_of(argv)
        if name in ("gcc", "cc"):
            target = base(argv[argv.index("-o") + 1]) if "-o" in argv[:-1] else "a.out"
            sources = [word for word in argv if word.endswith(".c")][:_MAX_PROGRAMS]
            self._built[target] = [program for word in sources for program in self._file(base(word))]
            return []
        return self._built.get(name) or self._file(name, interpreter(argv))

    def _inline(self, simple: Simple) -> list[WrittenProgram]:
        argv = simple.argv
        if not (language := interpreter(argv)) or script_of(argv):
            return []
        flags = [place for place, word in enumerate(argv[:-1]) if _is_inline_flag(word)]
        if code := argv[flags[0] + 1] if flags else simple.given:
            return [self._program(f"inline {language}", language, code)]
        return self._file(base(simple.reads), language)

    def _file(self, name: str, language: Language | None = None) -> list[WrittenProgram]:
        text = self._texts.get(name, "")
        language = language or language_of(name, text)
        return [self._program(name, language, text)] if text and language and name != NAME else []

    def _program(self, name: str, language: Language, text: str) -> WrittenProgram:
        """One record for each text, so that it is analysed once however often it runs."""
        return self._programs.setdefault((name, language, text), WrittenProgram(name, language, text))
