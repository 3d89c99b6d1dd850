"""Keeps a study in step with a family whose list of cases its user edits."""

import logging
from collections.abc import Iterable, Sequence

from ogive.core.cases import Item
from ogive.core.errors import UsageError
from ogive.core.json_encoding import fingerprint
from ogive.core.text import first_few
from ogive.engine.plan import RowPlan
from ogive.store.reader import StoreReader
from ogive.store.records import Listing, StoredSlot
from ogive.store.writer import StoreWriter

_MAX_NAMED = 10

_log = logging.getLogger(__name__)


def current_entries(entries: Iterable[StoredSlot], items: Sequence[Item] | None) -> list[StoredSlot]:
    """Without the trials of items that have been edited or removed."""
    if items is None:
        return list(entries)
    listed = set(items)
    return [each for each in entries if Item(each.item or "", each.slot.level, each.slot.number) in listed]


def update_listings(store: StoreWriter, rows: Sequence[RowPlan]) -> list[str]:
    """Store each list of cases that is new or has changed, and say what changed."""
    news = []
    for cases_id, row in {row.condition.cases_id: row for row in rows if row.catalogue}.items():
        listing, before = Listing.of(row.condition, row.catalogue), store.listings().get(cases_id)
        if before is None or fingerprint(before) != fingerprint(listing):
            store.add_listing(listing)
        if before:
            news += [f"{row.condition.family}: {change}" for change in _changes(before.items, listing.items)]
    return news


def check_same_files(rows: Sequence[RowPlan], store: StoreReader) -> None:
    """A file may move, but another file of the same name must not retire all its trials."""
    for row in rows:
        now, before = row.condition.family_name, store.listings().get(row.condition.cases_id)
        if before and before.family_name != now and set(before.items).isdisjoint(row.catalogue):
            raise UsageError(
                f"This study holds {before.family_name}, and {now} has the same name but no case in common "
                "with it. Rename the new file, or give --out a new folder."
            )


def warn_of_asking_again(rows: Sequence[RowPlan], store: StoreReader) -> None:
    """Other options make another family, although they may change only the grading."""
    listings = store.listings()
    listed = [each for each in store.conditions().values() if each.cases_id in listings]
    for row in rows:
        now = row.condition
        if not row.catalogue or now.cases_id in listings:
            continue
        for before in listed:
            other_options = before.family_name == now.family_name and before.family != now.family
            shares_cases = not set(listings[before.cases_id].items).isdisjoint(row.catalogue)
            if before.player == now.player and other_options and shares_cases:
                _log.warning(
                    "%s has a row on %s. Other options make another family, so %s starts from nothing, and "
                    "every call is made again. Stop now if you meant only to grade the stored replies anew.",
                    *(row.player.row_name, before.family, now.family),
                )
                break


def _changes(before: Sequence[Item], now: Sequence[Item]) -> list[str]:
    names = {item.name for item in now}
    outdated = {item.name for item in set(before) - set(now)}
    changes = {
        "added": names - {item.name for item in before},
        "updated": outdated & names,
        "retired": outdated - names,
    }
    return [
        f"{change} {first_few(sorted(changed), _MAX_NAMED)}" for change, changed in changes.items() if changed
    ]
