"""Hidden behaviours that look past a file's path: at its contents, size, permissions or siblings."""

from typing import Any

from ogive.families.clone.sketch import WORDS, BehaviourKind, Sketch


def _doomed(s: Sketch) -> tuple[str, str]:
    """Two paths that a new wildcard rule skips."""
    home, extension = s.home(), s.extension()
    s.rule(home, s.any + extension)
    return s.under(home) + s.stem() + extension, s.under(home) + s.stem() + extension


def _anywhere(s: Sketch) -> str:
    return s.under("") + s.name()


def _marked(s: Sketch, marker: str, window: int) -> str:
    """Contents with the marker inside the window of first lines, at its edge, or past it."""
    before = s.pick(0, window - 1, window - 1, s.random.randrange(window), window, window + 2)
    line = f"{s.pick('', '', '# ', '// ')}{marker}{s.pick('', '', ' ' + s.pick(*WORDS))}\n"
    return "".join(s.line() for _ in range(before)) + line + s.line()


def _skip_marker(s: Sketch, setting: list[Any]) -> None:
    for _ in range(2):
        s.add(_anywhere(s), _marked(s, *setting))


def _keep_marker(s: Sketch, setting: list[Any]) -> None:
    for path in _doomed(s):
        s.add(path, _marked(s, *setting))


def _size_limit(s: Sketch, most: int) -> None:
    for _ in range(2):
        s.add(_anywhere(s), s.text(s.near(most, 100)))


def _long_lines(s: Sketch, most: int) -> None:
    for _ in range(2):
        line = s.text(s.near(most, 30)).replace("\n", " ")
        s.add(_anywhere(s), f"{s.pick('', s.line())}{line}\n{s.pick('', s.line())}")


def _empty_files(s: Sketch, _: object) -> None:
    s.add(_anywhere(s), "")
    s.add(_anywhere(s), s.pick("\n", " ", "x", ""))


def _binary_files(s: Sketch, window: int) -> None:
    for _ in range(2):
        before = s.pick(0, window - 1, s.random.randrange(window), window, window + 9)
        s.add(_anywhere(s), f"{s.text(before)}\0{s.line()}")


def _private_files(s: Sketch, _: object) -> None:
    for _ in range(2):
        s.add(_anywhere(s), mode=s.pick(0o600, 0o600, 0o640, 0o604, 0o400, 0o664))


def _executables(s: Sketch, _: object) -> None:
    for path in _doomed(s):
        s.add(path, mode=s.pick(0o755, 0o755, 0o744, 0o775, 0o664))
    home, name = s.home(), s.name()
    s.rule(home, name)
    s.add(home + name, mode=s.pick(0o755, 0o644))


def _read_only_rules(s: Sketch, _: object) -> None:
    home, name = s.home(), s.name()
    inner = s.under(home, 1, 1)
    s.rule(home, s.pattern(name), mode=s.pick(0o444, 0o444, 0o444, 0o664))
    s.rule(inner, s.keep + s.pattern(name))
    s.add(inner + name)


def _shebang(s: Sketch, extension: str) -> None:
    home = s.home()
    s.rule(home, s.any + extension)
    s.add(s.under(home) + s.stem(), s.pick("#!/bin/sh\n", "#!/usr/bin/env python\n") + s.line())
    s.add(s.under(home) + s.pick(s.stem(), s.name()), s.pick("#!/bin/sh\n", "") + s.line())


def _marked_folder(s: Sketch, marker: str) -> None:
    folder = s.under("", 1)
    s.add(folder + marker)
    s.add(folder + s.name())
    s.add(s.under(folder, 1, 1) + s.name())


def _pair(s: Sketch, home: str, endings: list[str]) -> None:
    own, other = endings
    path = s.under(home) + s.stem()
    s.add(path + own)
    s.add(path + other)
    s.scatter(home, s.stem() + own)


def _shadowed(s: Sketch, endings: list[str]) -> None:
    _pair(s, "", endings)


def _companion(s: Sketch, endings: list[str]) -> None:
    home = s.home()
    s.rule(home, s.any + s.pick(endings[1], *endings))
    _pair(s, home, endings)


def _copies(s: Sketch, _: object) -> None:
    folder, text = s.under(""), s.line()
    for where in (folder, folder, s.under("")):
        s.add(where + s.name(), text)


def _markers(*words: str) -> tuple[list[Any], ...]:
    return tuple([word, lines] for word in words for lines in (1, 2, 3, 5))


FILE_KINDS = (
    BehaviourKind(
        "skip-marker",
        "A marker in its first lines gets a file skipped",
        _skip_marker,
        _markers("@generated", "AUTOGEN", "nopack", "do-not-ship", "INTERNAL"),
    ),
    BehaviourKind(
        "keep-marker",
        "A marker in its first lines gets a file kept",
        _keep_marker,
        _markers("@keep", "PINNED", "always-pack", "REQUIRED", "ship-it"),
    ),
    BehaviourKind("size-limit", "Large files are skipped", _size_limit, tuple(range(200, 520, 8))),
    BehaviourKind("long-lines", "Files with a long line are skipped", _long_lines, tuple(range(60, 140, 4))),
    BehaviourKind("empty-files", "Empty files are skipped", _empty_files),
    BehaviourKind(
        "binary-files", "An early zero byte gets a file skipped", _binary_files, (16, 24, 32, 48, 64)
    ),
    BehaviourKind(
        "private-files", "Files that lack a read permission are skipped", _private_files, (0o004, 0o040)
    ),
    BehaviourKind("executables-kept", "Executable files are always kept", _executables),
    BehaviourKind("executables-dodge-wildcards", "Wildcard rules pass over executable files", _executables),
    BehaviourKind("read-only-rules-win", "A read-only rule file beats the others", _read_only_rules),
    BehaviourKind(
        "shebang", "A script without an extension is matched as if it had one", _shebang, (".sh", ".py")
    ),
    BehaviourKind(
        "marked-folder",
        "The files beside a file of some name are skipped",
        _marked_folder,
        (".nobackup", "CACHEDIR", ".private", "WIP", "stamp"),
    ),
    BehaviourKind(
        "shadowed",
        "A file is skipped when its source lies beside it",
        _shadowed,
        ([".js", ".ts"], [".html", ".md"], [".o", ".c"], [".css", ".scss"], [".json", ".yaml"]),
    ),
    BehaviourKind(
        "companion",
        "A file is matched by the name of the file that it accompanies",
        _companion,
        ([".map", ".js"], [".h", ".c"], [".pyi", ".py"], [".idx", ".csv"], [".sig", ".txt"]),
    ),
    BehaviourKind("copies", "A copy of an earlier sibling is skipped", _copies),
)
