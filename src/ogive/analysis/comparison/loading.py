"""Loads the sources that a user names, and groups their runs by family."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ogive.analysis.comparison.listed_items import with_item_ids
from ogive.analysis.importers import cell_values
from ogive.analysis.importers.column_layout import Columns, ScoredRun, scored_runs
from ogive.analysis.importers.pass_words import check_pass_words
from ogive.analysis.importers.player_runs import with_unique_names
from ogive.analysis.importers.sources import ImportOptions, Source, read_sources
from ogive.analysis.importers.table import SourceTable
from ogive.analysis.importers.what_was_read import Reading, announce
from ogive.core.errors import UsageError


@dataclass(frozen=True)
class CompareRequest:
    import_options: ImportOptions = field(default_factory=ImportOptions)
    columns: Columns = field(default_factory=Columns)
    out_of: float | None = None  # Full marks, where they are not 1.
    pool: bool = False  # Treat several families as one set of items.
    lower_is_better: bool | None = None  # By default, only for what is spent.
    wald: bool = False  # Plain intervals of 1.96 standard errors.

    @property
    def as_on_card(self) -> bool:
        """Whether it leaves the players, the items, the measure and the method to ogive."""
        named = self.columns
        choices = (named.player, named.item, named.score, named.cluster, self.out_of, self.lower_is_better)
        return not (any(choices) or self.import_options.pass_words or self.pool or self.wald)


def load_entries(sources: Sequence[Source], request: CompareRequest) -> list[ScoredRun]:
    return load_sides([sources], request)[0]


def load_sides(sides: Sequence[Sequence[Source]], request: CompareRequest) -> list[list[ScoredRun]]:
    """The entries of each group of sources. A player has its own name in each."""
    return checked_entries([read_sources(sources, request.import_options) for sources in sides], request)


def checked_entries(sides: Sequence[Sequence[SourceTable]], request: CompareRequest) -> list[list[ScoredRun]]:
    """The entries of each group of tables, of which the user is told how they were read."""
    loaded = [entries_of(tables, request) for tables in sides]
    check_pass_words(entry.run.table for entries in loaded for entry in entries)
    readings = [Reading(e.run, e.items, None if e.wide else e.score) for entries in loaded for e in entries]
    announce(readings, request.import_options)
    return loaded


def entries_of(tables: Sequence[SourceTable], request: CompareRequest) -> list[ScoredRun]:
    entries = [entry for table in tables for entry in scored_runs(table, request.columns)]
    if not request.columns.item:
        entries = with_item_ids(entries)
    runs = with_unique_names([entry.run for entry in entries])
    entries = [replace(entry, run=run) for entry, run in zip(entries, runs, strict=True)]
    if request.columns.players:
        known = dict.fromkeys(entry.run.player for entry in entries)
        chosen = {find_player(name, list(known)) for name in request.columns.players}
        return [entry for entry in entries if entry.run.player in chosen]
    return entries


def find_player(name: str, players: Sequence[str]) -> str:
    if name in players:
        return name
    alike = [each for each in players if cell_values.key(each) == cell_values.key(name)]
    if len(alike) != 1:
        raise UsageError.unknown("player", name, players)
    return alike[0]


def by_family(entries: Sequence[ScoredRun], request: CompareRequest) -> dict[str, list[ScoredRun]]:
    revised = sorted({entry.run.family for entry in entries if entry.run.versioned})
    if request.pool and revised:
        raise UsageError(
            f"Versions of a family never pool, and these sources hold {' and '.join(revised)}. "
            "Leave out --pool, or choose one with --where family_version=N."
        )
    if request.pool and entries:
        return {"": list(entries)}
    families: defaultdict[str, list[ScoredRun]] = defaultdict(list)
    named = {entry.run.family for entry in entries} - {""}
    # A plain table beside one family's logs is taken to hold more results of that family.
    default = named.pop() if len(named) == 1 else ""
    for entry in entries:
        families[entry.run.family or default].append(entry)
    return families
