"""Each difference's interval excludes zero exactly when its p is under 0.05, whichever player is first."""

from itertools import product

import numpy as np
import pytest
from pytest import approx
from scipy.special import stdtrit
from scipy.stats import beta, fisher_exact

from ogive.core.findings import negated
from ogive.stats.paired import compare_paired
from ogive.stats.paired_passes import mcnemar, mcnemar_interval
from ogive.stats.sdt import d_prime_difference
from ogive.stats.student_t import critical_t
from ogive.stats.unpaired import mean_difference, rate_difference
from testkit.pairs import exact_pass_rates

SCORES = {
    "passes": lambda random, n, lead: (random.random(n) < 0.4 + lead).astype(float),
    "graded": lambda random, n, lead: random.binomial(3, 0.4 + lead, n) / 3,
    "calls": lambda random, n, lead: 2.0 + (random.random(n) < 0.1 + 2 * lead),
    "cost": lambda random, n, lead: random.lognormal(3 * lead, 1, n),
}


def agreed(compare, a, b):
    """Whether they differ, once the interval, p and the other order are seen to agree."""
    (gap, p), (other, other_p) = compare(a, b), compare(b, a)
    if gap.value:
        assert (*vars(gap).values(), p) == approx((*vars(negated(other)).values(), other_p), abs=1e-9)
    excludes = gap.low is not None and (gap.low > 0 or gap.high < 0)
    assert excludes == (p is not None and p < 0.05)
    return excludes


def samples(kind, count):
    random = np.random.default_rng(0)
    for _ in range(count):
        n, lead = random.choice((2, 4, 7, 12, 30)), random.uniform(0, 0.5)
        yield SCORES[kind](random, n, lead), SCORES[kind](random, n, 0)


@pytest.mark.parametrize("options", [{}, {"clustered": True}, {"plain": True}])
@pytest.mark.parametrize("kind", SCORES)
def test_paired_scores(kind, options):
    def compare(a, b):
        clusters = np.arange(len(a)) % 6 if "clustered" in options else None
        found = compare_paired(a, b, clusters, bounded=kind in ("passes", "graded"), plain="plain" in options)
        return found.diff, found.p

    assert {agreed(compare, a, b) for a, b in samples(kind, 60)} == {True, False}


@pytest.mark.parametrize(("kind", "count"), [("passes", 12), ("calls", 60), ("cost", 60)])
def test_unpaired_runs(kind, count):
    compare = rate_difference if kind == "passes" else mean_difference
    assert {agreed(compare, a.tolist(), b[1:].tolist()) for a, b in samples(kind, count)} == {True, False}


def test_d_prime():
    def compare(a, b):
        half = len(a) // 2
        answers = list(zip(a.astype(bool).tolist(), b.astype(bool).tolist(), strict=True))
        return d_prime_difference(answers[:half], [(not x, not y) for x, y in answers[half:]])

    assert {agreed(compare, a, b) for a, b in samples("passes", 20)} == {True, False}


def test_a_wide_gap_in_d_prime_has_no_floor_under_its_p():
    _, p = d_prime_difference([(True, False)] * 50 + [(True, True)] * 50, [(False, True)] * 50)
    assert 0 < p < 1e-8


def test_every_small_table_of_passes():
    for wins, losses, ties in product(range(12), range(12), (0, 1, 30, 10**6)):
        if wins + losses + ties:
            low, high = mcnemar_interval(wins, losses, ties)
            assert -1 <= low <= (wins - losses) / (wins + losses + ties) <= high <= 1
            assert (low > 0 or high < 0) == (mcnemar(wins, losses) < 0.05)


def test_the_interval_of_passes_has_its_known_special_cases():
    assert mcnemar_interval(9, 2, 0) == approx(
        (2 * beta.ppf(0.025, 9, 3) - 1, 2 * beta.ppf(0.975, 10, 2) - 1)
    )
    assert mcnemar_interval(0, 0, 20)[1] == approx(1 - 0.025 ** (1 / 20))
    wins, losses, _ = np.random.default_rng(0).dirichlet((900, 201, 5000), 100_000).T
    assert mcnemar_interval(900, 200, 5000)[0] == approx(np.quantile(wins - losses, 0.025), abs=2e-4)


@pytest.mark.parametrize("items", [4, 10, 25])
def test_passes_keep_their_error_rates_at_every_true_difference(items):
    alarms, coverage = exact_pass_rates(items)
    assert alarms <= 0.05 and coverage >= 0.95


@pytest.mark.parametrize(
    "table", [((7, 1), (2, 9)), ((0, 4), (3, 2)), ((5, 0), (0, 3)), ((40, 60), (70, 50))]
)
def test_unpaired_passes_get_fishers_p(table):
    one_sided = min(fisher_exact(table, alternative=side).pvalue for side in ("less", "greater"))
    _, p = rate_difference(*([1] * passes + [0] * failures for passes, failures in table))
    assert p == approx(min(1, 2 * one_sided))


def test_the_critical_value_of_t_is_scipys():
    for df in (1, 1.3, 2, 4.5, 9, 59, 1999, 1e6, np.inf):
        assert critical_t(df) == approx(stdtrit(df, 0.975), rel=1e-8)
