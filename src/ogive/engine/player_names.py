"""Refuses players whose rows could be taken for one another's."""

from collections.abc import Sequence
from itertools import combinations

from ogive.core.errors import UsageError
from ogive.core.player import Player
from ogive.core.settings import Settings
from ogive.core.study_records import Condition
from ogive.engine.stored_defaults import apart_from_cap
from ogive.store.reader import StoreReader


def check_distinct(players: Sequence[tuple[Player, Settings]]) -> None:
    """Among the players of one run."""
    for (first, first_settings), (second, second_settings) in combinations(players, 2):
        if first.name != second.name:
            continue
        # Two closures of one function look alike from here, and the values of headers are not stored.
        functions = first.kind == second.kind == "function"
        other_headers = first_settings.headers != second_settings.headers
        alike = first.identity() == second.identity()
        in_one_grid = first.played_by == second.played_by and first_settings.grid != second_settings.grid
        if (first.played_by or second.played_by) and not in_one_grid:
            if functions or other_headers or not alike:
                raise UsageError(
                    f"Two different players have the label {first.name!r}. Give each a label of its own, "
                    "in a study file or in a run of its own."
                )
        elif functions and first_settings.sampling == second_settings.sampling and not in_one_grid:
            raise UsageError(
                f"Two players are named {first.name}. Give each function a __name__ of its own, or a label."
            )
        elif alike and other_headers:
            raise UsageError(
                f"Two players named {first.name} differ only in a header's value, which is never stored. "
                "Give each a label."
            )


def check_stored_labels(planned: Sequence[tuple[Condition, Settings]], store: StoreReader) -> None:
    """A label stays with the player that earned its scores. Only the token cap, or a grid, may vary it."""
    for stored in store.conditions().values():
        old = apart_from_cap(stored.player_settings)
        for condition, settings in planned:
            in_its_grid = settings.grid is not None and condition.played_by == stored.played_by
            if condition.player != stored.player or in_its_grid:
                continue
            new = apart_from_cap(condition.player_settings)
            labelled = "played_by" in old or "played_by" in new
            if labelled and old != new and _has_scores(stored, store):
                changed = sorted(name for name in {*old, *new} if old.get(name) != new.get(name))
                raise UsageError(
                    f"The label {stored.player!r} belongs to another player in this study: they differ in "
                    f"{', '.join(changed)}. Give this one another label, or give --out a new folder."
                )


def _has_scores(condition: Condition, store: StoreReader) -> bool:
    outcomes = [entry.outcome for entry in store.entries(condition.id)]
    return any(outcome and outcome.scored for outcome in outcomes)
