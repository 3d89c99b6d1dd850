"""Adds graded replies to a study. A case's first scored reply stands, so importing again doubles nothing."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ogive.core.errors import Fault, UsageError
from ogive.core.player import Reply
from ogive.core.study_records import Call, Receipt, Slot
from ogive.core.transcripts import Outcome, Transcript, Verdict
from ogive.engine.case_cache import case_key
from ogive.engine.imported.sampled_cases import SampledCase
from ogive.engine.plan import RowPlan
from ogive.players.imported.reply_files import same_reply
from ogive.store.records import StoredSlot
from ogive.store.writer import StoreWriter

MISSING = "The imported files held no reply to this case."


@dataclass(frozen=True)
class Graded:
    row: RowPlan
    sampled: SampledCase
    result: Reply | Fault
    transcript: Transcript
    verdict: Verdict

    @property
    def key(self) -> str:
        return case_key(self.sampled.draw, self.row.condition)


@dataclass
class Tally:
    """What became of each case."""

    scored: int = 0
    faults: int = 0  # The reply is an error, or the grader failed on it.
    missing: int = 0  # Stored as faults too.
    already: int = 0  # The study had this, or better.
    conflicting: int = 0  # The study had another reply, which stands.


def store_graded(store: StoreWriter, graded: Sequence[Graded]) -> Tally:
    """All of them or none, even if the process is killed."""
    earlier: defaultdict[tuple[str, str], list[StoredSlot]] = defaultdict(list)
    for row in {each.row.condition.id for each in graded}:
        for entry in store.entries(row):
            earlier[row, entry.draw].append(entry)
    tally = Tally()
    with store.all_or_nothing():
        for each in graded:
            _store_unless_known(store, each, earlier[each.row.condition.id, each.key], tally)
    return tally


def _store_unless_known(store: StoreWriter, new: Graded, earlier: Sequence[StoredSlot], tally: Tally) -> None:
    if isinstance(new.result, Fault):
        known = bool(earlier)
    else:
        moves = [turn.move for entry in earlier for turn in store.turns(entry.id)]
        known = any(same_reply(move, new.result.move) for move in moves)
    if known:
        tally.already += 1
        return
    if any(entry.outcome and entry.outcome.scored for entry in earlier):
        tally.conflicting += 1
        return
    for entry in earlier:
        # It was only waiting for this file, and says nothing of the player or its server.
        if entry.outcome is Outcome.FAULT and store.transcript(entry.id).why == MISSING:
            store.add_label(entry.id, "Its reply came in a later import, as another trial.")
    _store(store, new)
    if new.verdict.outcome.scored:
        tally.scored += 1
    elif new.transcript.why == MISSING:
        tally.missing += 1
    else:
        tally.faults += 1


def _store(store: StoreWriter, new: Graded) -> None:
    row, sampled = new.row, new.sampled
    stored_case = store.case(new.key)
    if stored_case is None:
        store.add_case(new.key, sampled.id, sampled.case)
    elif stored_case.identify(sampled.draw) != sampled.id:
        raise UsageError(
            f"{row.condition.family} has changed since this study began. Give --out a new folder."
        )
    slot = Slot(sampled.draw.level, sampled.draw.index)
    trial = store.open_trial(row.condition.id, new.key, slot, sampled.item)
    if new.transcript.why != MISSING:
        call = store.add_call(Call(row.player.name, "move", trial, 0, 0, 0, None))
        store.add_receipt(call, _receipt(row, new.result))
    for number, turn in enumerate(new.transcript.turns):
        store.add_turn(trial, number, turn)
    store.close_trial(trial, new.transcript, new.verdict, row.family.grader_version)


def _receipt(row: RowPlan, result: Reply | Fault) -> Receipt:
    if isinstance(result, Fault):
        return Receipt(fault=str(result), raw=result.raw, usage=result.usage)
    cost = result.cost_usd
    if cost is None and row.player.tariff:
        cost = row.player.tariff.cost(result.move.usage)
    return Receipt(result.move, raw=result.raw, usage=result.move.usage, cost_usd=cost)
