"""From `name:option=value,...` to a family."""

import re
from importlib import import_module

from ogive.core.errors import UsageError
from ogive.core.family import Family
from ogive.core.moves import Json
from ogive.core.settings import validated
from ogive.core.studies import Condition

# Imported on demand, so that a run pays only for the families that it plays.
BUILT_IN = {
    "sat": "sat:Sat",
    "sat-size": "sat:SatSize",
    "arithmetic": "arithmetic:Arithmetic",
    "constraints": "constraints:Constraints",
    "constraints-shell": "constraints_shell:ConstraintsShell",
    "oracle": "oracle:Oracle",
    "clone-gitignore": "clone:CloneGitignore",
    "clone": "clone:Clone",
    "codebase": "codebase:Codebase",
    "inventory": "inventory:Inventory",
}

# A comma separates options only before another `name=`, so a value may hold commas.
_NEXT_OPTION = re.compile(r",\s*(?=[A-Za-z][\w-]*=)")


def family_class(name: str) -> type[Family]:
    if name not in BUILT_IN:
        raise UsageError.unknown("family", name, BUILT_IN)
    module, _, attribute = BUILT_IN[name].partition(":")
    found: type[Family] = getattr(import_module(f"ogive.families.{module}"), attribute)
    return found


def build_family(name: str, options: Json) -> Family:
    kind = family_class(name)
    values = {key.replace("-", "_"): value for key, value in options.items()}
    return kind(validated(kind.Options, values, f"{kind.name} option"))


def load_family(spec: str) -> Family:
    name, _, rest = spec.strip().partition(":")
    options: dict[str, str] = {}
    for pair in _NEXT_OPTION.split(rest) if rest else ():
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not equals or key in options:
            raise UsageError(
                f"Cannot read the option {pair!r} of {name}. Write each option once, as {name}:option=value."
            )
        options[key] = value
    return build_family(name, options)


def installed_family(condition: Condition) -> Family | None:
    """The family that a stored condition was played with, if that version of it is here."""
    try:
        family = build_family(condition.family_name, condition.options)
    except UsageError:
        return None
    return family if family.version == condition.family_version else None


def family_label(family: Family) -> str:
    """Its name with the options that differ from their defaults, as a user would type it."""
    changed = family.options.model_dump(mode="json", exclude_defaults=True)
    pairs = (
        f"{key.replace('_', '-')}={str(value).lower() if isinstance(value, bool) else value}"
        for key, value in changed.items()
    )
    return f"{family.name}:{','.join(pairs)}" if changed else family.name
