"""Hidden behaviours that depend on nothing but a file's path and the text of the rule files."""

from ogive.families.clone.sketch import FOLDERS, WORDS, BehaviourKind, Sketch

# Whatever a tool's manual leaves unused can serve as a hidden mark.
MARKS = tuple("!+^~=@&%$;:<>|#*?,")


def _anchor_mark(s: Sketch, mark: str) -> None:
    home, name = s.home(), s.name()
    s.rule(home, mark + s.pattern(name))
    s.add(home + name)
    s.add(s.under(home, 1) + name)


def _folder_or_file_mark(s: Sketch, mark: str) -> None:
    home, name = s.home(), s.pick(*FOLDERS)
    s.rule(home, s.pick(name, name, name[:2] + s.any) + mark)
    s.add(f"{s.under(home, 0, 1)}{name}/{s.name()}")
    s.add(s.under(home, 1) + name)


def _digit_wildcard(s: Sketch, mark: str) -> None:
    home, stem, extension = s.home(), s.stem(), s.extension()
    s.rule(home, stem + mark + s.pick(extension, s.any))
    s.scatter(home, stem + s.pick(*"0123456789") + extension, stem + s.pick("s", "x", "12", "") + extension)


def _alternatives(s: Sketch, mark: str) -> None:
    home, names = s.home(), [s.name() for _ in range(s.pick(2, 2, 3))]
    s.rule(home, mark.join(map(s.pattern, names)))
    s.scatter(home, *names)


def _priority_mark(s: Sketch, mark: str) -> None:
    home, name = s.home(), s.name()
    inner = s.under(home, 0, 1)
    s.rule(home, mark + s.pattern(name))
    s.rule(inner, s.keep + s.pattern(name))
    s.scatter(inner, name)


def _trailing_comments(s: Sketch, _: object) -> None:
    home, name = s.home(), s.name()
    s.rule(home, f"{s.pattern(name)}{s.pick(' ', '  ')}{s.syntax['comment']} {s.pick(*WORDS)}")
    s.scatter(home, name)


def _end_marker(s: Sketch, marker: str) -> None:
    home, before, after = s.home(), s.name(), s.name()
    s.rule(home, s.pattern(before), marker, s.pattern(after))
    s.scatter(home, before, after)


def _rule_limit(s: Sketch, most: int) -> None:
    home, names = s.home(), [s.name() for _ in range(most + s.pick(1, 2))]
    s.rule(home, *names)
    s.scatter(home, *names[-3:])


def _ignore_case(s: Sketch, _: object) -> None:
    home, stem, extension = s.home(), s.stem(), s.extension()
    loud = s.pick(stem.upper(), stem.title()) + s.pick(extension, extension.upper())
    in_rule, on_disk = s.shuffled(stem + extension, loud)
    s.rule(home, s.pattern(in_rule))
    s.scatter(home, on_disk)


def _extension_case(s: Sketch, _: object) -> None:
    home, stem, extension = s.home(), s.stem(), s.extension()
    s.rule(home, s.pick(stem, s.any) + extension)
    s.scatter(home, stem + extension.upper(), stem.title() + extension)


def _dash_is_underscore(s: Sketch, _: object) -> None:
    home, stem, name = s.home(), s.stem(), s.name()
    s.rule(home, stem + s.pick("-", "_") + s.pick(name, s.any))
    s.scatter(home, f"{stem}-{name}", f"{stem}_{name}")


def _dotfiles(s: Sketch, _: object) -> None:
    home, name = s.home(), s.name()
    s.rule(home, s.pick(s.any, s.any, s.any, s.one, f".{s.any}") + name[s.pick(0, name.index(".")) :])
    s.scatter(home, f".{name}", name)


def _wildcard_needs_one(s: Sketch, _: object) -> None:
    home, stem, extension = s.home(), s.stem(), s.extension()
    s.rule(home, s.pick(stem + s.any + extension, s.any + stem + extension, stem + extension + s.any))
    s.scatter(home, stem + extension, f"{stem}s{extension}")


def _bare_stem(s: Sketch, _: object) -> None:
    home, stem = s.home(), s.stem()
    s.rule(home, stem)
    s.scatter(home, stem + s.extension(), stem + s.pick("", "s") + s.pick("", s.extension()))


def _backup_suffix(s: Sketch, suffix: str) -> None:
    home, stem, extension = s.home(), s.stem(), s.extension()
    s.rule(home, s.pick(stem, s.any) + extension)
    s.scatter(home, stem + extension + suffix, s.name() + suffix)


def _floating_paths(s: Sketch, _: object) -> None:
    home, folder, name = s.home(), s.pick(*FOLDERS), s.name()
    s.rule(home, f"{folder}/{s.pattern(name)}")
    s.add(f"{home}{folder}/{name}")
    s.add(f"{s.under(home, 1)}{folder}/{name}")


def _rivals(s: Sketch, _: object) -> None:
    home, name = s.home(), s.name()
    skip, keep = s.shuffled(s.pattern(name), s.wild(name))
    s.rule(home, *s.shuffled(skip, s.keep + keep))
    s.scatter(home, name)


def _nested_rivals(s: Sketch, _: object) -> None:
    home, name, signs = s.home(), s.name(), s.shuffled("", s.keep)
    inner = s.under(home, 1, 1)
    s.rule(home, signs[0] + s.pattern(name))
    s.rule(inner, signs[1] + s.pattern(name))
    s.add(s.under(inner, 0, 1) + name)


def _sealed_folders(s: Sketch, _: object) -> None:
    home, folder, name = s.home(), s.pick(*FOLDERS), s.name()
    inner = f"{s.under(home, 0, 1)}{folder}/"
    for where, line in s.shuffled((home, folder), (s.pick(home, inner), s.keep + s.pattern(name))):
        s.rule(where, line)
    s.add(inner + name)


def _local_keeps(s: Sketch, _: object) -> None:
    home, name = s.home(), s.name()
    s.rule(home, *s.shuffled(s.wild(name), s.keep + name))
    s.add(home + name)
    s.add(s.under(home, 1) + name)


def _inheritance(s: Sketch, directive: object) -> None:
    home, name, other = s.home(), s.name(), s.name()
    inner = s.under(home, 1, 1)
    s.rule(home, s.pattern(name))
    s.rule(inner, *([directive] if isinstance(directive, str) else []), s.pattern(other))
    s.add(home + name)
    s.scatter(inner, name, other)


def _reach(s: Sketch, most: int) -> None:
    home, name = s.home(), s.name()
    s.rule(home, s.pattern(name))
    s.add(s.under(home, most, most) + name)
    s.add(s.under(home, most + 1, most + 2) + name)


def _second_rule_file(s: Sketch, suffix: str) -> None:
    home, name = s.home(), s.name()
    if overrules := s.chance(0.3):
        s.rule(home, s.wild(name))
    s.rule(home, s.keep * overrules + s.pattern(name), suffix=suffix)
    s.scatter(home, name)


def _depth_limit(s: Sketch, most: int) -> None:
    s.add(s.under("", most, most) + s.name())
    s.add(s.under("", most + 1, most + 2) + s.name())


def _built_in_folder(s: Sketch, folder: str) -> None:
    inner, name = f"{s.under('', 0, 1)}{folder}/", s.name()
    s.scatter(inner, name, s.name())
    if s.chance(0.3):
        s.rule("", s.keep + name)


def _protected_name(s: Sketch, start: str) -> None:
    home, extension = s.home(), s.extension()
    s.rule(home, s.any + extension)
    s.scatter(home, start + s.pick("", "", "2", f"-{s.stem()}") + extension, s.stem() + extension)


def _long_names(s: Sketch, most: int) -> None:
    for _ in range(2):
        extension, words = s.extension(), "_".join(s.stem() for _ in range(15))
        s.scatter("", words[: s.near(most, 6) - len(extension)] + extension)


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
    BehaviourKind("first-match-wins", "In one folder's rules the first match wins", _rivals),
    BehaviourKind("longest-wins", "The longest pattern wins", _rivals),
    BehaviourKind("literal-wins", "A pattern without wildcards beats one with them", _rivals),
    BehaviourKind("keep-wins", "A keep rule beats a skip rule, wherever they stand", _rivals),
    BehaviourKind("outer-wins", "An outer rule file beats an inner one", _nested_rivals),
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
