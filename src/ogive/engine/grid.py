"""A grid of settings: a player is measured at every combination of one value from each axis."""

import logging
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from pathlib import Path

from ogive.core.errors import UsageError
from ogive.core.moves import Json
from ogive.core.row_names import qualifier, text_mark
from ogive.core.settings import Settings
from ogive.core.text import clip
from ogive.engine.setting_values import merged, read_values, underscored
from ogive.players.unsent_settings import unsent_settings

_log = logging.getLogger(__name__)

_MAX_POINTS = 500
_MAX_NAME = 40
_OUTSIDE_CONDITION = ("trials", "precision", "repeats", "price", "concurrency", "retries", "debug", "meta")
_MERGED_BY_KEY = ("headers", "extra_body", "meta")
_NAMED_BY_VALUE = ("reasoning_effort", "upstream", "model", "schedule", "sandbox")
_NAMED_BY_HASH = ("base_url", "api_key_env")
_EXAMPLE = 'Write a list, as in reasoning-effort = ["low", "high"], or a table of named values.'


@dataclass(frozen=True)
class Value:
    name: str  # What it adds to a row's name, which may be nothing.
    settings: Json


@dataclass(frozen=True)
class Axis:
    name: str
    values: Sequence[Value]

    @property
    def varied(self) -> set[str]:
        """The settings that it gives. Of those that are merged by key, each key apart."""
        return {key for value in self.values for key in _keys(value.settings)}


def read_grid(table: object, folder: Path | None) -> list[Axis]:
    """`folder` is that of the study file, if any."""
    if not isinstance(table, Mapping):
        raise UsageError(f"The grid is not a table of settings. Put its axes under [grid]. {_EXAMPLE}")
    return [_axis(name, values, folder) for name, values in underscored(table).items()]


def check_grid(axes: Sequence[Axis], players: Sequence[str], flags: Json) -> None:
    """Refuse an axis that a flag would flatten, or that none of the players it is for can take."""
    for axis in axes:
        if overridden := axis.varied & _keys(flags):
            raise UsageError(
                f"{_spelt(min(overridden))} is given for the whole run, and the grid varies it. "
                "Leave out one or the other."
            )
        given = {name for value in axis.values for name in _condition_part(value.settings)}
        if given and all(given <= _not_taken(player) for player in players):
            raise UsageError(
                f"The grid varies {_spelt(axis.name)}, which {' and '.join(dict.fromkeys(players))} "
                "cannot take. Leave out that axis, or add a player that can."
            )


def grid_points(player: str, own: Json, axes: Sequence[Axis]) -> list[Json]:
    """The player's settings at each point. Under `grid` each has the names of its values."""
    for first, second in combinations(axes, 2):
        if shared := first.varied & second.varied:
            raise UsageError(
                f"The grid's axes {_spelt(first.name)} and {_spelt(second.name)} both set "
                f"{_spelt(min(shared))}. Keep it in one."
            )
    choices = [_values_for(player, own, axis) for axis in axes]
    count = math.prod(map(len, choices))
    if count > _MAX_POINTS:
        raise UsageError(f"The grid gives {player} {count:,} rows. Keep it to {_MAX_POINTS}.")
    points: list[Json] = []
    for values in product(*choices):
        names = [(axis.name, value.name) for axis, value in zip(axes, values, strict=True) if value.name]
        points.append({**merged(own, *(value.settings for value in values)), "grid": names})
    return points


def _values_for(player: str, own: Json, axis: Axis) -> list[Value]:
    """Without what the player cannot take, or has set for itself."""
    not_taken = _not_taken(player)
    if dropped := sorted({name for value in axis.values for name in value.settings} & not_taken):
        _log.warning(
            "Warning: %s takes no %s, so it is measured without that part of the grid.",
            player,
            " or ".join(map(_spelt, dropped)),
        )
    pinned = {name for name in own if name not in _MERGED_BY_KEY}
    values = _without(axis, not_taken | pinned)
    if len(values) == 1 and values != list(axis.values):
        return [Value("", values[0].settings)]
    return values


def _without(axis: Axis, names: set[str]) -> list[Value]:
    """The values that still differ, once those settings are left out."""
    kept: list[Value] = []
    for value in axis.values:
        settings = {name: each for name, each in value.settings.items() if name not in names}
        if all(_condition_part(settings) != _condition_part(other.settings) for other in kept):
            kept.append(Value(value.name, settings))
    return kept


def _not_taken(player: str) -> set[str]:
    names = set(unsent_settings(player))
    return names if player.startswith("agent/") else names | {"model"}


def _axis(name: str, given: object, folder: Path | None) -> Axis:
    if name in ("name", "players", "families"):
        raise UsageError(
            f"{name} is no axis. List players and families above [grid]: it is crossed with both."
        )
    if name not in _settable() and not _is_table_of_tables(given):
        raise UsageError.unknown("setting in the grid", name, _settable())
    if isinstance(given, Mapping):
        values = [_named_value(name, str(key), each, folder) for key, each in given.items()]
    elif isinstance(given, list | tuple | range):
        values = [_unnamed_value(name, each, folder) for each in given]
    else:
        raise UsageError(f"The grid's {_spelt(name)} is a single value. {_EXAMPLE}")
    if not values:
        raise UsageError(f"The grid's {_spelt(name)} has no values. {_EXAMPLE}")
    for (i, first), (j, second) in combinations(enumerate(values[:_MAX_POINTS], 1), 2):
        if _condition_part(first.settings) == _condition_part(second.settings):
            raise UsageError(
                f"Values {i} and {j} of the grid's {_spelt(name)} would be one row, since they are equal or "
                "differ only in what is no part of a condition, such as trials. Leave one out."
            )
    return Axis(name, values)


def _settable() -> list[str]:
    return [name for name in Settings.names() if name != "grid"]


def _is_table_of_tables(given: object) -> bool:
    return isinstance(given, Mapping) and all(isinstance(each, Mapping) for each in given.values())


def _named_value(axis: str, name: str, given: object, folder: Path | None) -> Value:
    if not name or name != name.strip() or not name.isprintable() or len(name) > _MAX_NAME:
        raise UsageError(
            f"Cannot use {clip(name, 60)!r} as a name in the grid's {_spelt(axis)}. "
            f"Write one line of at most {_MAX_NAME} characters, with no space at either end."
        )
    return Value(name, _settings(axis, given, folder))


def _unnamed_value(axis: str, given: object, folder: Path | None) -> Value:
    settings = _settings(axis, given, folder)
    if not settings:
        return Value("", settings)
    value = settings[axis]
    if axis == "headers":  # Not even a hash of a secret is stored.
        raise UsageError("The grid's headers need names. Write headers = { NAME = { X-Team = ... }, ... }.")
    if axis in _NAMED_BY_HASH:
        return Value(f"{_spelt(axis)}={text_mark(value)}", settings)
    return Value(str(value) if axis in _NAMED_BY_VALUE else qualifier(axis, value), settings)


def _settings(axis: str, given: object, folder: Path | None) -> Json:
    """An axis that is no setting has a table of settings for each value. `false` leaves a setting unset."""
    table = given if isinstance(given, Mapping) and axis not in _settable() else {axis: given}
    settings = read_values({name: each for name, each in table.items() if each is not False}, folder)
    for name in settings:
        if name not in _settable():
            raise UsageError.unknown("setting in the grid", name, _settable())
    return settings


def _condition_part(settings: Json) -> Json:
    return {name: value for name, value in settings.items() if name not in _OUTSIDE_CONDITION}


def _keys(settings: Json) -> set[str]:
    keys = set()
    for name, value in settings.items():
        keys |= {f"{name}.{key}" for key in value} if name in _MERGED_BY_KEY else {name}
    return keys


def _spelt(name: str) -> str:
    setting, dot, key = name.partition(".")
    return f"{setting.replace('_', '-')}{dot}{key}"
