"""Reads `against`: who is new, who is old, and which settings belong to each."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from ogive.core.errors import UsageError
from ogive.core.moves import Json
from ogive.engine.setting_values import merged, underscored
from ogive.engine.stored_defaults import version_in_study
from ogive.engine.study_spec import Named, Opponent, StudySpec, named_player
from ogive.players.unsent_settings import check_sent
from ogive.stats.duel import checked_margin
from ogive.store.folder import STORE_FILE, holds_study, reading


def with_opponent(spec: StudySpec) -> StudySpec:
    """For a duel, the spec with the new player first, and then the old one unless it is a stored study."""
    study = spec.study
    if study.against is None:
        if study.until_decided or study.margin is not None:
            raise UsageError("A duel needs an old side. Add --against OLD: a player, or a study's folder.")
        return spec
    if not study.until_decided:
        raise UsageError(
            "--against needs --until-decided. For a fixed number of trials, name both as players instead."
        )
    margin = checked_margin(study.margin)
    named = study.against.get("name") if isinstance(study.against, Mapping) else study.against
    stored = _stored_study(named) if isinstance(named, str | os.PathLike) else None
    if stored is None:
        return replace(_with_old_player(spec), opponent=Opponent(margin))
    if isinstance(study.against, Mapping) and len(study.against) > 1:
        raise UsageError(
            f"{named} is a stored study, whose settings cannot change. Leave out the old side's."
        )
    return _with_stored_study(spec, Opponent(margin, *stored))


def _stored_study(against: str | os.PathLike[str]) -> tuple[Path, str | None] | None:
    """The folder and the row that `DIR` or `DIR:ROW` names."""
    text = os.fspath(against)
    readings: list[tuple[str, str | None]] = [(text, None)]
    readings += [(text[:at], text[at + 1 :]) for at, mark in enumerate(text) if mark == ":"]
    for name, row in readings:
        folder = Path(os.path.expanduser(name))
        if name and os.path.isfile(folder / STORE_FILE):
            return folder, row
    if os.path.isfile(text) and Path(text).name == STORE_FILE:
        return Path(text).parent, None
    if not isinstance(against, str) or text.startswith(("/", ".", "~", "runs/")):
        raise UsageError(f"There is no study in {text}. Give --against a study's folder, or a player.")
    return None


def _with_old_player(spec: StudySpec) -> StudySpec:
    against = spec.study.against
    own = {"name": against} if not isinstance(against, Mapping) else underscored(against)
    listed = _listed_as(own["name"], spec) if "name" in own and len(spec.players) > 1 else None
    old = named_player(own)
    if listed:
        old = replace(listed, settings=merged(listed.settings, old.settings))
    check_sent([old.name], old.settings)
    new = _only([player for player in spec.players if player is not listed])
    # A flag holds for both sides, unless the old one has a value of its own. A label names one player.
    for_new = {name: value for name, value in spec.overrides.items() if name in own or name == "label"}
    for_both: Json = {name: value for name, value in spec.overrides.items() if name not in for_new}
    new = replace(new, settings=merged(new.settings, for_new))
    return replace(spec, players=[new, old], overrides=for_both)


def _listed_as(name: object, spec: StudySpec) -> Named | None:
    """The player of a study file that has this label, or else this name."""
    found = [player for player in spec.players if player.settings.get("label") == name]
    found = found or [player for player in spec.players if player.name == name]
    if len(found) > 1:
        raise UsageError(f"Several players are named {name}. Give the old one a label, and name it by that.")
    return found[0] if found else None


def _only(players: list[Named]) -> Named:
    if len(players) != 1:
        raise UsageError(
            f"A duel has one new player, and this has {len(players)}. Name one, beside --against."
        )
    return players[0]


def _with_stored_study(spec: StudySpec, opponent: Opponent) -> StudySpec:
    stored, study = opponent.folder, spec.study
    assert stored is not None
    _only(list(spec.players))
    folder = spec.folder
    if study.out is None:
        folder = folder.with_name(f"{folder.name}-against-{stored.resolve().name}")
    if folder.resolve() == stored.resolve():
        raise UsageError(f"The old study in {stored} is only read. Give --out another folder.")
    seed = _seed(stored)
    if study.seed not in (None, seed):
        raise UsageError(f"The cases come from {stored}, which has another seed. Leave out --seed.")
    if holds_study(folder) and _seed(folder) != seed:
        raise UsageError(f"The study in {folder} has other cases than {stored}. Give --out a new folder.")
    families = [replace(each, name=version_in_study(stored, each.name)) for each in spec.families]
    study = study.model_copy(update={"seed": seed})
    return replace(spec, families=families, study=study, folder=folder, opponent=opponent)


def _seed(folder: Path) -> str:
    with reading(folder) as store:
        return store.origin()[0]
