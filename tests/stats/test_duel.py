from collections import Counter
from random import Random

import numpy as np
import pytest
from scipy.special import betainc, betaln

import ogive
from ogive.core.duel_records import Deal, ScoreGap, SlotResult, score_gap
from ogive.core.study_records import Slot
from ogive.stats.duel import SequentialTest

WIN, LOSS, TIE = ScoreGap(1, 1), ScoreGap(-1, -1), ScoreGap(0, 0)


def after(gaps, margin=None, **options):
    test = SequentialTest(margin, **options)
    for gap in gaps:
        test.add(gap)
    return test


@pytest.mark.parametrize(("wins", "losses"), [(5, 0), (20, 12), (400, 370), (3, 30)])
def test_the_evidence_is_the_beta_mixture(wins, losses):
    test = SequentialTest(None, families=10**200)
    for gap in [LOSS] * losses + [TIE] * 7 + [WIN] * wins:
        test.add(gap)
    log_both_sides = betaln(wins + 1, losses + 1) + (wins + losses) * np.log(2)
    exact = 2 * np.exp(log_both_sides) * betainc(losses + 1, wins + 1, 0.5)
    assert test.evidence.better == pytest.approx(exact, rel=0.02)


@pytest.mark.parametrize(
    ("win", "loss", "right"), [(0.3, 0.3, "equivalent"), (0.05, 0.35, "worse"), (0.35, 0.05, "better")]
)
def test_looking_after_every_pair_keeps_the_error_rate(win, loss, right):
    random, verdicts = Random(0), Counter()
    for _ in range(100):
        duel = ogive.Duel(margin=0.3)
        for new, old in random.choices([(1, 0), (0, 1), (1, 1)], [win, loss, 1 - win - loss], k=400):
            if duel.verdict is None:
                duel.tell(new, old)
        verdicts[duel.verdict] += 1
    assert verdicts[right] >= 95


def test_a_verdict_stays():
    duel = ogive.Duel()
    for new, old in [(np.True_, False)] * 8 + [(False, True)] * 50:
        duel.tell(new, old)
    assert (duel.verdict, duel.pairs) == ("better", 8)


def test_ties_decide_nothing_without_a_margin():
    assert after([TIE] * 400).verdict is None
    assert after([TIE] * 400, margin=0.03).verdict == "equivalent"


def test_several_families_need_more_evidence():
    assert after([WIN] * 8, families=3).verdict is None


def test_a_missing_score_counts_against_every_verdict():
    lost = score_gap(Deal((Slot(1, 0),)), [(SlotResult(None), SlotResult(1.0))])
    assert (lost.low, lost.high, lost.pairs) == (-1, 0, 0)
    # As when a new model times out on whatever it would have failed.
    assert after([WIN, lost] * 100, margin=0.1).verdict is None
    assert after([lost] * 100).verdict is None


def test_a_prompt_too_long_for_both_is_no_evidence():
    refused = SlotResult(None, too_long=True)
    gap = score_gap(Deal((Slot(1, 0),)), [(refused, refused)])
    assert after([gap] * 400, margin=0.1).verdict is None
    assert after([gap, WIN] * 8).verdict == "better"


def test_chosen_cases_say_nothing_of_the_margin_or_of_the_whole_set():
    chosen = [ScoreGap(0, 0, rank=1000 + number) for number in range(400)]
    test = after(chosen, margin=0.1, chosen=True)
    assert test.verdict is None
    assert test.difference().value is None


def test_the_random_sample_must_agree_with_the_chosen_cases():
    sample = [ScoreGap(-1, -1, rank=0)]
    chosen = [ScoreGap(1, 1, rank=1000 + number) for number in range(30)]
    assert after(sample + chosen, chosen=True).verdict is None

    def random_pairs(gap, count, **options):
        gaps = [gap] * count + [0] * 40
        more = [ScoreGap(each, each, rank=rank, **options) for rank, each in enumerate(gaps, 1)]
        return after(sample + chosen + more, chosen=True).verdict

    assert (random_pairs(1, 1), random_pairs(1, 2)) == (None, "better")
    assert random_pairs(1, 4, unlike_bank=True) is None
    assert random_pairs(1, 12, unlike_bank=True) == "better"
    assert (random_pairs(-1, 4), random_pairs(-1, 7)) == (None, "worse")


def test_the_interval_agrees_with_the_verdict():
    assert after([WIN] * 7).difference().low < 0 < after([WIN] * 8).difference().low
    within = after([WIN, LOSS, TIE, TIE] * 400, margin=0.15)
    assert within.verdict == "equivalent"
    assert -0.15 <= within.difference().low < 0 < within.difference().high <= 0.15


@pytest.mark.parametrize("margin", [-0.1, 1, 3, float("nan"), "0.03", True])
def test_a_bad_margin_is_refused(margin):
    with pytest.raises(ogive.UsageError, match=r"write 0\.03"):
        ogive.Duel(margin)


@pytest.mark.parametrize("result", [None, 2, -1, float("nan"), "pass"])
def test_a_bad_result_is_refused(result):
    with pytest.raises(ogive.UsageError, match="no result"):
        ogive.Duel().tell(True, result)


def test_a_missing_score_widens_the_difference_and_does_not_move_it():
    lost = score_gap(Deal((Slot(1, 0),)), [(SlotResult(None), SlotResult(1.0))])
    difference = after([TIE, lost] * 100).difference()
    assert difference.value == 0
    assert difference.low < -0.5
    assert after([lost] * 10).difference().value is None
