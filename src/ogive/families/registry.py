"""From `name@version:option=value,...` to a family. The version and the options may be left out."""

import os
import re
from importlib import import_module
from pathlib import Path

from ogive.core.errors import UsageError
from ogive.core.family import Family
from ogive.core.moves import Json
from ogive.core.settings import validated
from ogive.core.study_records import Condition
from ogive.core.tables.parquet import PARQUET_SUFFIXES
from ogive.core.tables.spreadsheets import SPREADSHEET_SUFFIXES
from ogive.families.plugins import family_in_file, family_of_plugin, installed_plugins

# Imported on demand, so that a run pays only for the families that it plays.
BUILT_IN = {
    "digits": "digits:Digits",
    "recall": "recall:Recall",
    "sat": "sat:Sat",
    "sat-size": "sat:SatSize",
    "arithmetic": "arithmetic:Arithmetic",
    "constraints": "constraints:Constraints",
    "constraints-shell": "constraints_shell:ConstraintsShell",
    "oracle": "oracle:Oracle",
    "oracle-tools": "oracle.with_tools:OracleTools",
    "clone-gitignore": "clone:CloneGitignore",
    "clone": "clone:Clone",
    "codebase": "codebase:Codebase",
    "inventory": "inventory:Inventory",
    "inventory-estate": "inventory.outages.family:InventoryEstate",
}
_NEED_FILES_OR_SERVERS = ("codebase", "inventory")
_SHIPPED = {**BUILT_IN, "reasoning-gym": "reasoning_gym:ReasoningGym"}

_QUESTION_SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", *PARQUET_SUFFIXES, *SPREADSHEET_SUFFIXES)
_FILE = re.compile(
    rf"([^=]+?(?:\.py|(?i:{'|'.join(map(re.escape, _QUESTION_SUFFIXES))})))(?::(.*))?", re.DOTALL
)
_GRADER_FILE = re.compile(r"((?:^|,)\s*grader\s*=\s*)([^=]+?\.py)\b")
# A comma separates options only before another `name=`, so a value may hold commas.
_NEXT_OPTION = re.compile(r",\s*(?=[A-Za-z][\w-]*=)")


def family_names() -> list[str]:
    return list(dict.fromkeys([*_SHIPPED, *installed_plugins()]))


def family_class(name: str) -> type[Family]:
    """The latest version, or the one that follows an @, as in `oracle@1`."""
    plain = unversioned(name)
    latest = _latest_class(plain)
    if plain == name:
        return latest
    versions = {f"{plain}@{cls.version}": cls for cls in (*latest.earlier_versions, latest)}
    if name not in versions:
        raise UsageError(f"There is no version {name}. Choose from: {', '.join(versions)}.")
    return versions[name]


def unversioned(name: str) -> str:
    return name if is_file(name) or is_question_file(name) else name.partition("@")[0]


def latest_version(name: str) -> int:
    return _latest_class(name).version


def _latest_class(name: str) -> type[Family]:
    if name in _SHIPPED:
        module, _, attribute = _SHIPPED[name].partition(":")
        found: type[Family] = getattr(import_module(f"ogive.families.{module}"), attribute)
        return found
    if is_question_file(name):
        from ogive.families.questions.family import family_of_file

        return family_of_file(Path(name))
    if is_file(name):
        found = family_in_file(name)
    elif name in installed_plugins():
        found = family_of_plugin(name)
    elif Path(name).suffix:
        raise UsageError(
            f"Unknown family {name!r}. A family's file ends in .py, and a file of questions in one of "
            f"{', '.join(_QUESTION_SUFFIXES)}."
        )
    else:
        raise UsageError.unknown("family", name, family_names())
    if found.name in _SHIPPED:
        raise UsageError(f"The family in {name} takes the name of ogive's own {found.name}. Rename it.")
    return found


def is_file(name: str) -> bool:
    return name.endswith(".py")


def is_question_file(name: str) -> bool:
    return name.lower().endswith(_QUESTION_SUFFIXES)


def is_self_contained(family: Family) -> bool:
    """Whether it only calculates, so that any process can generate its cases from its options."""
    ours = type(family).__module__.startswith("ogive.families.")
    return ours and family.name in BUILT_IN and family.name not in _NEED_FILES_OR_SERVERS


def is_plugin(name: str) -> bool:
    return is_file(name) or (name not in _SHIPPED and name in installed_plugins())


def split_spec(spec: str | os.PathLike[str]) -> tuple[str, str]:
    """The name or the file's full path, and the options."""
    if not isinstance(spec, str | os.PathLike):
        raise UsageError(f"Cannot read the family {spec!r}. Give its name, or the path of its file.")
    spec = os.fspath(spec).strip()
    file = _FILE.fullmatch(spec)
    if file:
        return str(Path(file[1]).expanduser().resolve()), file[2] or ""
    name, _, options = spec.partition(":")
    return name, options


def with_paths_beside(spec: str, folder: Path | None) -> str:
    """A file of questions, and its grader's, by their paths from `folder`. Any other family as it is."""
    file = _FILE.fullmatch(spec.strip())
    if folder is None or not file or not is_question_file(file[1]):
        return spec

    def beside(path: str) -> str:
        return str(folder / Path(path).expanduser())

    options = _GRADER_FILE.sub(lambda found: found[1] + beside(found[2]), file[2] or "")
    return f"{beside(file[1])}:{options}" if options else beside(file[1])


def build_family(name: str, options: Json) -> Family:
    cls = family_class(name)
    values = {key.replace("-", "_"): value for key, value in options.items()}
    return cls(validated(cls.Options, values, f"{cls.name} option"))


def load_family(spec: str) -> Family:
    name, rest = split_spec(spec)
    if not rest:
        return build_family(name, {})
    options: dict[str, str] = {}
    for pair in _NEXT_OPTION.split(rest):
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not equals or key in options:
            raise UsageError(
                f"Cannot read the option {pair!r} of {name}. Write each option once, as {name}:option=value."
            )
        options[key] = value
    return build_family(name, options)


def installed_family(condition: Condition) -> Family | None:
    """The family that a stored condition was played with, if that version of it is here."""
    name = condition.family_name
    if not (is_file(name) or is_question_file(name)):
        name += f"@{condition.family_version}"
    try:
        family = build_family(name, condition.options)
    except UsageError:
        return None
    if is_question_file(name):  # Or it would read them from the file, which may have changed or gone.
        family.dial, family.design = condition.dial, condition.design
    return family if family.version == condition.family_version else None


def with_version(spec: str, version: int | str) -> str:
    """`oracle:option=value` as `oracle@1:option=value`."""
    name, colon, options = spec.partition(":")
    return f"{name}@{version}{colon}{options}"


def family_label(family: Family) -> str:
    """Its name with the options that differ from their defaults, as a user would type it."""
    options = family.options.model_dump(mode="json", exclude_defaults=True)
    if is_question_file(family.name) and "grader" in options:
        options["grader"] = Path(options["grader"]).name  # So that a project can move and keep its rows.
    return with_options(family.name, options)


def with_options(name: str, options: Json) -> str:
    pairs = []
    for key, value in options.items():
        text = str(value).lower() if isinstance(value, bool) else value
        pairs.append(f"{key.replace('_', '-')}={text}")
    return f"{name}:{','.join(pairs)}" if pairs else name
