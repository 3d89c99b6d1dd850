"""Refuses to resume a plugin's rows if it no longer gives the stored cases and answers of tools."""

import logging
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from random import Random

from ogive.core.cases import Case, Draw
from ogive.core.errors import UsageError
from ogive.core.exits import exits_as_errors
from ogive.core.family import draw_for
from ogive.core.json_encoding import as_stored, fingerprint
from ogive.engine.case_cache import case_key
from ogive.engine.edited_cases import current_entries
from ogive.engine.plan import RowPlan
from ogive.families.plugin_stamp import plugin_stamp
from ogive.families.registry import is_file, is_plugin
from ogive.store.reader import StoreReader
from ogive.store.records import StoredSlot

# How long the check may take, for a plugin that shows no sign of a change.
_QUICK_SECONDS = 2.0

_log = logging.getLogger(__name__)


def with_family_stamps(rows: Sequence[RowPlan]) -> list[RowPlan]:
    plugins = {row.family for row in rows if is_plugin(row.condition.family_name)}
    stamps = {family: plugin_stamp(family) for family in plugins}
    return [replace(row, family_stamp=stamps[row.family]) if row.family in stamps else row for row in rows]


async def check_stored_cases(rows: Sequence[RowPlan], store: StoreReader, vouched: bool) -> None:
    """Other players' rows count too, since a new player would be given their cases."""
    for cases_id, row in {row.condition.cases_id: row for row in rows if row.family_stamp}.items():
        sharing = [name for name, each in store.conditions().items() if each.cases_id == cases_id]
        stored = [entry for name in sharing for entry in store.entries(name)]
        # Each episode has calls of its own to replay, but one reply says nothing of the case.
        entries = {entry.id if row.condition.design.multi_turn else entry.draw: entry for entry in stored}
        current = current_entries(entries.values(), row.items)
        stamps = [each.family_stamp for each in store.row_states() if each.condition in sharing]
        await _check(row, store, _level_by_level(current), quick=vouched or stamps[-1:] == [row.family_stamp])


async def _check(row: RowPlan, store: StoreReader, entries: Sequence[StoredSlot], quick: bool) -> None:
    family, (secret, _) = row.family, store.origin()
    began, told = time.monotonic(), False
    for done, entry in enumerate(entries):
        seconds = time.monotonic() - began
        if seconds > _QUICK_SECONDS and not told:
            if quick:
                _log.warning(
                    "%s: checked %d of its %d stored cases, which match.", family.name, done, len(entries)
                )
                return
            told = True
            _log.warning(
                "%s may have changed, so its %d stored cases are being generated again, which will take "
                "about %.0f seconds more. With --unchanged only a sample is checked.",
                *(family.name, len(entries), seconds / done * (len(entries) - done)),
            )
        draw = draw_for(family, secret, entry.slot.level, entry.slot.number)
        if entry.draw != case_key(draw, row.condition):  # It was imported, with a seed of its own.
            continue
        case = store.case_of(entry.id)
        difference = await _difference(row, draw, case)
        if not difference and family.design.multi_turn:
            difference = await family.replay_difference(case, store.turns(entry.id))
        if difference:
            raise UsageError(
                f"The family {family.name} has changed since this study played it: for the case of trial "
                f"{entry.id}, at level {draw.level:g}, it now {difference}.\n"
                f"{_ways_on(row, store)}"
            )


def _level_by_level(entries: Sequence[StoredSlot]) -> list[StoredSlot]:
    """Shuffled, so that each quick check takes another sample, and with the levels in turn."""
    levels = defaultdict(list)
    for entry in Random().sample(entries, len(entries)):
        levels[entry.slot.level].append(entry)
    return [entry for entry in chain.from_iterable(zip_longest(*levels.values())) if entry]


async def _difference(row: RowPlan, draw: Draw, stored: Case) -> str:
    try:
        with exits_as_errors():
            case = await row.generate(draw)
    except Exception as error:
        _log.debug("%s cannot generate a stored case.", row.family.name, exc_info=error)
        return f"fails with {type(error).__name__}: {error}"
    for part, name in (("brief", "prompt"), ("world", "world"), ("key", "key")):
        if fingerprint(as_stored(getattr(case, part))) != fingerprint(getattr(stored, part)):
            return f"gives another {name}"
    return ""


def _ways_on(row: RowPlan, store: StoreReader) -> str:
    condition = row.condition
    versions = [
        each.family_version for each in store.conditions().values() if each.family == condition.family
    ]
    where = f" in {condition.family_name}" if is_file(condition.family_name) else ""
    return (
        f"To measure it as it is now, in rows of its own, write `version = {max(versions) + 1}` "
        f"in the class {type(row.family).__name__}{where}.\n"
        "To go on with the stored rows, undo the change to its code or its data."
    )
