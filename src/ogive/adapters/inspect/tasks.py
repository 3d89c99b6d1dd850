"""Registers each family as the Inspect task `ogive/NAME`. Inspect imports this whenever it starts."""

import secrets
from collections.abc import Callable, Iterable
from importlib.metadata import version
from typing import Any

from inspect_ai import Task, task

from ogive.adapters.inspect.scoring import verdict
from ogive.core.errors import UsageError
from ogive.families.registry import family_class, family_label, family_names, load_family, split_spec

_SETTINGS = (
    *("seed", "trials", "precision", "schedule", "levels"),
    *("minutes", "episode_tokens", "sandbox", "concurrency", "retries"),
)
# Inspect builds a task afresh for each model, and all of them must meet the same cases.
_SEED = secrets.token_hex(16)


@task(name="family")
def any_family(family: str | list[str] | None = None, **arguments: Any) -> Task:
    """A family named as after `ogive run -f`, such as a file of the user's own."""
    if not family:
        raise UsageError("The task ogive/family needs a family. Name one, as in -T family=./mine.py.")
    return _family_task(_as_typed(family), arguments)


def _family_task(name: str, arguments: dict[str, Any]) -> Task:
    from ogive.adapters.inspect.sample_source import Cases, episode

    given = {key: value for key, value in arguments.items() if value is not None}
    _check_names(name, given)
    settings = {key: given.pop(key) for key in _SETTINGS if key in given}
    settings["seed"] = _as_typed(settings.get("seed", _SEED))
    if "levels" in settings:
        settings["levels"] = _as_typed(settings["levels"]).split(",")
    options = ",".join(f"{key}={_as_typed(value)}" for key, value in given.items())
    separator = "," if "=" in name else ":"
    spec = f"{name}{separator}{options}" if options else name
    family, cases = load_family(spec), Cases(spec, settings)
    return Task(
        dataset=cases,
        solver=episode(cases),
        scorer=verdict(),
        fail_on_error=False,  # A fault's case is played again, and the source fails the task in an outage.
        display_name=family_label(family),
        description=family.summary,
        version=family.version,
        metadata={"ogive": version("ogive"), "seed": settings["seed"]},
    )


def _check_names(family: str, arguments: Iterable[str]) -> None:
    options = family_class(split_spec(family)[0]).Options
    known = [*_SETTINGS, *(field.alias or name for name, field in options.model_fields.items())]
    for name in arguments:
        if name not in known and options.model_config.get("extra") == "forbid":
            raise UsageError.unknown("task argument", name, known)


def _as_typed(value: object) -> str:
    """A value as the user typed it, before Inspect's command line split it at its commas."""
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def _task_function(name: str) -> Callable[..., Task]:
    def named_family(**arguments: Any) -> Task:
        return _family_task(name, arguments)

    return named_family


for _name in family_names():
    task(name=_name)(_task_function(_name))
