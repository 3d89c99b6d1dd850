"""Hidden behaviours that depend on nothing but a file's path and the text of the rule files."""

from ogive.families.clone.tree_builder import FOLDERS, WORDS, BehaviourKind, TreeBuilder

# Whatever a tool's manual leaves unused can serve as a hidden mark.
MARKS = tuple("!+^~=@&%$;:<>|#*?,")


def _anchor_mark(b: TreeBuilder, mark: str) -> None:
    base, name = b.rule_folder(), b.name()
    b.add_rules(base, mark + b.pattern(name))
    b.add(base + name)
    b.add(b.subfolder(base, 1) + name)


def _folder_or_file_mark(b: TreeBuilder, mark: str) -> None:
    base, name = b.rule_folder(), b.pick(*FOLDERS)
    b.add_rules(base, b.pick(name, name, name[:2] + b.any) + mark)
    b.add(f"{b.subfolder(base, 0, 1)}{name}/{b.name()}")
    b.add(b.subfolder(base, 1) + name)


def _digit_wildcard(b: TreeBuilder, mark: str) -> None:
    base, stem, extension = b.rule_folder(), b.stem(), b.extension()
    b.add_rules(base, stem + mark + b.pick(extension, b.any))
    b.add_below(base, stem + b.pick(*"0123456789") + extension, stem + b.pick("s", "x", "12", "") + extension)


def _alternatives(b: TreeBuilder, mark: str) -> None:
    base, names = b.rule_folder(), [b.name() for _ in range(b.pick(2, 2, 3))]
    b.add_rules(base, mark.join(map(b.pattern, names)))
    b.add_below(base, *names)


def _priority_mark(b: TreeBuilder, mark: str) -> None:
    base, name = b.rule_folder(), b.name()
    inner = b.subfolder(base, 0, 1)
    b.add_rules(base, mark + b.pattern(name))
    b.add_rules(inner, b.keep + b.pattern(name))
    b.add_below(inner, name)


def _trailing_comments(b: TreeBuilder, _: object) -> None:
    base, name = b.rule_folder(), b.name()
    b.add_rules(base, f"{b.pattern(name)}{b.pick(' ', '  ')}{b.syntax['comment']} {b.pick(*WORDS)}")
    b.add_below(base, name)


def _end_marker(b: TreeBuilder, marker: str) -> None:
    base, before, after = b.rule_folder(), b.name(), b.name()
    b.add_rules(base, b.pattern(before), marker, b.pattern(after))
    b.add_below(base, before, after)


def _rule_limit(b: TreeBuilder, limit: int) -> None:
    base, names = b.rule_folder(), [b.name() for _ in range(limit + b.pick(1, 2))]
    b.add_rules(base, *names)
    b.add_below(base, *names[-3:])


def _ignore_case(b: TreeBuilder, _: object) -> None:
    base, stem, extension = b.rule_folder(), b.stem(), b.extension()
    upper = b.pick(stem.upper(), stem.title()) + b.pick(extension, extension.upper())
    in_rule, on_disk = b.shuffled(stem + extension, upper)
    b.add_rules(base, b.pattern(in_rule))
    b.add_below(base, on_disk)


def _extension_case(b: TreeBuilder, _: object) -> None:
    base, stem, extension = b.rule_folder(), b.stem(), b.extension()
    b.add_rules(base, b.pick(stem, b.any) + extension)
    b.add_below(base, stem + extension.upper(), stem.title() + extension)


def _dash_is_underscore(b: TreeBuilder, _: object) -> None:
    base, stem, name = b.rule_folder(), b.stem(), b.name()
    b.add_rules(base, stem + b.pick("-", "_") + b.pick(name, b.any))
    b.add_below(base, f"{stem}-{name}", f"{stem}_{name}")


def _dotfiles(b: TreeBuilder, _: object) -> None:
    base, name = b.rule_folder(), b.name()
    b.add_rules(base, b.pick(b.any, b.any, b.any, b.one, f".{b.any}") + name[b.pick(0, name.index(".")) :])
    b.add_below(base, f".{name}", name)


def _wildcard_needs_one(b: TreeBuilder, _: object) -> None:
    base, stem, extension = b.rule_folder(), b.stem(), b.extension()
    b.add_rules(base, b.pick(stem + b.any + extension, b.any + stem + extension, stem + extension + b.any))
    b.add_below(base, stem + extension, f"{stem}s{extension}")


def _bare_stem(b: TreeBuilder, _: object) -> None:
    base, stem = b.rule_folder(), b.stem()
    b.add_rules(base, stem)
    b.add_below(base, stem + b.extension(), stem + b.pick("", "s") + b.pick("", b.extension()))


def _backup_suffix(b: TreeBuilder, suffix: str) -> None:
    base, stem, extension = b.rule_folder(), b.stem(), b.extension()
    b.add_rules(base, b.pick(stem, b.any) + extension)
    b.add_below(base, stem + extension + suffix, b.name() + suffix)


def _floating_paths(b: TreeBuilder, _: object) -> None:
    base, folder, name = b.rule_folder(), b.pick(*FOLDERS), b.name()
    b.add_rules(base, f"{folder}/{b.pattern(name)}")
    b.add(f"{base}{folder}/{name}")
    b.add(f"{b.subfolder(base, 1)}{folder}/{name}")


def _conflict(b: TreeBuilder, _: object) -> None:
    base, name = b.rule_folder(), b.name()
    skip, keep = b.shuffled(b.pattern(name), b.wildcard(name))
    b.add_rules(base, *b.shuffled(skip, b.keep + keep))
    b.add_below(base, name)


def _nested_conflict(b: TreeBuilder, _: object) -> None:
    base, name, signs = b.rule_folder(), b.name(), b.shuffled("", b.keep)
    inner = b.subfolder(base, 1, 1)
    b.add_rules(base, signs[0] + b.pattern(name))
    b.add_rules(inner, signs[1] + b.pattern(name))
    b.add(b.subfolder(inner, 0, 1) + name)


def _sealed_folders(b: TreeBuilder, _: object) -> None:
    base, folder, name = b.rule_folder(), b.pick(*FOLDERS), b.name()
    inner = f"{b.subfolder(base, 0, 1)}{folder}/"
    for where, line in b.shuffled((base, folder), (b.pick(base, inner), b.keep + b.pattern(name))):
        b.add_rules(where, line)
    b.add(inner + name)


def _local_keeps(b: TreeBuilder, _: object) -> None:
    base, name = b.rule_folder(), b.name()
    b.add_rules(base, *b.shuffled(b.wildcard(name), b.keep + name))
    b.add(base + name)
    b.add(b.subfolder(base, 1) + name)


def _inheritance(b: TreeBuilder, directive: object) -> None:
    base, name, other = b.rule_folder(), b.name(), b.name()
    inner = b.subfolder(base, 1, 1)
    b.add_rules(base, b.pattern(name))
    if isinstance(directive, str):
        b.add_rules(inner, directive)
    b.add_rules(inner, b.pattern(other))
    b.add(base + name)
    b.add_below(inner, name, other)


def _reach(b: TreeBuilder, limit: int) -> None:
    base, name = b.rule_folder(), b.name()
    b.add_rules(base, b.pattern(name))
    b.add(b.subfolder(base, limit, limit) + name)
    b.add(b.subfolder(base, limit + 1, limit + 2) + name)


def _second_rule_file(b: TreeBuilder, suffix: str) -> None:
    base, name = b.rule_folder(), b.name()
    prefix = ""
    if b.chance(0.3):
        b.add_rules(base, b.wildcard(name))
        prefix = b.keep
    b.add_rules(base, prefix + b.pattern(name), suffix=suffix)
    b.add_below(base, name)


def _depth_limit(b: TreeBuilder, limit: int) -> None:
    b.add(b.subfolder("", limit, limit) + b.name())
    b.add(b.subfolder("", limit + 1, limit + 2) + b.name())


def _built_in_folder(b: TreeBuilder, folder: str) -> None:
    inner, name = f"{b.subfolder('', 0, 1)}{folder}/", b.name()
    b.add_below(inner, name, b.name())
    if b.chance(0.3):
        b.add_rules("", b.keep + name)


def _protected_name(b: TreeBuilder, start: str) -> None:
    base, extension = b.rule_folder(), b.extension()
    b.add_rules(base, b.any + extension)
    b.add_below(base, start + b.pick("", "", "2", f"-{b.stem()}") + extension, b.stem() + extension)


def _long_names(b: TreeBuilder, limit: int) -> None:
    for _ in range(2):
        extension, words = b.extension(), "_".join(b.stem() for _ in range(15))
        b.add_below("", words[: b.near(limit, 6) - len(extension)] + extension)


PATH_KINDS = (
    BehaviourKind(
        "anchor-mark", "A leading mark ties a name to the rule file's own folder", _anchor_mark, MARKS
    ),
    BehaviourKind(
        "folder-mark", "A trailing mark makes a pattern match folders only", _folder_or_file_mark, MARKS
    ),
    BehaviourKind(
        "file-mark", "A trailing mark makes a pattern match files only", _folder_or_file_mark, MARKS
    ),
    BehaviourKind("digit-wildcard", "A third wildcard matches one digit", _digit_wildcard, MARKS),
    BehaviourKind("alternatives", "A mark separates several patterns on one line", _alternatives, MARKS),
    BehaviourKind("priority-mark", "A leading mark makes a rule beat the unmarked", _priority_mark, MARKS),
    BehaviourKind("trailing-comments", "A comment may follow a pattern", _trailing_comments),
    BehaviourKind(
        "end-marker", "A special line ends a rule file", _end_marker, ("---", "END", "__END__", "...", "stop")
    ),
    BehaviourKind("rule-limit", "Only the first rules of a file count", _rule_limit, (4, 5, 6, 7, 8)),
    BehaviourKind("ignore-case", "Patterns match in either case", _ignore_case),
    BehaviourKind("extension-case", "A file's extension is matched in lower case", _extension_case),
    BehaviourKind("dash-is-underscore", "Dashes and underscores match each other", _dash_is_underscore),
    BehaviourKind("wildcards-spare-dotfiles", "Wildcards do not match a leading dot", _dotfiles),
    BehaviourKind(
        "wildcard-needs-one", "The long wildcard needs at least one character", _wildcard_needs_one
    ),
    BehaviourKind("bare-stem", "A plain word also matches with any extension", _bare_stem),
    BehaviourKind(
        "backup-suffix",
        "A backup is matched by its original's name",
        _backup_suffix,
        (".bak", ".orig", ".old", ".prev", ".1"),
    ),
    BehaviourKind("floating-paths", "A pattern with a slash matches at any depth", _floating_paths),
    BehaviourKind("first-match-wins", "In one folder's rules the first match wins", _conflict),
    BehaviourKind("longest-wins", "The longest pattern wins", _conflict),
    BehaviourKind("literal-wins", "A pattern without wildcards beats one with them", _conflict),
    BehaviourKind("keep-wins", "A keep rule beats a skip rule, wherever they stand", _conflict),
    BehaviourKind("outer-wins", "An outer rule file beats an inner one", _nested_conflict),
    BehaviourKind("sealed-folders", "No keep rule reaches into a skipped folder", _sealed_folders),
    BehaviourKind("local-keeps", "Keep rules are not inherited by subfolders", _local_keeps),
    BehaviourKind("nearest-only", "Only the nearest rule file counts", _inheritance),
    BehaviourKind(
        "stop-inheriting",
        "A special line drops the inherited rules",
        _inheritance,
        ("root", "reset", "standalone", "fresh", "TOP"),
    ),
    BehaviourKind("reach", "Rules reach only so many levels down", _reach, (2, 3)),
    BehaviourKind(
        "second-rule-file",
        "A second rule file is read after the first",
        _second_rule_file,
        (".local", ".user", ".extra", "2", ".site"),
    ),
    BehaviourKind("depth-limit", "Files below some depth are skipped", _depth_limit, (4, 5, 6)),
    BehaviourKind(
        "built-in-folder",
        "A folder of some name is skipped unless a rule matches",
        _built_in_folder,
        ("tmp", "cache", "vendor", "scratch", "attic", "target"),
    ),
    BehaviourKind(
        "protected-name",
        "Files whose names start in some way are always kept",
        _protected_name,
        ("README", "LICENSE", "NOTICE", "manifest", "CHANGES"),
    ),
    BehaviourKind("long-names", "Files with long names are skipped", _long_names, tuple(range(23, 33))),
)

# No tool has two of one group, since one would mask the other or blur what the other does.
CLASHES = (
    ("first-match-wins", "longest-wins", "keep-wins"),
    ("longest-wins", "literal-wins"),
    ("outer-wins", "keep-wins", "nearest-only"),
    ("local-keeps", "outer-wins"),
    ("local-keeps", "sealed-folders"),
    ("nearest-only", "stop-inheriting"),
    ("ignore-case", "extension-case"),
    ("executables-kept", "executables-dodge-wildcards"),
    ("nearest-only", "read-only-rules-win"),
    ("outer-wins", "read-only-rules-win"),
    ("size-limit", "long-lines"),
)
