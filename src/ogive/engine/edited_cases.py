"""Keeps a study in step with a family whose list of cases its user edits."""

from collections.abc import Sequence

from ogive.core.cases import Item
from ogive.store.records import StoredSlot
from ogive.store.writer import StoreWriter


def is_current(entry: StoredSlot, items: Sequence[Item] | None) -> bool:
    return items is None or Item(entry.item or "", entry.slot.level, entry.slot.number) in items


def retire_outdated(store: StoreWriter, condition: str, items: Sequence[Item]) -> list[str]:
    """Label the trials of items that were edited or removed, and say what changed."""
    standing = [entry for entry in store.entries(condition) if not entry.labelled]
    outdated = [entry for entry in standing if not is_current(entry, items)]
    names = {item.name for item in items}
    for entry in outdated:
        store.add_label(
            entry.id, f"{entry.item} has since been {'updated' if entry.item in names else 'retired'}."
        )
    old_names = {entry.item or "" for entry in outdated}
    changes = {
        "added": names - {entry.item for entry in standing} if standing else set(),
        "updated": old_names & names,
        "retired": old_names - names,
    }
    return [f"{change} {', '.join(sorted(changed))}" for change, changed in changes.items() if changed]
