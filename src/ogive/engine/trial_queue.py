"""Which case to play next: a function of the plan, the stored trials and those in flight."""

import math
from collections import Counter, deque
from collections.abc import Collection, Iterable, Mapping, Sequence

from ogive.core.cases import Item
from ogive.core.findings import Threshold
from ogive.core.study_records import Slot
from ogive.core.transcripts import Outcome
from ogive.engine.fault_ceiling import FaultCeiling
from ogive.engine.item_chooser import in_playing_order
from ogive.engine.plan import RowPlan
from ogive.engine.schedules import LengthLimit, levels_on_offer, schedule_for, search_for

MAX_PLAYS = 3  # Of one slot, in one run, while its trials keep ending without a score.
# An interval that is stopped for being narrow covers too seldom before this many trials.
_TRIALS_BEFORE_STOPPING = 40
_GROWTH_BETWEEN_JUDGEMENTS = 1.01


class TrialQueue:
    def __init__(
        self,
        plan: RowPlan,
        history: Sequence[tuple[Slot, Outcome | None]],
        too_long: Collection[Slot] = (),
        given_up: Collection[Slot] = (),
        *,
        seed: str,
        scores: Mapping[Slot, float] | None = None,
    ) -> None:
        """`history` has the stored trials in the order that they ended, and None for an open one.

        `too_long` holds the slots whose prompts were refused. Each run finds the server's limit afresh,
        since it may have been raised. `given_up` holds those that one play showed to be unplayable.
        `scores` holds those of the scored slots, which a chooser needs where there is partial credit.
        """
        self._plan = plan
        self._search = search_for(plan)
        # A fixed mix of cases must stay the same for every player, so a lost case gets no stand-in.
        self._fixed = plan.family.design.dealt or self._search is None or plan.items is not None
        self._limit = LengthLimit(plan)
        self._schedule = schedule_for(plan, self._search)
        self._searching = plan.condition.schedule in ("adaptive", "staircase")
        self._chooser = plan.chooser(seed) if plan.chooser else None
        self._items = {item.index: item for item in in_playing_order(plan.family, plan.items or (), seed)}
        # Whether the slots are all known from the start, and no result has a say in them.
        self._whole_list = plan.items is not None and not (self._searching or self._chooser)
        self._unasked = dict(self._items)
        self._ceiling = FaultCeiling(levels_on_offer(plan))
        self._cases: dict[tuple[float, int], None] = {}
        self._cases_at: Counter[float] = Counter()
        self._plays: Counter[Slot] = Counter()
        self._in_flight: set[Slot] = set()
        self._postponed: list[Slot] = []
        self._precise = False
        self._judged_at = 0
        self.scored = 0
        self.abandoned = 0
        self._hardest_scored = -math.inf
        self._earlier_faults: Counter[Slot] = Counter()
        filled = self._replay(history, scores or {})
        self._earlier_faults.update(dict.fromkeys(given_up, MAX_PLAYS))
        unfilled = [slot for slot in self._slots_so_far() if slot not in filled]
        if not self._fixed and self._searching:
            unfilled = [slot for slot in unfilled if slot not in too_long]
        # Open trials go first, since they are part paid for.
        still_open = {slot for slot, outcome in history if outcome is None}
        self._waiting = deque(slot for slot in unfilled if slot in still_open)
        unfilled = [slot for slot in unfilled if slot not in still_open]
        self._waiting.extend(slot for slot in unfilled if not self._lost_before(slot))
        # These go last, since a few cases that can never be played must not stop every later run.
        self._deferred = deque(filter(self._lost_before, unfilled))
        self._judge_precision()

    @property
    def remaining(self) -> int:
        """The most scored trials still to come."""
        if self._precise or (self._chooser and self._chooser.done):
            return 0
        return max(self._plan.target - self.scored, 0)

    @property
    def postponed(self) -> int:
        return len(self._postponed)

    @property
    def unmeasured_from(self) -> float | None:
        """The level from which a search could score nothing, though it could below."""
        return self._ceiling.unmeasured_from

    def take(self) -> Slot | None:
        """The slot to play now. None means wait, or with nothing in flight, that the row is over."""
        wanted = self.remaining - len(self._in_flight) - len(self._postponed)
        if self._fixed and not self._chooser:
            wanted -= self.abandoned
        if wanted <= 0 or len(self._in_flight) >= (self._chooser or self._schedule).max_in_flight(
            self.scored
        ):
            return None
        if self._ceiling.awaits_score and self._in_flight:
            return None
        if not self._waiting and wanted > len(self._deferred):
            self._open_case()
        if not (self._waiting or self._deferred):
            return None
        slot = (self._waiting or self._deferred).popleft()
        self._note_case(slot.level, slot.number)
        self._in_flight.add(slot)
        return slot

    def settle(
        self, slot: Slot, outcome: Outcome, will_recur: bool = False, score: float | None = None
    ) -> bool:
        """Record a trial's outcome. Returns whether its slot is now given up for this run."""
        self._in_flight.remove(slot)
        if outcome.scored:
            self._plays.pop(slot, None)
            self._score(slot, outcome, score)
            self._judge_precision()
            # The server is back, if it was ever away.
            self._waiting.extendleft(self._postponed)
            self._postponed.clear()
            return False
        self._plays[slot] += 1
        if self._plays[slot] < MAX_PLAYS and not will_recur:
            self._waiting.appendleft(slot)
            return False
        if self.has_easier_to_try(slot):
            self._avoid_level(slot)
        else:
            self.abandoned += 1
        return True

    def postpone(self, slot: Slot) -> None:
        """The slot's trial stays open and keeps its place. It is taken again once another has been scored."""
        self._in_flight.remove(slot)
        self._postponed.append(slot)
        if self.has_easier_to_try(slot):
            self._ceiling.lost(slot.level)

    def settle_too_long(self, slot: Slot) -> None:
        """The server refused the slot's prompt, and would again. Shorter ones take its place."""
        self._in_flight.remove(slot)
        if self._fixed:
            self.abandoned += 1
            return
        self._limit.refused(slot.level)
        self._waiting = deque(each for each in self._waiting if each.level < slot.level)

    def suggests_outage(self, lost: Slot) -> bool:
        """Not if the case may be to blame: it was lost before, or a sweep has scored nothing so hard."""
        if self._lost_before(lost):
            return False
        easiest = min(self._cases_at)
        return self._searching or lost.level <= max(self._hardest_scored, easiest)

    def has_easier_to_try(self, lost: Slot) -> bool:
        """Whether a search can tell an outage from a level that always faults, by playing a lower one."""
        return self._searching and self._ceiling.is_above_scored(lost.level)

    def threshold(self) -> Threshold | None:
        return self._search.estimate() if self._search and self.scored else None

    def _avoid_level(self, lost: Slot) -> None:
        """Easier cases take the place of the lost one, of its repeats, and of harder ones lost before."""
        self._ceiling.lost(lost.level)
        same_case = lost.level, lost.number
        self._waiting = deque(each for each in self._waiting if (each.level, each.number) != same_case)
        self._deferred = deque(each for each in self._deferred if each.level < lost.level)

    def _lost_before(self, slot: Slot) -> bool:
        return self._earlier_faults[slot] >= MAX_PLAYS

    def _replay(
        self, history: Iterable[tuple[Slot, Outcome | None]], scores: Mapping[Slot, float]
    ) -> set[Slot]:
        filled = set()
        for slot, outcome in history:
            self._note_case(slot.level, slot.number)
            if outcome is Outcome.FAULT:
                self._earlier_faults[slot] += 1
            elif outcome and outcome.scored and slot not in filled:
                filled.add(slot)
                self._score(slot, outcome, scores.get(slot))
        return filled

    def _slots_so_far(self) -> list[Slot]:
        if self._whole_list:
            items = self._items.values()
            if self._plan.family.design.shuffled:  # A part of the list gets all its repeats.
                repeats = range(self._plan.settings.repeats)
                return [Slot(item.level, item.index, repeat) for item in items for repeat in repeats]
            rounds = range(math.ceil(self._plan.target / len(items)))
            return [Slot(item.level, item.index, repeat) for repeat in rounds for item in items]
        repeats = range(self._plan.settings.repeats)
        return [Slot(level, number, repeat) for level, number in self._cases for repeat in repeats]

    def _open_case(self) -> None:
        if self._whole_list or self._limit.rules_out_all:
            return
        if self._plan.items is None:
            level = self._next_level()
            number = len(self._cases) if self._plan.family.design.dealt else self._cases_at[level]
            while (level, number) in self._cases:  # A run that died can leave gaps in the numbering.
                number += 1
        else:
            item = self._next_item()
            if item is None:
                return
            level, number = item.level, item.index
        self._note_case(level, number)
        self._waiting.extend(Slot(level, number, repeat) for repeat in range(self._plan.settings.repeats))

    def _next_level(self) -> float:
        in_flight = [slot.level for slot in self._in_flight]
        level = self._schedule.level(len(self._cases), in_flight, self._limit)
        return self._plan.family.dial.snap(self._ceiling.lowered(level, in_flight))

    def _next_item(self) -> Item | None:
        unasked = list(self._unasked.values())
        if not unasked:
            return None
        if self._chooser:
            numbers = sorted({slot.number for slot in self._in_flight})
            return self._chooser.choose(unasked, [self._items[number] for number in numbers])
        # Where a level has run out, the nearest stands in: asking a question again would say little.
        scale = math.log if self._plan.family.dial.log else float
        wanted = scale(self._next_level())
        return min(unasked, key=lambda item: abs(scale(item.level) - wanted))

    def _note_case(self, level: float, number: int) -> None:
        self._unasked.pop(number, None)
        if (level, number) not in self._cases:
            self._cases[level, number] = None
            self._cases_at[level] += 1

    def _score(self, slot: Slot, outcome: Outcome, score: float | None) -> None:
        self.scored += 1
        self._hardest_scored = max(self._hardest_scored, slot.level)
        self._limit.accepted(slot.level)
        self._ceiling.scored(slot.level)
        self._schedule.tell(slot.level, outcome is Outcome.PASS)
        # A repeat says little that its case has not, and must not make the search surer.
        if self._search and slot.repeat == 0:
            self._search.tell(slot.level, outcome is Outcome.PASS)
        if self._chooser and slot.repeat == 0:
            self._chooser.tell(
                self._items[slot.number], float(outcome is Outcome.PASS) if score is None else score
            )

    def _judge_precision(self) -> None:
        settings = self._plan.settings
        enough = self.scored >= _TRIALS_BEFORE_STOPPING * settings.repeats
        if self._chooser or not (settings.precision and enough and self._search):
            return
        # A fit costs more than a trial. One that says to stop is looked at again after every result.
        if self.scored < self._judged_at * _GROWTH_BETWEEN_JUDGEMENTS and not self._precise:
            return
        self._judged_at = self.scored
        threshold = self._search.estimate()
        low, high = threshold.low, threshold.high
        if threshold.beyond == "above":
            self._precise = low is not None
        elif threshold.beyond == "below":
            self._precise = high is not None
        else:
            self._precise = low is not None and high is not None and high - low <= settings.precision
