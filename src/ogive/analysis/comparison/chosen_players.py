"""Says where --players changes a verdict, since Holm's correction is then for fewer pairs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from math import comb

from ogive.analysis.comparison.align import align
from ogive.analysis.comparison.loading import CompareRequest, by_family, entries_of
from ogive.analysis.comparison.own_trials import card_pairs, own_trials
from ogive.analysis.comparison.pairs import holm_corrected, paired
from ogive.analysis.comparison.results import Comparison, Pair
from ogive.analysis.importers.column_layout import ScoredRun
from ogive.analysis.importers.table import SourceTable
from ogive.core.caveats import Caveat
from ogive.core.errors import UsageError
from ogive.core.findings import ALPHA
from ogive.core.text import counted, listed

_MAX_PLAYERS = 100  # Testing every pair of more would take far longer than what was asked for.
_CURE = "That is fair only if you chose these players before you saw their results."


def with_choice_caveats(
    compared: Sequence[Comparison], tables: Sequence[SourceTable], request: CompareRequest
) -> list[Comparison]:
    everyone = replace(request, columns=replace(request.columns, players=(), by=(), cost=None))
    try:
        families = by_family(entries_of(tables, everyone), everyone)
        return [
            replace(
                each, caveats=[*_caveats(each, families.get(each.scores.family, []), everyone), *each.caveats]
            )
            for each in compared
        ]
    except UsageError:  # Without --players the sources cannot be compared, so there is no other verdict.
        return list(compared)


def _caveats(chosen: Comparison, runs: Sequence[ScoredRun], request: CompareRequest) -> Iterator[Caveat]:
    if len(runs) <= len(chosen.players):
        return
    # Holm's correction multiplies no p by more than the number of tests.
    tests = comb(len(runs), 2) * len(chosen.measures)
    at_risk = [pair for pair in chosen.pairs if pair.resolved and (pair.p or 0) * tests >= ALPHA]
    if not at_risk:
        return
    scores = align(chosen.scores.family, list(runs), request)
    players, changes, verb = len(scores.players), "may change", "may not be"
    if players <= _MAX_PLAYERS:
        pairs = holm_corrected(
            [paired(scores, a, b, wald=request.wald) for a, b in combinations(range(players), 2)]
        )
        own = own_trials(scores)
        lost = {
            _name(pair) for pair in (card_pairs(scores, own, pairs) if own else pairs) if not pair.resolved
        }
        at_risk = [pair for pair in at_risk if _name(pair) in lost]
        changes, verb = "changes", "would not be"
    if at_risk:
        names = listed(
            list(dict.fromkeys(f"{pair.a} over {pair.b}" for pair in map(Pair.better_first, at_risk)))
        )
        sentence = (
            f"--players {changes} the verdict on {names}: resolved when correcting for "
            f"{counted(len(chosen.pairs), 'pair')}, it {verb} among all {players:,} players."
        )
        yield Caveat("fewer-pairs", sentence, _CURE)


def _name(pair: Pair) -> tuple[frozenset[str], str]:
    return frozenset((pair.a, pair.b)), pair.measure
