"""The rows that a study is to play."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ogive.core.bank_file import BankRecord
from ogive.core.cases import Case, Draw, Item
from ogive.core.duel_records import DuelPlan
from ogive.core.family import Family, draw_for
from ogive.core.player import Player
from ogive.core.plugin_exits import exits_refused
from ogive.core.settings import Settings
from ogive.core.study_records import Condition
from ogive.core.transcripts import Transcript
from ogive.engine.item_chooser import ItemChooser
from ogive.engine.trial import TrialContext, TrialJob, TrialRecorder, play_trial
from ogive.engine.workers import Workers

# With --precision alone, a row may take this many times the family's usual trials.
_PRECISION_ALLOWANCE = 10


@dataclass(frozen=True)
class RowPlan:
    player: Player
    family: Family
    settings: Settings
    condition: Condition
    items: Sequence[Item] | None  # The cases to play, if the family lists them.
    judges: Mapping[str, Player]
    workers: Workers = field(default_factory=Workers, kw_only=True)
    family_stamp: str = field(default="", kw_only=True)  # A hash of a plugin's code, values and files.
    catalogue: Sequence[Item] = field(default=(), kw_only=True)  # `items`, and those at other levels.
    chooser: Callable[[str], ItemChooser] | None = field(default=None, kw_only=True)  # Given the seed.
    bank: BankRecord | None = field(default=None, kw_only=True)
    usual_trials: int | None = field(default=None, kw_only=True)  # A chooser's, where the user set none.

    @property
    def target(self) -> int:
        """The most scored trials to play."""
        repeats, allowance = self.settings.repeats, _PRECISION_ALLOWANCE if self.settings.precision else 1
        wanted = self.settings.trials or self.family.design.trials * repeats * allowance
        if self.items is None:
            return wanted
        whole_list = len(self.items) * repeats
        if self.chooser:
            return min(self.settings.trials or self.usual_trials or whole_list, whole_list)
        if self.condition.schedule != "sweep":
            return min(wanted, whole_list)
        if self.family.design.shuffled:
            return min(self.settings.trials or whole_list, whole_list)
        return self.settings.trials or whole_list

    @cached_property
    def largest_case(self) -> Case:
        """A case like the largest that the row could meet."""
        family = self.family
        if self.items:
            level, index = self.items[0].level, self.items[0].index
        else:
            usual = family.design.levels if self.condition.schedule == "sweep" else None
            level, index = max(self.condition.levels or usual or [family.dial.snap(family.dial.high)]), 0
        return self._specimen(level, index)

    @cached_property
    def offers_tools(self) -> bool:
        """Judged by an easy case, since a hard one can take long to generate."""
        if not self.family.design.multi_turn:
            return False
        if self.items:
            return bool(self.largest_case.brief.tools)
        return bool(self._specimen(self.family.dial.snap(self.family.dial.low), 0).brief.tools)

    def _specimen(self, level: float, index: int) -> Case:
        family = self.family
        with exits_refused(family.name):
            return family.generate(draw_for(family, "specimen", level, index))

    async def generate(self, draw: Draw) -> Case:
        return await self.workers.generate(self.family, draw)

    async def play(self, recorder: TrialRecorder, job: TrialJob) -> Transcript:
        return await play_trial(TrialContext(self.family, self.player, self.judges, recorder), job)


@dataclass(frozen=True)
class StudyPlan:
    folder: Path
    seed: str | None  # None for a new study that draws its own.
    budget: float | None
    rows: Sequence[RowPlan]
    duels: Sequence[DuelPlan] = field(default=(), kw_only=True)  # With any, every row is a side of one.

    @property
    def players(self) -> list[Player]:
        return players_of(self.rows)


def players_of(rows: Sequence[RowPlan]) -> list[Player]:
    """All who will be asked, judges included."""
    return list(dict.fromkeys(p for row in rows for p in (row.player, *row.judges.values())))
