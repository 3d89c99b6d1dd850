import json
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from ogive.core.findings import Estimate
from ogive.core.transcripts import Outcome, Trial
from ogive.stats.means import mean_interval
from ogive.stats.paired import compare_paired, holm
from ogive.stats.paired_passes import bonett_price
from ogive.stats.standard_errors import clustered, student, wald
from ogive.stats.trial_means import mean_of_trials, paired_differences
from testkit import VECTOR_FOLDER

VECTORS = json.loads((VECTOR_FOLDER / "paired.json").read_text())
PAIRS = [
    pytest.param(
        *(case["input"]["scores"][p] for p in name.split("-")), case, want, id=f"{case['name']}-{name}"
    )
    for case in VECTORS["cases"]
    for name, want in case["pairs"].items()
]


def close(expected):
    return approx(expected, abs=1e-6)


@pytest.mark.parametrize(("a", "b", "case", "want"), PAIRS)
def test_building_blocks_match_the_references(a, b, case, want):
    gaps = np.subtract(a, b, dtype=float)
    assert student(gaps).ends == close(want["t_95"])
    assert student(gaps).p == close(want["t_p"])
    assert wald(gaps).ends == close(want["z_95"])
    if "table" in want:
        got = compare_paired(a, b)
        assert bonett_price(got.wins, got.losses, got.n).ends == close(want["bonett_price_95"])
        assert got.p == close(want["mcnemar_exact_p"])
        assert (got.wins, got.losses) == (want["table"]["first_only"], want["table"]["second_only"])
    if "cr2" in want:
        got, cr2 = clustered(gaps, case["input"]["cluster"]), want["cr2"]
        assert (got.se, got.df, got.p, *got.ends) == close([cr2["se"], cr2["df"], cr2["p"], *cr2["ci_95"]])


def test_clustering_takes_away_a_false_discovery():
    given = VECTORS["cases"][2]["input"]
    a, b = given["scores"]["A"], given["scores"]["B"]
    assert round(compare_paired(a, b).p, 3) == 0.022
    assert round(compare_paired(a, b, given["cluster"]).p, 3) == 0.276


def test_holm_matches_the_reference_and_skips_missing_tests():
    published = VECTORS["holm_published"]
    assert holm(published["input"]) == close(published["holm_p"])
    assert holm([0.02, None, 0.01]) == [0.02, None, 0.02]


def test_two_clusters_give_no_interval():
    got = compare_paired([1] * 20, [0] * 20, [0, 1] * 10)
    assert (got.diff, got.p) == (Estimate(1.0, None, None), None)
    assert mean_interval([1] * 20, [0, 1] * 10) == Estimate(1.0, None, None)


def test_equal_scores_are_not_certainty():
    assert mean_interval([1] * 10).low < 0.75
    assert mean_interval([0.5] * 10).high > 0.6
    assert compare_paired([1] * 10, [1] * 10).diff.high > 0.2
    twice = compare_paired([5, 6], [3, 4])
    assert (twice.diff, twice.p) == (Estimate(2, None, None), 0.5)


def test_tiny_samples():
    assert mean_interval([]) == Estimate(None, None, None)
    assert mean_interval([40.0]) == Estimate(40.0, None, None)
    assert mean_interval([1]).low < 0.2
    assert compare_paired([], []).p is None


def test_small_costs_are_not_padded():
    costs = np.linspace(0.001, 0.002, 30)
    assert mean_interval(costs, bounded=False).high < 0.002
    assert compare_paired(costs * 2, costs, bounded=False).p < 1e-6


def trials(scores, repeats=1):
    return [
        Trial(0, f"case {i}", 1, repeat, Outcome.FAULT if score is None else Outcome.WRONG, score)
        for i, score in enumerate(scores)
        for repeat in range(repeats)
    ]


def test_repeats_are_not_new_items_and_faults_are_not_failures():
    assert mean_of_trials(trials([1, 0, 1, None], repeats=9)) == mean_interval([1, 0, 1])


def test_cases_of_equal_content_are_one_item():
    def of_three_prompts(scores):
        return [replace(trial, content=f"prompt {i % 3}") for i, trial in enumerate(trials(scores * 20))]

    a, b = of_three_prompts([1, 1, 0]), of_three_prompts([0, 0, 0])
    assert mean_of_trials(a) == mean_interval([1, 1, 0])
    assert [d.resolved for d in paired_differences({"a": a, "b": b})] == [False]
    of_another_seed = [replace(trial, case=f"other {trial.case}") for trial in b]
    assert paired_differences({"a": a, "b": of_another_seed}) == ()


def test_differences_are_resolved_only_after_holm():
    a, b = trials([1] * 6 + [0] * 6), trials([0] * 12)
    assert [d.resolved for d in paired_differences({"a": a, "b": b})] == [True]
    assert [d.resolved for d in paired_differences({"a": a, "b": b, "c": b})] == [False] * 3


def test_equal_costs_have_an_interval_of_no_width():
    found = mean_interval([0.01] * 30, bounded=False)
    assert (found.value, found.low, found.high) == approx((0.01, 0.01, 0.01))
