"""What a set of items can tell about these players, and what it cannot."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from statistics import NormalDist, median_low

import numpy as np

from ogive.analysis.comparison.results import Discrimination, ItemQuality, LengthEffect, Pair, Saturation
from ogive.analysis.comparison.score_matrix import ScoreMatrix
from ogive.core.findings import ALPHA
from ogive.stats.paired import differences
from ogive.stats.power import USUAL_POWER, PairedTest
from ogive.stats.standard_errors import Z95, Floats, Mask, clustered, is_pass_fail, student

_TOLERANCE = 1e-9
_NOTABLE_CORRELATION = 0.3
_Z99 = 2.33  # Passed by one in a hundred.
_MIN_FOR_LENGTH = 10
_NORMAL = NormalDist()


def item_quality(scores: ScoreMatrix, pairs: Sequence[Pair]) -> ItemQuality:
    common = scores.only(scores.common)
    informative = _informative(common.values)
    solved_by_all = solved_by_none = None
    if scores.bounded:
        solved = common.values >= 1 - _TOLERANCE
        solved_by_all, solved_by_none = int(solved.all(axis=0).sum()), int((~solved.any(axis=0)).sum())
    saturation = Saturation(len(common.items), solved_by_all, solved_by_none, int(informative.sum()))
    return ItemQuality(
        saturation,
        _resolution(scores, pairs),
        _discriminating(common, informative),
        _added_by_player(common, informative),
        _length_effect(scores),
    )


def _informative(values: Floats) -> Mask:
    varied: Mask = np.ptp(values, axis=0) > _TOLERANCE * np.abs(values).max(axis=0)
    return varied


def _discriminating(common: ScoreMatrix, informative: Mask) -> list[Discrimination]:
    values = common.values[:, informative]
    rest = common.values.sum(axis=1, keepdims=True) - values
    own, others = values - values.mean(axis=0), rest - rest.mean(axis=0)
    scales = np.linalg.norm(own, axis=0) * np.linalg.norm(others, axis=0)
    # Any two points lie on a line.
    known = _informative(rest) & (scales > 0) & (len(common.players) > 2)
    correlations = ((own * others).sum(axis=0) / np.where(known, scales, 1)).round(9)
    players = len(common.players)
    chance = _Z99 / math.sqrt(players - 1) if players > 1 else math.inf
    items, means = compress(common.items, informative), values.mean(axis=0).round(12).tolist()
    found = []
    for item, mean, correlation, sure in zip(items, means, correlations.tolist(), known, strict=True):
        if sure:
            found.append(Discrimination(item, mean, correlation, backward=correlation < -chance))
        else:
            found.append(Discrimination(item, mean, None, backward=False))
    return sorted(found, key=lambda each: -(each.correlation or 0))


def _added_by_player(common: ScoreMatrix, informative: Mask) -> dict[str, list[str]]:
    if len(common.players) < 3:
        return {}
    return {
        player: list(compress(common.items, informative & ~_informative(np.delete(common.values, place, 0))))
        for place, player in enumerate(common.players)
    }


def _resolution(scores: ScoreMatrix, pairs: Sequence[Pair]) -> float | None:
    """The true difference that the median unresolved pair would show four times in five, after Holm."""
    tested = [pair for pair in pairs if pair.p is not None]
    if len({pair.measure for pair in tested}) > 1:
        return None
    unresolved = [pair for pair in tested if not pair.resolved]
    widths = [
        (pair.diff.high - pair.diff.low, sorted((pair.a, pair.b)))
        for pair in unresolved or tested
        if pair.diff.low is not None and pair.diff.high is not None
    ]
    if not widths:
        return None
    width, (a, b) = median_low(widths)
    alpha = ALPHA / max(len(unresolved), 1)
    rough = (_NORMAL.inv_cdf(USUAL_POWER) - _NORMAL.inv_cdf(alpha / 2)) * width / (2 * Z95)
    if tested[0].on != "score" or not scores.bounded:
        return rough or None
    items, test = pilot_test(scores, scores.players.index(a), scores.players.index(b))
    if test.exact:
        return replace(test, alpha=alpha).detectable(items)
    return rough if 0 < rough <= 1 else None


def pilot_test(scores: ScoreMatrix, a: int, b: int) -> tuple[int, PairedTest]:
    """The number of items that two players share, and the test that their disagreements imply."""
    shared = scores.shared(a, b)
    values = scores.values[[a, b]][:, shared]
    gaps = differences(values[0], values[1])
    exact = scores.bounded and is_pass_fail(values)
    # Graded scores are tested with a difference of +1 and one of -1 added.
    padding = 2 if scores.bounded and not exact else 0
    discordance = float(gaps @ gaps + padding) / (len(gaps) + padding)
    design_effect = 1.0
    clusters = scores.clusters_of(shared)
    between = None if clusters is None else clustered(gaps, clusters)
    if between:
        plain = student(gaps)
        if plain.se:
            design_effect = max(1.0, (between.se * between.critical / (plain.se * plain.critical)) ** 2)
    return len(gaps), PairedTest(discordance, exact=exact, design_effect=design_effect)


def _length_effect(scores: ScoreMatrix) -> LengthEffect | None:
    if scores.lengths is None or scores.spending or "length" in scores.name or "chars" in scores.name:
        return None
    known = scores.present & ~np.isnan(scores.lengths)
    if known.any(axis=0).sum() < _MIN_FOR_LENGTH:
        return None
    lengths = np.log1p(np.maximum(scores.lengths, 0))
    players, players_sure = _correlation(scores.values, lengths, known, axis=0)
    items, items_sure = _correlation(scores.values, lengths, known, axis=1)
    # That hard items get long replies and low scores is no fault of the score.
    return LengthEffect(players, items, players_sure or (items_sure and (items or 0) > 0))


def _correlation(values: Floats, lengths: Floats, known: Mask, axis: int) -> tuple[float | None, bool]:
    """The correlation after centring both along an axis, and whether it is large and significant."""

    def centred(matrix: Floats) -> Floats:
        filled = np.where(known, matrix, 0)
        means = filled.sum(axis, keepdims=True) / np.maximum(known.sum(axis, keepdims=True), 1)
        return np.where(known, filled - means, 0).round(12)

    x, y = centred(values), centred(lengths)
    scale = math.sqrt((x**2).sum() * (y**2).sum())
    if not scale:
        return None, False
    correlation = float((x * y).sum() / scale)
    by_item = (x * y).sum(axis=0)[known.any(axis=0)]
    return correlation, abs(correlation) >= _NOTABLE_CORRELATION and student(by_item).p < 0.01
