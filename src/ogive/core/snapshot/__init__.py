"""All that can be seen of a user's function without calling it."""

from ogive.core.snapshot.walk import Snapshot, take_snapshot

__all__ = ["Snapshot", "take_snapshot"]
