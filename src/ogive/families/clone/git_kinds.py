"""The features of .gitignore that hidden trees cover."""

from ogive.families.clone.sketch import FOLDERS, BehaviourKind, Sketch

GIT_SYNTAX = {"rule_file": ".gitignore", "comment": "#", "keep": "!", "any": "*", "one": "?"}

_CLASSES = (
    *("[0-9]", "[a-c]", "[abx]", "[!0-9]", "[^a-c]", "[A-Z]", "[a-c7]", "[]a]", "[a-]", "[!]]", r"[\]7]"),
    *("[[:digit:]]", "[[:alpha:]]", "[[:upper:]7]", "[![:alnum:]]", "[a"),
)


def _nested_files(s: Sketch, _: object) -> None:
    inner, name = s.under("", 1), s.name()
    if overrules := s.chance(0.4):
        s.rule("", s.wild(name))
    s.rule(inner, "!" * overrules + s.pick("", "", "/") + s.pattern(name))
    s.add(name)
    s.scatter(inner, name, name)


def _negation(s: Sketch, _: object) -> None:
    home, folder, name = s.home(), s.pick(*FOLDERS), s.name()
    lines = s.pick(
        (s.wild(name), f"!{name}"),
        (f"!{name}", s.wild(name)),
        (folder, f"!{folder}/{name}"),
        (f"{folder}/*", f"!{folder}/{name}"),
        ("*", "!*/", f"!{s.wild(name)}"),
        (f"{folder[:2]}*", f"!{folder}"),
    )
    s.rule(home, *lines)
    s.add(f"{home}{folder}/{name}")
    s.scatter(home, name, s.name())


def _anchors(s: Sketch, _: object) -> None:
    home, folder, name = s.home(), s.pick(*FOLDERS), s.name()
    pattern = s.pattern(name)
    s.rule(
        home, s.pick(f"/{pattern}", f"/{folder}", f"{folder}/{pattern}", f"/{folder}/{pattern}", f"*/{name}")
    )
    for above in (home, s.under(home, 1, 1)):
        s.add(above + name)
        s.add(f"{above}{folder}/{name}")


def _double_star(s: Sketch, _: object) -> None:
    home, folder, name = s.home(), s.pick(*FOLDERS), s.name()
    pattern = s.pattern(name)
    lines = s.pick(
        (f"**/{pattern}",),
        (f"**/{folder}/{pattern}",),
        (f"{folder}/**/{pattern}",),
        (f"{folder}/**", f"!{name}"),
        (f"{folder}/**/",),
        (f"{folder}/**{name[2:]}",),
    )
    s.rule(home, *lines)
    s.add(f"{home}{folder}/{name}")
    s.add(s.under(f"{home}{folder}/", 1) + name)
    s.add(f"{s.under(home, 1)}{folder}/{name}")


def _classes(s: Sketch, _: object) -> None:
    home, stem, extension = s.home(), s.stem(), s.extension()
    s.rule(home, stem + s.pick(*_CLASSES) + s.pick(extension, ".*"))
    s.scatter(home, *(stem + character + extension for character in s.random.sample("07abxB]-", 4)))


def _escapes(s: Sketch, _: object) -> None:
    home, stem, extension = s.home(), s.stem(), s.extension()
    special = s.pick(*"#!*?[\\x")
    before, after = ("", stem + extension) if special in "#!" else (stem, extension)
    s.rule(home, before + s.pick("\\", "\\", "\\", "") + special + after)
    s.scatter(home, before + special + after, f"{before}x{after}")


def _trailing_spaces(s: Sketch, _: object) -> None:
    home, name = s.home(), s.name()
    s.rule(home, s.pick(f"{name} ", f"{s.wild(name)}   ", f"{name}\\ ", f"{name}\\  ", f" {name} "))
    s.scatter(home, name, s.pick(f"{name} ", f"{name} ", f" {name}"))


def _directory_only(s: Sketch, _: object) -> None:
    home, name = s.home(), s.pick(*FOLDERS)
    s.rule(home, s.pick(f"{name}/", f"{name}/", f"{name[:2]}*/", f"*/{name}/"))
    s.add(f"{s.under(home, 0, 1)}{name}/{s.name()}")
    s.add(s.under(home, 1) + name)


GIT_KINDS = (
    BehaviourKind("nested-files", "Rule files in subfolders", _nested_files),
    BehaviourKind("negation", "Rules that start with !", _negation),
    BehaviourKind("anchors", "Patterns with a leading or inner slash", _anchors),
    BehaviourKind("directory-only", "Patterns with a trailing slash", _directory_only),
    BehaviourKind("double-star", "** as any number of folders", _double_star),
    BehaviourKind("classes", "Character classes", _classes),
    BehaviourKind("escapes", "Backslash escapes", _escapes),
    BehaviourKind("trailing-spaces", "Spaces at the end of a line", _trailing_spaces),
)
