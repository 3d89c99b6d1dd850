"""Players' scores on a whole bank, from their results on some of its items."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ogive.analysis.bank.flags import outside_bank
from ogive.analysis.bank_tables.results import bank_scores, question_digests, reading_caveats
from ogive.analysis.comparison.loading import CompareRequest, load_entries
from ogive.analysis.importers.sources import Source
from ogive.core.bank_file import BankRecord
from ogive.core.caveats import Caveat, WithCaveats
from ogive.core.errors import UsageError
from ogive.core.findings import Estimate
from ogive.core.text import clip, counted
from ogive.stats.bank.adaptive import AdaptiveTest
from ogive.stats.bank.model import ItemModel


@dataclass(frozen=True)
class SubsetScore(WithCaveats):
    player: str
    trials: int
    score: Estimate


@dataclass(frozen=True)
class SubsetScores(WithCaveats):
    items: int  # In the bank.
    rows: Sequence[SubsetScore]


def subset_scores(record: BankRecord, sources: Sequence[Source], request: CompareRequest) -> SubsetScores:
    entries = load_entries(sources, request)
    scores, digests = bank_scores(entries, request), question_digests(entries)
    known = {
        each.id for each in record.items if each.case is None or digests.get(each.id) in (None, each.case)
    }
    asked = [scores.items[place] for place in np.flatnonzero(scores.present.any(axis=0)).tolist()]
    strangers = [item for item in asked if item not in known]
    if len(strangers) == len(asked):
        raise UsageError(
            f"None of these items is in the bank. Its ids look like {clip(record.ids[0], 40)!r}, "
            f"and theirs like {clip(asked[0], 40)!r}. Name their column of ids with --item."
        )
    caveats = reading_caveats(scores)
    if strangers:
        sentence = (
            f"Left out: {counted(len(strangers), 'item')} that the bank lacks, or has in another wording "
            f"({clip(', '.join(strangers), 80)})."
        )
        caveats.insert(0, Caveat("unknown-items", sentence))
    model, rows = ItemModel.of(record), []
    for player, values, present in zip(scores.players, scores.values.tolist(), scores.present, strict=True):
        cells = zip(scores.items, values, present.tolist(), strict=True)
        results = {item: value for item, value, has in cells if has and item in known}
        rows.append(_score(player, results, record, model))
    return SubsetScores(len(record.items), rows, caveats=caveats)


def _score(player: str, results: dict[str, float], record: BankRecord, model: ItemModel) -> SubsetScore:
    if not results:
        caveat = Caveat("no-results", "It has no result on an item of the bank.")
        return SubsetScore(player, 0, Estimate(None, None, None), caveats=[caveat])
    test = AdaptiveTest.from_subset(record, results, model)
    caveats = list(_caveats(test, player)) if test.told < model.size else []
    return SubsetScore(player, test.told, test.estimate(), caveats=caveats)


def _caveats(test: AdaptiveTest, player: str) -> Iterator[Caveat]:
    if test.outside:
        consequence = (
            "Fixed items cannot make up for that, so the interval is wide and the value may be biased."
        )
        yield outside_bank(test.outside, consequence, "Ask more items")
    elif not test.record.helps and not test.by_sample:
        sentence = (
            "The bank does not help, and these items are not its random sample, so the interval is wide."
        )
        yield Caveat("not-a-sample", sentence, "Ask the items that `ogive subset` lists.")
    if any(each.name == player for each in test.record.players):
        yield Caveat("in-bank", "A player of this name is in the bank, which flatters the estimate.")
