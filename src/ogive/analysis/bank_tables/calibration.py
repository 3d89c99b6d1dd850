"""Makes a bank from tables of results, and says what it is good for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from ogive.analysis.bank.summary import BankSummary
from ogive.analysis.bank_tables.results import bank_scores, question_digests, reading_caveats
from ogive.analysis.comparison.loading import CompareRequest, load_entries
from ogive.analysis.importers.sources import Source
from ogive.core.bank_file import TRIALS_BEFORE_STOPPING, BankRecord
from ogive.core.caveats import Caveat, WithCaveats
from ogive.core.errors import UsageError
from ogive.core.text import counted
from ogive.stats.bank.calibration import MIN_PLAYERS, calibrate
from ogive.stats.bank.suspects import Suspect, suspect_items
from ogive.stats.standard_errors import Z95

_MIN_ITEMS = 5
_WIDTHS = (0.2, 0.15, 0.1, 0.06, 0.04, 0.02)


@dataclass(frozen=True)
class Need:
    """How many items bring the interval down to a width, on average."""

    width: float
    items: int
    random_items: int


@dataclass(frozen=True)
class Calibration(WithCaveats):
    record: BankRecord
    summary: BankSummary
    needs: Sequence[Need]
    suspects: Sequence[Suspect]


def calibrate_sources(sources: Sequence[Source], request: CompareRequest) -> Calibration:
    entries = load_entries(sources, request)
    scores = bank_scores(entries, request)
    has_results, was_asked = scores.present.sum(axis=1) > 0, scores.present.sum(axis=0) > 0
    players, items = list(compress(scores.players, has_results)), list(compress(scores.items, was_asked))
    if len(players) < 2 or len(items) < _MIN_ITEMS:
        raise UsageError(
            f"These results are of {counted(len(players), 'player')} on {counted(len(items), 'item')}: "
            f"too few for a bank. Give {MIN_PLAYERS} players or more, on at least {_MIN_ITEMS} items."
        )
    values = scores.values[np.ix_(has_results, was_asked)]
    record = calibrate(values, players, items)
    if digests := question_digests(entries):
        record = record.with_items(
            [each.model_copy(update={"case": digests.get(each.id)}) for each in record.items]
        )
    caveats = [*_verdict(record), *_partial_results(record), *reading_caveats(scores)]
    for count, noun in ((int((~has_results).sum()), "player"), (int((~was_asked).sum()), "item")):
        if count:
            caveats.append(Caveat("no-results", f"Left out: {counted(count, noun)} with no result at all."))
    suspects = suspect_items(values, np.array([player.score for player in record.players]), items)
    return Calibration(record, BankSummary.of(record), list(_needs(record)), suspects, caveats=caveats)


def _verdict(record: BankRecord) -> Iterator[Caveat]:
    if record.helps:
        return
    then = "So it draws items at random, which is unbiased."
    if record.validation:
        sentence = f"This bank does not help: held-out players gained too little from it. {then}"
        yield Caveat("no-saving", sentence, "Add players that differ more in skill.", flagged=True)
    else:
        sentence = (
            f"Too few players to help: it has {len(record.players)}, and needs {MIN_PLAYERS} that are not "
            f"near-duplicates to learn how far it errs. {then}"
        )
        yield Caveat("too-few-players", sentence, "Add the results of more players.", flagged=True)


def _partial_results(record: BankRecord) -> Iterator[Caveat]:
    # The last checkpoint is near the number of results that a held-out player usually has.
    if record.validation and 2 * record.validation[-1].items < len(record.items):
        sentence = (
            "Most players have results on only a part of the items, and were tested on that part. "
            "A score on all of them will err more, and need more items, than is shown here."
        )
        yield Caveat("partial-results", sentence, "Add players that met every item.")


def _needs(record: BankRecord) -> Iterator[Need]:
    if not record.helps:
        return
    size = len(record.items)
    counts = np.array([*(each.items for each in record.validation), size])
    # The least that the margin stays below from there on.
    margins = np.maximum.accumulate([0, *(each.margin for each in reversed(record.validation))])
    spread = record.validation[0].random_error ** 2  # Of one item.
    for width in _WIDTHS:
        items = max(float(np.interp(width / 2, margins, counts[::-1])), min(TRIALS_BEFORE_STOPPING, size))
        unlimited = spread * (2 * Z95 / width) ** 2
        yield Need(width, int(np.ceil(items)), int(np.ceil(unlimited * size / (size - 1 + unlimited))))
