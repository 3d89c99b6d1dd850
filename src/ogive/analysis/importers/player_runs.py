"""The rows of a table that belong together: one player on one family, under one condition."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ogive.analysis.importers import cell_values, column_names
from ogive.analysis.importers.coded_column import Coded, Places, rows_by_group
from ogive.analysis.importers.table import Origin, SourceTable
from ogive.core.caveats import Caveat
from ogive.core.errors import UsageError
from ogive.core.family import Design, Family
from ogive.families.registry import is_question_file, load_family, with_version
from ogive.stats.standard_errors import Floats, Mask

if TYPE_CHECKING:
    from ogive.analysis.study import StudyRow


@dataclass(frozen=True, eq=False)
class PlayerRun:
    table: SourceTable
    rows: Sequence[int]
    player: str
    family: str = ""
    condition: str = ""
    versioned: bool = False  # Whether `family` says its version, because another version is here too.
    _names: dict[int | None, Coded[str]] = field(default_factory=dict, init=False)

    @cached_property
    def versioned_family(self) -> str | None:
        """The family of ogive's own trials, as in `oracle@1`. With no column for it, the version is 1."""
        if self.table.origin is not Origin.OGIVE:
            return None
        return with_version(self.labels(self.table.find("family"))[0], self.version)

    @cached_property
    def version(self) -> str:
        return self.labels(self.table.find("family_version"))[0] or "1"

    @property
    def asks_questions(self) -> bool:
        """Whether these are ogive's own trials of a file of questions."""
        return self.table.origin is Origin.OGIVE and is_question_file(self.family.partition(":")[0])

    def labels(self, column: int | None) -> list[str]:
        every = self.table.labels(column)
        return [every[row] for row in self.rows]

    def names(self, column: int | None) -> Coded[str]:
        """The labels, coded."""
        if column not in self._names:
            self._names[column] = self.table.names(column).select(self.places)
        return self._names[column]

    @cached_property
    def places(self) -> Places:
        """The rows, to index an array with."""
        return np.array(self.rows, dtype=np.intp)

    def numbers(self, column: int | None) -> Floats:
        """A column's numbers: NaN for an empty cell, an unscored trial or a missing column."""
        if column is None:
            return np.full(len(self.rows), np.nan)
        return np.where(self._unscored, np.nan, self.table.numbers(column)[self.places])

    def reject(self, column: int, wrong: Mask, problem: str) -> None:
        """Raises an error that points at the first wrong row, if there is one."""
        if wrong.any():
            row = self.rows[int(wrong.argmax())]
            raise self.table.error(row, column, f"{self.table.quoted(row, column)} {problem}")

    @cached_property
    def _outcomes(self) -> Coded[str]:
        column = self.table.find("outcome")
        names = self.names(column)
        outcomes = [outcome.casefold() for outcome in names.values]
        if self.table.origin is Origin.USER and column in self.table.verdicts:
            outcomes = ["wrong" if outcome == "invalid" else outcome for outcome in outcomes]
        return names.renamed(outcomes)

    @cached_property
    def outcomes(self) -> list[str]:
        return self._outcomes.cells()

    @cached_property
    def outcome_counts(self) -> Counter[str]:
        counts = np.bincount(self._outcomes.codes).tolist()
        return Counter(dict(zip(self._outcomes.values, counts, strict=True)))

    @cached_property
    def _unscored(self) -> Mask:
        return self._outcomes.where(cell_values.UNSCORED.__contains__)

    @cached_property
    def known_family(self) -> Family | None:
        """The family, if these are ogive's own trials and it is installed."""
        if self.asks_questions:
            return None
        try:
            return load_family(self.versioned_family) if self.versioned_family else None
        except UsageError:
            return None

    @property
    def study_row(self) -> "StudyRow | None":
        """What the study holds of it, where the source is a study and not an export."""
        return self.table.study_rows.get(self.condition)

    @property
    def design(self) -> Design | None:
        """As the study stored it, or else as the installed family has it."""
        if self.study_row:
            return self.study_row.condition.design
        if self.asks_questions:  # An export is read without the file.
            levels, guesses = (self.labels(self.table.find(name)) for name in ("level", "guess_rate"))
            cluster = "cluster" if any(self.labels(self.table.find("cluster"))) else None
            return Design("sweep", curve=len(set(levels)) > 1, guess=float(guesses[0] or 0), cluster=cluster)
        return self.known_family.design if self.known_family else None

    @cached_property
    def by_bank(self) -> bool:
        """Whether an item bank chose its questions."""
        return self.table.origin is Origin.OGIVE and self.labels(self.table.find("schedule"))[0] == "bank"

    @cached_property
    def adaptive(self) -> bool:
        """Whether its levels followed its own results, which makes its mean score meaningless."""
        if self.table.origin is not Origin.OGIVE:
            return False
        usual = self.design.schedule if self.design else "sweep"
        return (self.labels(self.table.find("schedule"))[0] or usual) != "sweep"


def player_column(table: SourceTable, named: str | None) -> int | None:
    if named:
        return table.require(named, "--player")
    if table.origin is Origin.OGIVE:
        return table.find("label", "player")
    return table.find(*column_names.PLAYER)


def split_runs(table: SourceTable, player: int | None, descriptions: Collection[str] = ()) -> list[PlayerRun]:
    """Splits a table into runs. Without a column of players, the file's name is the player's.

    `descriptions` are the columns that the user groups items by, which therefore do not split runs.
    """
    players = table.names(player)
    if player is None:
        players = players.renamed([table.path.stem])
    elif "" in players.values:
        row = table.labels(player).index("")
        raise table.error(row, player, "the player is missing. Name it on every row.")
    described = set(map(cell_values.key, descriptions)) if table.origin is Origin.USER else set()
    families, conditions = (
        table.names(None if name in described else table.find(name)) for name in ("family", "condition")
    )
    if table.origin is Origin.USER and len(families.values) > 1:
        # In a user's table, a family that never changes within a player is the model's, not the task's.
        follows_player = len(rows_by_group(players, families)) == len(players.values)
        if follows_player:
            families = table.names(None)
    return [
        PlayerRun(table, rows.tolist(), players[rows[0]], families[rows[0]], conditions[rows[0]])
        for rows in rows_by_group(players, families, conditions)
    ]


def similar_names(players: Sequence[str]) -> Iterator[Caveat]:
    spellings = defaultdict(list)
    for player in dict.fromkeys(players):
        spellings[cell_values.key(player)].append(player)
    for spelling, alike in spellings.items():
        if len(alike) > 1 and spelling:
            sentence = f"{' and '.join(alike)} are taken as different players."
            yield Caveat("similar-names", sentence, "If they are one, spell them alike.")


def with_unique_names(runs: Sequence[PlayerRun]) -> list[PlayerRun]:
    """Renames runs that share a player and a family, since their settings may differ."""
    runs = _with_version_names(runs)
    same_name: defaultdict[tuple[str, str], list[PlayerRun]] = defaultdict(list)
    for run in runs:
        same_name[run.player, run.family].append(run)
    return [_with_suffix(run, same_name[run.player, run.family]) for run in runs]


def _with_version_names(runs: Sequence[PlayerRun]) -> list[PlayerRun]:
    """Adds the version to a family's name where there are several, since each is a different task."""
    versions = defaultdict(set)
    for run in runs:
        if run.versioned_family:
            versions[run.family].add(run.version)
    named = []
    for run in runs:
        if run.versioned_family and len(versions[run.family]) > 1:
            run = replace(run, family=f"{run.family} (version {run.version})", versioned=True)
        named.append(run)
    return named


def _with_suffix(run: PlayerRun, same_name: Sequence[PlayerRun]) -> PlayerRun:
    if len(same_name) == 1:
        return run
    suffixes: list[Callable[[PlayerRun], str]] = [
        lambda each: each.condition if each.table.origin is Origin.HARNESS else each.table.path.stem,
        lambda each: each.condition,
        lambda each: str(each.table.path),
        lambda each: f"{each.table.path}, {each.condition}",
    ]
    suffix = next(
        (suffix for suffix in suffixes if len(set(map(suffix, same_name))) == len(same_name)), suffixes[-1]
    )
    return replace(run, player=f"{run.player} [{suffix(run)}]")
