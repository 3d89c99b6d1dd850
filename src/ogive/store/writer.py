"""Everything that is added to a store. No method changes what is there.

Each adds all of its rows or none, but may leave a blob that no row refers to, which does no harm.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from datetime import UTC, datetime

from ogive.core.bank_file import BankRecord
from ogive.core.cases import Case
from ogive.core.duel_records import Deal, DuelTerms
from ogive.core.json_encoding import to_json
from ogive.core.study_records import Call, Condition, Notice, Receipt, Slot
from ogive.core.transcripts import Transcript, Turn, Verdict
from ogive.store.reader import StoreReader
from ogive.store.records import Digest, Listing, RowState, StoredPlan, Unmeasured
from ogive.store.schema import (
    BANK,
    CALL_COLUMNS,
    DEAL,
    DUEL,
    LISTING,
    PLAN_EXTRAS,
    POSTPONED,
    ROW_STATE,
    UNMEASURED,
)


class StoreWriter(StoreReader):
    _run: int

    def set_up(self, secret: str) -> None:
        with self._db.transaction():
            self._db.upgrade()
            if not self._db.one("SELECT 1 FROM study"):
                self._db.insert("study", secret=secret, created=_now())

    def all_or_nothing(self) -> AbstractContextManager[None]:
        """Makes one transaction of all that is added inside it."""
        return self._db.transaction()

    def grouping_commits(self) -> AbstractContextManager[None]:
        """Inside it, a record is safe from a kill only once `committed` has returned."""
        return self._db.grouping_commits()

    async def committed(self) -> None:
        await self._db.committed()

    def begin_run(self, budget: float | None, plans: Sequence[tuple[Condition, StoredPlan]]) -> None:
        version = plans[0][1].version
        with self._db.transaction():
            self._run = self._db.insert("runs", started=_now(), version=version, budget_usd=budget)
            for condition, plan in plans:
                self._db.execute(
                    "INSERT OR IGNORE INTO conditions VALUES (?, ?)", condition.id, to_json(condition)
                )
                extras = {
                    name: getattr(plan, name) for name in PLAN_EXTRAS if getattr(plan, name) is not None
                }
                settings, tariff = to_json({**plan.settings, **extras}), to_json(plan.tariff)
                self._db.insert(
                    "plans", run=self._run, condition=condition.id, settings=settings, tariff=tariff
                )

    def add_notice(self, notice: Notice) -> None:
        self._db.insert("notices", run=self._run, **notice.as_json())

    def add_unmeasured(self, player: str, unmeasured: Unmeasured) -> None:
        self._db.insert("notices", run=self._run, player=player, kind=UNMEASURED, text=to_json(unmeasured))

    def add_row_state(self, player: str, state: RowState) -> None:
        self._db.insert("notices", run=self._run, player=player, kind=ROW_STATE, text=to_json(state))

    def add_listing(self, listing: Listing) -> None:
        self._db.insert(
            "notices", run=self._run, player=listing.cases_id, kind=LISTING, text=to_json(listing)
        )

    def add_bank(self, bank: BankRecord) -> None:
        if not self._db.one("SELECT 1 FROM notices WHERE kind = ? AND player = ?", BANK, bank.digest):
            self._db.insert(
                "notices", run=self._run, player=bank.digest, kind=BANK, text=bank.model_dump_json()
            )

    def add_postponement(self, player: str, trial: int, turn: int) -> None:
        self._db.insert("notices", run=self._run, player=player, kind=POSTPONED, text=to_json([trial, turn]))

    def add_duel_terms(self, terms: DuelTerms) -> None:
        self._db.insert("notices", run=self._run, player="", kind=DUEL, text=to_json(terms))

    def add_deal(self, duel: str, number: int, deal: Deal) -> None:
        self._db.insert("notices", run=self._run, player="", kind=DEAL, text=to_json([duel, number, deal]))

    def add_case(self, draw: str, case_id: str, case: Case) -> None:
        parts = {part: self._db.put(getattr(case, part)) for part in ("brief", "world", "key")}
        self._db.insert("cases", draw=draw, id=case_id, tags=to_json(case.tags), **parts)

    def open_trial(self, condition: str, draw: str, slot: Slot, item: str | None) -> int:
        return self._db.insert(
            "trials",
            run=self._run,
            condition=condition,
            draw=draw,
            item=item,
            started=_now(),
            **slot._asdict(),
        )

    def add_call(self, call: Call) -> int:
        columns = {CALL_COLUMNS.get(name, name): value for name, value in vars(call).items()}
        del columns["row_name"]
        return self._db.insert("calls", run=self._run, sent=_now(), **columns)

    def add_receipt(self, call: int, receipt: Receipt) -> None:
        self._db.insert(
            "receipts",
            call=call,
            move=self._db.put(receipt.move) if receipt.move else None,
            fault=None if receipt.move else receipt.fault,
            raw=self._db.put(receipt.raw),
            usage=to_json(_usage_with_time(receipt)),
            cost_usd=receipt.cost_usd,
        )

    def add_turn(self, trial: int, number: int, turn: Turn) -> None:
        move, effect = self._db.put(turn.move), self._db.put([turn.observation, turn.facts])
        self._db.insert("turns", trial=trial, number=number, move=move, effect=effect, at=turn.at)

    def close_trial(self, trial: int, transcript: Transcript, verdict: Verdict, grader_version: int) -> None:
        with self._db.transaction():
            self._db.insert(
                "endings",
                trial=trial,
                ending=transcript.ending,
                why=transcript.why,
                seconds=transcript.seconds,
                time_limit=transcript.time_limit,
                evidence=self._db.put(transcript.evidence),
                digest=to_json(Digest.of(transcript)),
            )
            self.add_verdict(trial, verdict, grader_version)

    def add_verdict(self, trial: int, verdict: Verdict, grader_version: int) -> None:
        columns = {**vars(verdict), "measures": to_json(verdict.measures)}
        self._db.insert("verdicts", trial=trial, grader_version=grader_version, **columns)

    def add_label(self, trial: int, why: str) -> None:
        self._db.insert("labels", trial=trial, why=why, at=_now())


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _usage_with_time(receipt: Receipt) -> object:
    return (
        receipt.usage
        if receipt.seconds is None
        else {**vars(receipt.usage), "seconds": round(receipt.seconds, 3)}
    )
