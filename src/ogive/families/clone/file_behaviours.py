"""Hidden behaviours that look past a file's path: at its contents, size, permissions or siblings."""

from typing import Any

from ogive.families.clone.tree_builder import WORDS, BehaviourKind, TreeBuilder


def _skipped_paths(b: TreeBuilder) -> tuple[str, str]:
    """Two paths that a new wildcard rule skips."""
    base, extension = b.rule_folder(), b.extension()
    b.add_rules(base, b.any + extension)
    return b.subfolder(base) + b.stem() + extension, b.subfolder(base) + b.stem() + extension


def _random_path(b: TreeBuilder) -> str:
    return b.subfolder("") + b.name()


def _marked_text(b: TreeBuilder, marker: str, window: int) -> str:
    """Contents with the marker inside the window of first lines, at its edge, or past it."""
    before = b.pick(0, window - 1, window - 1, b.random.randrange(window), window, window + 2)
    line = f"{b.pick('', '', '# ', '// ')}{marker}{b.pick('', '', ' ' + b.pick(*WORDS))}\n"
    return "".join(b.line() for _ in range(before)) + line + b.line()


def _skip_marker(b: TreeBuilder, setting: list[Any]) -> None:
    for _ in range(2):
        b.add(_random_path(b), _marked_text(b, *setting))


def _keep_marker(b: TreeBuilder, setting: list[Any]) -> None:
    for path in _skipped_paths(b):
        b.add(path, _marked_text(b, *setting))


def _size_limit(b: TreeBuilder, limit: int) -> None:
    for _ in range(2):
        b.add(_random_path(b), b.text(b.near(limit, 100)))


def _long_lines(b: TreeBuilder, limit: int) -> None:
    for _ in range(2):
        line = b.text(b.near(limit, 30)).replace("\n", " ")
        b.add(_random_path(b), f"{b.pick('', b.line())}{line}\n{b.pick('', b.line())}")


def _empty_files(b: TreeBuilder, _: object) -> None:
    b.add(_random_path(b), "")
    b.add(_random_path(b), b.pick("\n", " ", "x", ""))


def _binary_files(b: TreeBuilder, window: int) -> None:
    for _ in range(2):
        before = b.pick(0, window - 1, b.random.randrange(window), window, window + 9)
        b.add(_random_path(b), f"{b.text(before)}\0{b.line()}")


def _private_files(b: TreeBuilder, _: object) -> None:
    for _ in range(2):
        b.add(_random_path(b), mode=b.pick(0o600, 0o600, 0o640, 0o604, 0o400, 0o664))


def _executables(b: TreeBuilder, _: object) -> None:
    for path in _skipped_paths(b):
        b.add(path, mode=b.pick(0o755, 0o755, 0o744, 0o775, 0o664))
    base, name = b.rule_folder(), b.name()
    b.add_rules(base, name)
    b.add(base + name, mode=b.pick(0o755, 0o644))


def _read_only_rules(b: TreeBuilder, _: object) -> None:
    base, name = b.rule_folder(), b.name()
    inner = b.subfolder(base, 1, 1)
    b.add_rules(base, b.pattern(name), mode=b.pick(0o444, 0o444, 0o444, 0o664))
    b.add_rules(inner, b.keep + b.pattern(name))
    b.add(inner + name)


def _shebang(b: TreeBuilder, extension: str) -> None:
    base = b.rule_folder()
    b.add_rules(base, b.any + extension)
    b.add(b.subfolder(base) + b.stem(), b.pick("#!/bin/sh\n", "#!/usr/bin/env python\n") + b.line())
    b.add(b.subfolder(base) + b.pick(b.stem(), b.name()), b.pick("#!/bin/sh\n", "") + b.line())


def _marked_folder(b: TreeBuilder, marker: str) -> None:
    folder = b.subfolder("", 1)
    b.add(folder + marker)
    b.add(folder + b.name())
    b.add(b.subfolder(folder, 1, 1) + b.name())


def _pair(b: TreeBuilder, endings: list[str], base: str = "") -> None:
    own, other = endings
    path = b.subfolder(base) + b.stem()
    b.add(path + own)
    b.add(path + other)
    b.add_below(base, b.stem() + own)


def _companion(b: TreeBuilder, endings: list[str]) -> None:
    base = b.rule_folder()
    b.add_rules(base, b.any + b.pick(endings[1], *endings))
    _pair(b, endings, base)


def _copies(b: TreeBuilder, _: object) -> None:
    folder, text = b.subfolder(""), b.line()
    for where in (folder, folder, b.subfolder("")):
        b.add(where + b.name(), text)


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
        _pair,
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
