"""Names the rows of a run, so that its messages tell them apart."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from ogive.core.row_names import own_settings, with_own_settings
from ogive.engine.plan import RowPlan
from ogive.store.reader import StoreReader


def with_stored_names(rows: Sequence[RowPlan], store: StoreReader) -> list[RowPlan]:
    """A row keeps the name that a grid first gave it, and its meta until it is given other meta."""
    known = store.conditions()
    grids, metas = {}, {}
    for row in (row for row in rows if row.condition.id in known):
        stored = store.plan(row.condition.id)
        if stored.grid is not None:
            grids[row.player] = tuple(dict(stored.grid).items())
        if stored.meta:
            metas[row.player] = stored.meta
    named = []
    for row in rows:
        grid, meta = grids.get(row.player, row.settings.grid), row.settings.meta or metas.get(row.player, {})
        named.append(replace(row, settings=row.settings.model_copy(update={"grid": grid, "meta": meta})))
    return named


def name_players(rows: Sequence[RowPlan]) -> None:
    """Give each player what tells it from the others of its name, for messages."""
    namesakes = defaultdict(list)
    for row in rows:
        namesakes[row.condition.player, row.condition.family, row.settings.grid or ()].append(row)
    for (_, _, grid), alike in namesakes.items():
        for row in alike:
            settings = own_settings(row.condition, [other.condition for other in alike])
            row.player.qualifiers = {**row.player.qualifiers, **with_own_settings(dict(grid), settings)}
