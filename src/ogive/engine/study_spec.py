"""What a user asked for, from flags, Python arguments or a study file."""

import re
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

from pydantic import BaseModel, ConfigDict, Field

from ogive.core.errors import UsageError
from ogive.core.files import read_text
from ogive.core.moves import Json
from ogive.core.settings import Settings, validated
from ogive.core.study_records import Condition
from ogive.engine.grid import check_grid, grid_points, read_grid
from ogive.engine.setting_values import merged, read_values, underscored
from ogive.engine.stored_defaults import (
    began_with_old_default,
    begun_with_default_cap,
    levels_without_weights,
    played_by_functions,
    version_in_study,
)
from ogive.families.registry import split_spec, unversioned, with_paths_beside
from ogive.players.function import function_name
from ogive.players.unsent_settings import check_sent, without_unsent

PlayerSpec: TypeAlias = str | Callable[..., Any] | Mapping[str, Any]  # A mapping has a name and settings.

# Between them they reach from the smallest models to the strongest, with short prompts.
_DEFAULT_FAMILIES = ("digits", "sat-size")
_FAMILY_SETTINGS = ("trials", "precision", "schedule", "levels", "repeats", "minutes", "episode_tokens")


class StudySettings(BaseModel):
    """What holds for a whole study, and cannot differ between players."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    out: Path | None = None
    seed: str | None = Field(None, min_length=1)
    budget: float | None = Field(None, ge=0)
    scheduler: str | None = None  # The address of a Dask cluster to play on.
    unchanged: bool = False  # The user's word for it, where ogive cannot tell.
    against: Any = None  # The old side of a duel: a player, or a stored study.
    until_decided: bool = False
    margin: float | None = None
    agents: dict[str, dict[str, Any]] = {}  # Definitions for `agent/NAME`.
    judges: dict[str, dict[str, Any]] = {}  # Settings of the models that families consult.


@dataclass(frozen=True)
class Named:
    """A player or a family, with settings of its own."""

    name: str
    settings: Json = field(default_factory=dict)
    function: Callable[..., Any] | None = None  # The player itself, when it was given in Python.

    @property
    def is_agent(self) -> bool:
        return self.name.startswith("agent/")


@dataclass(frozen=True)
class Opponent:
    """The old side of a duel. With no folder, it is the second of the two players."""

    margin: float | None
    folder: Path | None = None
    row: str | None = None  # The player or the id of a row in that folder.


@dataclass(frozen=True)
class StudySpec:
    players: Sequence[Named]
    families: Sequence[Named]
    study: StudySettings
    folder: Path
    defaults: Json  # From the top of a study file.
    overrides: Json  # From flags, which beat the file.
    unweighted_levels: Sequence[tuple[float, ...]] = ()  # Of stored rows whose repeats were dropped.
    default_caps: Sequence[Condition] = ()  # Stored rows whose token cap was the default of their day.
    function_rows: Sequence[Condition] = ()  # Stored rows that functions played.
    dry_run: bool = False  # Whether it is only to be planned.
    opponent: Opponent | None = None
    importing: bool = False  # Whether its replies come from files.

    def settings(self, player: Named, family: Named | None = None) -> Settings:
        of_family = family.settings if family else {}
        values = merged(self.defaults, of_family, player.settings, self.overrides)
        if not player.is_agent:
            values["model"] = None
        return without_unsent(player.name, validated(Settings, values, "setting"))


def make_spec(
    players: Sequence[PlayerSpec], families: Sequence[str], given: Json, default_family: str | None = None
) -> StudySpec:
    """`players` may be the path of a study file instead. A value of None in `given` is no value."""
    path = next((Path(p) for p in players if isinstance(p, str) and p.lower().endswith(".toml")), None)
    if path and len(players) > 1:
        raise UsageError(f"Give either players or one study file. To add a player, list it in {path}.")
    file = _read_study_file(path) if path else {}
    beside = path.parent if path else None
    listed_players = _entries(file.pop("players", []), "player", Settings.names(), beside)
    listed_families = _entries(file.pop("families", []), "family", _FAMILY_SETTINGS, beside)
    chosen_players = listed_players if path else [named_player(player) for player in players]
    if not chosen_players:
        cure = f'Add players = ["baseline/weak"] to {path}' if path else "Name one, such as baseline/weak"
        raise UsageError(f"There is no player to measure. {cure}.")

    file, overrides = read_values(file, beside), read_values(given)
    _check_names({**file, **overrides}, (*Settings.names(), *StudySettings.model_fields), "setting")
    _check_model_has_an_agent(chosen_players, {**file, **overrides})
    check_sent([player.name for player in chosen_players], {**file, **overrides})
    for player in chosen_players:
        check_sent([player.name], player.settings)
    chosen_players = _crossed(chosen_players, overrides.pop("grid", file.pop("grid", {})), overrides, beside)
    study = validated(StudySettings, _take(file, StudySettings) | _take(overrides, StudySettings), "setting")
    judges = {name: read_values(own, beside) for name, own in study.judges.items()}
    study = study.model_copy(update={"judges": judges})
    listed_families = [replace(each, name=with_paths_beside(each.name, beside)) for each in listed_families]
    chosen_families = [Named(name) for name in families] or listed_families
    if default_family and not chosen_families:
        chosen_families = [Named(default_family)]
    if not chosen_families:
        settings = [file, overrides, *(player.settings for player in chosen_players)]
        chosen_families = _default_families(_folder(study, path, [Named("sat")]), settings)
    return StudySpec(
        chosen_players, chosen_families, study, _folder(study, path, chosen_families), file, overrides
    )


def with_stored_versions(spec: StudySpec) -> StudySpec:
    """The spec with the versions of families, the levels and the token caps that its study began with."""
    families = [replace(each, name=version_in_study(spec.folder, each.name)) for each in spec.families]
    return replace(
        spec,
        families=families,
        unweighted_levels=levels_without_weights(spec.folder),
        default_caps=begun_with_default_cap(spec.folder),
        function_rows=played_by_functions(spec.folder),
    )


def _crossed(players: Sequence[Named], grid: object, flags: Json, folder: Path | None) -> list[Named]:
    """Each player at every point of the study's grid and its own. Its own axis replaces a shared one."""
    shared = read_grid(grid, folder)
    check_grid(shared, [player.name for player in players], flags)
    crossed = []
    for player in players:
        settings = dict(player.settings)
        own = read_grid(settings.pop("grid", {}), folder)
        check_grid(own, [player.name], flags)
        axes = list({axis.name: axis for axis in (*shared, *own)}.values())
        points = grid_points(player.name, settings, axes) if axes else [settings]
        crossed += [replace(player, settings=point) for point in points]
    return crossed


def named_player(player: PlayerSpec) -> Named:
    if isinstance(player, Mapping):
        return _entry(player, "player", Settings.names(), None)
    if isinstance(player, str):
        return Named(player)
    if callable(player):
        return Named(function_name(player), function=player)
    raise UsageError(
        f"Cannot read a player of type {type(player).__name__}. "
        'Give its name, a function, or a dict with "name" and its settings.'
    )


def _read_study_file(path: Path) -> dict[str, Any]:
    try:
        return underscored(tomllib.loads(read_text(path, "study file")))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"{path} is not valid TOML: {error}. Fix that line.") from None


def _entries(listed: object, kind: str, allowed: Sequence[str], folder: Path | None) -> list[Named]:
    """From a list of names and tables, or from a table of tables keyed by name."""
    if isinstance(listed, Mapping) and all(isinstance(table, Mapping) for table in listed.values()):
        listed = [{"name": name, **table} for name, table in listed.items()]
    if not isinstance(listed, list):
        listed = [listed]
    return [_entry(entry, kind, allowed, folder) for entry in listed]


def _entry(entry: object, kind: str, allowed: Sequence[str], folder: Path | None) -> Named:
    settings = read_values(entry, folder) if isinstance(entry, Mapping) else {"name": entry}
    name = settings.pop("name", None)
    if not (isinstance(name, str) or callable(name)):
        # A table's values are not quoted, since its headers may hold a key.
        which = f"with the settings {', '.join(settings)}" if settings else f"of type {type(entry).__name__}"
        raise UsageError(f'Cannot read the {kind} {which}. Write its name, or a table with name = "...".')
    _check_names(settings, allowed, f"{kind} setting")
    if callable(name):
        return Named(function_name(name), settings, name)
    return Named(name, settings)


def _check_names(values: Json, allowed: Sequence[str], kind: str) -> None:
    for name in values:
        if name not in allowed:
            raise UsageError.unknown(kind, name, allowed)


def _check_model_has_an_agent(players: Sequence[Named], shared: Json) -> None:
    for player in (player for player in players if not player.is_agent):
        if "model" in player.settings or ("model" in shared and not any(each.is_agent for each in players)):
            raise UsageError(
                f"Only an agent takes a model, and {player.name} is not one. Leave out --model, "
                "and name a model as a player: ogive run PROVIDER/MODEL."
            )


def _take(values: dict[str, Any], model: type[BaseModel]) -> dict[str, Any]:
    return {name: values.pop(name) for name in model.model_fields if name in values}


def _default_families(old_folder: Path, settings: Sequence[Json]) -> list[Named]:
    """`old_folder` is where the same command kept its study when `sat` was the default.

    Levels and a precision are in the units of one dial, and with no family they have always been `sat`'s.
    """
    in_dial_units = any("levels" in each or "precision" in each for each in settings)
    if in_dial_units or began_with_old_default(old_folder):
        return [Named("sat")]
    return [Named(name) for name in _DEFAULT_FAMILIES]


def _folder(study: StudySettings, study_file: Path | None, families: Sequence[Named]) -> Path:
    if study.out:
        return study.out.expanduser()
    if study_file:
        return Path("runs", study_file.stem)
    names = {Path(unversioned(split_spec(family.name)[0])).stem for family in families}
    return Path("runs", "+".join(sorted({re.sub(r"[^\w-]+", "-", name) for name in names})))
