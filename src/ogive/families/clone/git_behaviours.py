"""The features of .gitignore that hidden trees cover."""

from ogive.families.clone.tree_builder import FOLDERS, BehaviourKind, TreeBuilder

GIT_SYNTAX = {"rule_file": ".gitignore", "comment": "#", "keep": "!", "any": "*", "one": "?"}

_CLASSES = (
    *("[0-9]", "[a-c]", "[abx]", "[!0-9]", "[^a-c]", "[A-Z]", "[a-c7]", "[]a]", "[a-]", "[!]]", r"[\]7]"),
    *("[[:digit:]]", "[[:alpha:]]", "[[:upper:]7]", "[![:alnum:]]", "[a"),
)


def _nested_files(b: TreeBuilder, _: object) -> None:
    inner, name = b.subfolder("", 1), b.name()
    prefix = ""
    if b.chance(0.4):
        b.add_rules("", b.wildcard(name))
        prefix = "!"
    b.add_rules(inner, prefix + b.pick("", "", "/") + b.pattern(name))
    b.add(name)
    b.add_below(inner, name, name)


def _negation(b: TreeBuilder, _: object) -> None:
    base, folder, name = b.rule_folder(), b.pick(*FOLDERS), b.name()
    lines = b.pick(
        (b.wildcard(name), f"!{name}"),
        (f"!{name}", b.wildcard(name)),
        (folder, f"!{folder}/{name}"),
        (f"{folder}/*", f"!{folder}/{name}"),
        ("*", "!*/", f"!{b.wildcard(name)}"),
        (f"{folder[:2]}*", f"!{folder}"),
    )
    b.add_rules(base, *lines)
    b.add(f"{base}{folder}/{name}")
    b.add_below(base, name, b.name())


def _anchors(b: TreeBuilder, _: object) -> None:
    base, folder, name = b.rule_folder(), b.pick(*FOLDERS), b.name()
    pattern = b.pattern(name)
    line = b.pick(f"/{pattern}", f"/{folder}", f"{folder}/{pattern}", f"/{folder}/{pattern}", f"*/{name}")
    b.add_rules(base, line)
    for above in (base, b.subfolder(base, 1, 1)):
        b.add(above + name)
        b.add(f"{above}{folder}/{name}")


def _double_star(b: TreeBuilder, _: object) -> None:
    base, folder, name = b.rule_folder(), b.pick(*FOLDERS), b.name()
    pattern = b.pattern(name)
    lines = b.pick(
        (f"**/{pattern}",),
        (f"**/{folder}/{pattern}",),
        (f"{folder}/**/{pattern}",),
        (f"{folder}/**", f"!{name}"),
        (f"{folder}/**/",),
        (f"{folder}/**{name[2:]}",),
    )
    b.add_rules(base, *lines)
    b.add(f"{base}{folder}/{name}")
    b.add(b.subfolder(f"{base}{folder}/", 1) + name)
    b.add(f"{b.subfolder(base, 1)}{folder}/{name}")


def _classes(b: TreeBuilder, _: object) -> None:
    base, stem, extension = b.rule_folder(), b.stem(), b.extension()
    b.add_rules(base, stem + b.pick(*_CLASSES) + b.pick(extension, ".*"))
    b.add_below(base, *(stem + character + extension for character in b.random.sample("07abxB]-", 4)))


def _escapes(b: TreeBuilder, _: object) -> None:
    base, stem, extension = b.rule_folder(), b.stem(), b.extension()
    special = b.pick(*"#!*?[\\x")
    before, after = ("", stem + extension) if special in "#!" else (stem, extension)
    b.add_rules(base, before + b.pick("\\", "\\", "\\", "") + special + after)
    b.add_below(base, before + special + after, f"{before}x{after}")


def _trailing_spaces(b: TreeBuilder, _: object) -> None:
    base, name = b.rule_folder(), b.name()
    b.add_rules(base, b.pick(f"{name} ", f"{b.wildcard(name)}   ", f"{name}\\ ", f"{name}\\  ", f" {name} "))
    b.add_below(base, name, b.pick(f"{name} ", f"{name} ", f" {name}"))


def _directory_only(b: TreeBuilder, _: object) -> None:
    base, name = b.rule_folder(), b.pick(*FOLDERS)
    b.add_rules(base, b.pick(f"{name}/", f"{name}/", f"{name[:2]}*/", f"*/{name}/"))
    b.add(f"{b.subfolder(base, 0, 1)}{name}/{b.name()}")
    b.add(b.subfolder(base, 1) + name)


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
