"""Makes one item of ogive's cases that are the same to a player, as the card does."""

from collections.abc import Sequence
from dataclasses import replace

from ogive.analysis.importers.column_layout import ScoredRun
from ogive.analysis.importers.table import Origin


def with_identical_prompts_merged(entries: Sequence[ScoredRun], groupings: Sequence[str]) -> list[ScoredRun]:
    """Names each case after the first with its content, and with its values in the columns of `groupings`.

    Only runs that share cases are merged: two seeds would be paired on their easiest prompts alone.
    """
    names: dict[str, str] = {}
    for related in _related([entry for entry in entries if entry.run.table.origin is Origin.OGIVE]):
        keys = {case: key for entry in related for case, key in _keys(entry, groupings).items()}
        first: dict[tuple[str, ...], str] = {}
        for case in sorted(keys):
            names[case] = first.setdefault(keys[case], case)
    return [replace(entry, items=[names.get(item, item) for item in entry.items]) for entry in entries]


def _keys(entry: ScoredRun, groupings: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """What makes each case an item. An export of the first release has no contents, and so no keys."""
    run = entry.run
    columns = [run.labels(run.table.find(name)) for name in ("content", "family", *groupings)]
    return {case: key for case, key in zip(entry.items, zip(*columns, strict=True), strict=True) if key[0]}


def _related(entries: Sequence[ScoredRun]) -> list[list[ScoredRun]]:
    """The runs, in groups that shared cases link."""
    groups: list[tuple[set[str], list[ScoredRun]]] = []
    for entry in entries:
        cases, members, apart = set(entry.items), [entry], []
        for their_cases, their_members in groups:
            if their_cases.isdisjoint(entry.items):
                apart.append((their_cases, their_members))
            else:
                cases |= their_cases
                members += their_members
        groups = [*apart, (cases, members)]
    return [members for _, members in groups]
