"""Keeps a command's meaning for a stored study, when a later release has changed the defaults."""

from collections.abc import Sequence
from pathlib import Path

from ogive.core.errors import UsageError
from ogive.core.json_encoding import as_stored
from ogive.core.moves import Json
from ogive.core.player import Player
from ogive.core.study_records import Condition
from ogive.families.registry import (
    is_file,
    is_question_file,
    latest_version,
    load_family,
    split_spec,
    with_version,
)
from ogive.store.folder import STORE_FILE, holds_study, reading

_FIRST_RELEASE = "0.1.0"
_FIRST_RELEASE_CAP = 32_000


def version_in_study(folder: Path, family: str) -> str:
    """The family as typed, with `@VERSION` added if the study began with an earlier version of it."""
    name, _ = split_spec(family)
    if is_file(name) or is_question_file(name):
        return family
    first = next((each for each in _conditions(folder) if each.family_name == name), None)
    if first is None or first.family_version == latest_version(name):
        return family
    earlier = with_version(family.strip(), first.family_version)
    try:
        load_family(earlier)
    except UsageError:  # That version is gone, or lacks one of these options.
        return family
    return earlier


def began_with_old_default(folder: Path) -> bool:
    """Whether the folder holds a study of `sat` from a release in which no -f meant `sat`."""
    return any(each.family == "sat" for each in _conditions_of_first_release(folder))


def levels_without_weights(folder: Path) -> list[tuple[float, ...]]:
    """The --levels of rows that began when repeats were dropped, and that go on without them."""
    return [each.levels for each in _conditions_of_first_release(folder) if each.levels]


def begun_with_default_cap(folder: Path) -> list[Condition]:
    """The rows that have trials, and whose token cap was the default when they began."""
    conditions = [each for each in _conditions(folder) if each.max_tokens]
    if not conditions:
        return []
    found = []
    with reading(folder) as store:
        for each in conditions:
            old_default = (
                each.max_tokens == _FIRST_RELEASE_CAP and store.first_release(each.id) == _FIRST_RELEASE
            )
            chosen = "max_tokens" in store.plan(each.id).settings
            if (old_default or not chosen) and list(store.entries(each.id)):
                found.append(each)
    return found


def played_by_functions(folder: Path) -> list[Condition]:
    return [each for each in _conditions(folder) if each.kind == "function"]


def cap_in_study(player: Player, stored: Sequence[Condition]) -> int | None:
    """The token cap of the first of those rows that this player played, whatever its cap is today."""
    own = apart_from_cap(player.identity())
    for each in stored:
        if each.player == player.name and apart_from_cap(each.player_settings) == own:
            return each.max_tokens
    return None


def apart_from_cap(settings: Json) -> Json:
    """A player's settings as they would be stored, without its token cap."""
    stored: Json = as_stored(settings)
    return {name: value for name, value in stored.items() if value is not None and name != "max_tokens"}


def _conditions_of_first_release(folder: Path) -> list[Condition]:
    conditions = _conditions(folder)
    if not conditions:
        return []
    with reading(folder) as store:
        return [each for each in conditions if store.first_release(each.id) == _FIRST_RELEASE]


def _conditions(folder: Path) -> list[Condition]:
    """In the order that the study met them."""
    if not ((folder / STORE_FILE).is_file() and holds_study(folder)):
        return []
    with reading(folder) as store:
        return list(store.conditions().values())
