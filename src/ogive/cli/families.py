"""`ogive families`: list the kinds of task."""

from typing import TYPE_CHECKING, Any

from ogive.cli.output import JsonFlag, print_json, tell
from ogive.core.cases import has_levels
from ogive.core.errors import UsageError
from ogive.core.text import printable

if TYPE_CHECKING:
    from ogive.core.family import Family


def families(json: JsonFlag = False) -> None:
    """List the families, with their dials and options."""
    from ogive.families.registry import family_names, load_family

    listed = []
    for name in family_names():
        try:
            listed.append(_described(load_family(name)))
        except UsageError as error:
            tell(f"Skipped {name}: {error}")
    if json:
        print_json({"families": listed})
    else:
        print(printable("\n\n".join(map(_as_text, listed))))


def _described(family: "Family") -> dict[str, Any]:
    defaults = family.options.model_dump(mode="json")
    return {
        "name": family.name,
        "summary": family.summary,
        "version": family.version,
        "dial": family.dial,
        "schedule": family.design.schedule,
        "trials": family.design.trials,
        "sandboxed": family.design.sandboxed,
        "options": [
            {
                "name": name.replace("_", "-"),
                "default": defaults[name],
                "description": field.description or "",
            }
            for name, field in family.Options.model_fields.items()
        ],
    }


def _as_text(family: dict[str, Any]) -> str:
    dial = family["dial"]
    lines = [f"{family['name']}: {family['summary']}"]
    if has_levels(dial):
        lines.append(
            f"  dial: {dial.name}, {dial.low:g} to {dial.high:g}{', logarithmic' if dial.log else ''}"
        )
    for option in family["options"]:
        default = "" if option["default"] is None else str(option["default"]).lower()
        lines.append(f"  {option['name']}={default}  {option['description']}")
    return "\n".join(lines)
