import json
import math
from itertools import combinations
from random import Random

import numpy as np
import pytest

from ogive.core.errors import UsageError
from ogive.core.findings import Estimate, Threshold
from ogive.stats import shapes
from ogive.stats.curve import empty_curve, fit_counts, fit_curve
from ogive.stats.curve_comparison import drifted, narrowing, threshold_difference
from ogive.stats.missing_trials import Play
from ogive.stats.play_fitting import fit_plays
from ogive.stats.posterior import Posterior, rough_posterior
from ogive.stats.shape_grid import coarse_grid
from testkit import VECTOR_FOLDER
from testkit.observers import STANDARD, Observer, adaptive, covers, sweep

DIAL = STANDARD.dial
LEVELS = np.linspace(2, 5.6, 10)
UNKNOWN = Estimate(None, None, None)
VECTORS = json.loads((VECTOR_FOLDER / "curve.json").read_text())["cases"]

pytestmark = pytest.mark.filterwarnings("error")


def expected_fit(observer, trials, levels=LEVELS):
    """The fit of counts with no sampling noise."""
    return fit_counts(
        levels, [trials * observer.rate(level) for level in levels], [trials] * len(levels), **DIAL
    )


def fitted_plays(played):
    """The curve and the plays of `(level, passed)` pairs, each of which may also name its item."""
    plays = [Play(*each) for each in played]
    return fit_plays(empty_curve(**DIAL), plays), plays


def has_drifted(played):
    return drifted(*fitted_plays(played))


@pytest.mark.parametrize("case", VECTORS, ids=lambda case: case["name"])
def test_fits_agree_with_the_reference(case):
    given, reference = case["input"], case["mle"]
    levels, log = given["dial"], given["scale"] != "linear"
    curve = fit_counts(levels, given["passes"], given["trials"], low=levels[0], high=levels[-1], log=log)
    value = math.log(curve.threshold.value) if log else curve.threshold.value
    assert value == pytest.approx(reference["threshold"], abs=0.08 if "lapse" in case["name"] else 0.03)
    assert covers(curve.sharpness, -reference["slope"])
    assert not curve.poor_fit


@pytest.mark.parametrize(
    ("levels", "passes", "trials"),
    [
        ([2.8, 3.6, 4.0, 4.4, 5.4], [2, 9, 10, 3, 0], [2, 12, 20, 11, 2]),
        ([2, 3, 4, 5], [190, 150, 60, 4], [200] * 4),
        ([3, 4], [70, 20], [100] * 2),
    ],
)
def test_the_moving_grid_agrees_with_a_dense_fixed_one(levels, passes, trials):
    curve = fit_counts(np.add(levels, 0.1), passes, trials, **DIAL)
    thresholds, mass = np.linspace(-0.5, 1.5, 500), 0
    for shape in (each for each in shapes.SHAPES if not each.stays):
        middles = (np.arange(20) + 0.5) / 20
        floors = middles[::2] * shape.floors[1] if shape.floors[1] else np.zeros(1)
        cells = shapes.Parameters(*np.ix_(thresholds, np.linspace(-5.5, 1.5, 30), middles**2 * 0.499, floors))
        density = shapes.centre_prior(cells.centre) + shapes.scale_prior(cells.log_scale)
        density = density + shapes.lapse_prior(cells.lapse) + np.log(middles)[:, None]
        floor_prior = shapes.floor_prior(cells.floor)
        density = density + floor_prior - np.logaddexp.reduce(floor_prior, axis=None) + math.log(shape.prior)
        for position, won, played in zip(curve.counts.positions, passes, trials, strict=True):
            rate, best = shape.pass_rate(position, cells, 0), np.clip(won / played, 0.01, 0.99)
            density = density + won * np.log(rate / best) + (played - won) * np.log((1 - rate) / (1 - best))
        mass += np.exp(density).sum(axis=(1, 2, 3))
    below = (np.cumsum(mass) - mass / 2) / mass.sum()
    exact = curve.dial.level(np.interp([0.5, 0.025, 0.975], below, thresholds))
    found = curve.threshold
    assert [found.value, found.low, found.high] == pytest.approx(exact, abs=0.06 * (exact[2] - exact[1]))


def test_intervals_keep_narrowing_about_the_truth_however_much_data_there_is():
    observer, widths = Observer(3.4567, 0.3, 0.03), []
    for trials in (1e3, 1e5, 1e7):
        curve = expected_fit(observer, trials)
        assert covers(curve.threshold, observer.threshold)
        assert covers(curve.sharpness, 1 / 0.3)
        assert not curve.poor_fit
        widths.append((curve.threshold.high - curve.threshold.low) * math.sqrt(trials))
    assert widths == pytest.approx([widths[0]] * 3, rel=0.1)


def test_a_sheer_drop_may_be_anywhere_in_its_gap():
    curve = fit_counts([2, 3, 4, 5], [1e6, 1e6, 0, 0], [1e6] * 4, **DIAL)
    assert (curve.threshold.low, curve.threshold.high) == pytest.approx((3, 4), abs=0.03)
    assert curve.sharpness == UNKNOWN


def test_thousands_of_distinct_levels_are_fitted():
    observer, random = Observer(4.1, 0.2), Random(0)
    curve = fit_curve([observer.play(random.uniform(2, 5.6), random) for _ in range(20_000)], **DIAL)
    assert curve.threshold.value == pytest.approx(4.1, abs=0.02)
    assert not curve.poor_fit


@pytest.mark.parametrize(
    ("levels", "passes", "trials", "expected"),
    [
        ([], [], [], Threshold(None, None, None)),
        ([3], [0], [0], Threshold(None, None, None)),
        ([3], [6], [10], Threshold(None, None, None)),
        ([3], [1], [1], Threshold(None, None, None)),
        ([2, 3], [0, 0], [2, 2], Threshold(None, None, None)),
        ([3], [7e5], [1e6], Threshold(None, 3, None, "above")),
        ([2, 3, 4], [20, 20, 20], [20] * 3, Threshold(None, 4, None, "above")),
        ([2, 3, 4], [99, 90, 70], [100] * 3, Threshold(None, 4, None, "above")),
        ([3, 5], [0, 59], [1, 59], Threshold(None, 5, None, "above")),
        ([3, 4, 5], [0, 0, 0], [20] * 3, Threshold(None, None, 3, "below")),
        ([3, 4, 5], [30, 9, 1], [100] * 3, Threshold(None, None, 3, "below")),
        ([3, 4, 5], [0, 5, 10], [10] * 3, Threshold(None, None, None)),
    ],
)
def test_nothing_is_claimed_beyond_the_levels_tried(levels, passes, trials, expected):
    curve = fit_counts(levels, passes, trials, **DIAL)
    assert (curve.threshold, curve.sharpness, curve.band([5.5])) == (expected, UNKNOWN, [UNKNOWN])


def test_no_side_is_claimed_where_a_few_trials_cross_between_their_levels():
    curve = fit_counts([3, 4, 5], [4, 4, 0], [4, 7, 4], low=1, high=25, guess=0.4)
    assert (curve.threshold, curve.too_few_trials) == (Threshold(None, None, None), True)


def test_an_interval_that_runs_off_has_no_end_there():
    found = expected_fit(Observer(5.5, 0.4), 6).threshold
    assert found.low < found.value < 5.6
    assert (found.high, found.beyond) == (None, None)


def test_the_band_holds_the_true_pass_rate():
    observer = Observer(3.5, 0.4, 0.02)
    curve = expected_fit(observer, 50)
    assert curve.tried == (2, 5.6)
    for level, rate in zip(LEVELS, curve.band(LEVELS), strict=True):
        assert rate.low < observer.rate(level) < rate.high < rate.low + 0.2


@pytest.mark.parametrize(
    "passes",
    [
        [0, 1, 3, 6, 9, 12, 15, 18, 19, 20],
        [20, 19, 4, 2, 3, 17, 18, 3, 0, 0],
        [2, 5, 15, 19, 20, 19, 14, 6, 1, 0],
        [20, 20, 18, 10, 2, 0, 0, 0, 9, 10],
    ],
    ids=["rising", "dip", "hump", "recovery"],
)
def test_other_shapes_are_poor_fits(passes):
    assert fit_counts(LEVELS, passes, [20] * 10, **DIAL).poor_fit


def test_steady_players_are_seldom_flagged():
    runs = [adaptive(DIAL, observer, random, 60) for observer, random in STANDARD.draw(40)]
    assert sum(fit_curve(played, **DIAL).poor_fit for played in runs) <= 2
    assert sum(has_drifted(played) for played in runs) <= 2


def test_a_player_that_changes_midway_has_drifted():
    random = Random(0)
    early, late = (adaptive(DIAL, Observer(midpoint, 0.2), random, 40) for midpoint in (4.2, 3.2))
    assert has_drifted(early + late)
    assert has_drifted([(5.6, True)] * 20 + [(5.6, False)] * 20)
    assert not has_drifted([])


def test_repeats_of_an_item_add_nothing():
    played = sweep(DIAL, Observer(3.5, 0.4), Random(0), 40)
    repeated, _ = fitted_plays([(*each, item) for item, each in enumerate(played)] * 4)
    assert repeated.threshold == fit_curve(played, **DIAL).threshold


def test_narrowing_ends_at_the_whole_fit():
    played = adaptive(DIAL, Observer(3.5, 0.3), Random(0), 200)
    points = narrowing(*fitted_plays(played))
    assert len(points) <= 25
    assert points[-1] == (200, fit_curve(played, **DIAL).threshold)
    assert narrowing(*fitted_plays([])) == []


def test_a_sheer_drop_between_very_close_levels_is_found():
    curve = fit_curve(adaptive(DIAL, Observer(3.945, 1e-9), Random(0), 500), **DIAL)
    assert 3.91 < curve.threshold.low < 3.945 < curve.threshold.high < 3.96
    assert not curve.poor_fit


def test_p_has_no_floor_that_would_stop_many_rows_from_differing():
    strong, weak = (
        fit_curve(adaptive(DIAL, Observer(midpoint, 0.2), Random(0), 60), **DIAL) for midpoint in (4.8, 2.8)
    )
    assert threshold_difference(strong, weak)[1] < 0.05 / math.comb(100, 2)


def test_a_difference_excludes_zero_exactly_when_its_p_is_under_5_percent():
    curves = [fit_curve(sweep(DIAL, player, random, 60), **DIAL) for player, random in STANDARD.draw(16)]
    for a, b in combinations(curves, 2):
        gap, p = threshold_difference(a, b)
        apart = (gap.low is not None and gap.low > 0) or (gap.high is not None and gap.high < 0)
        assert apart == (p is not None and p < 0.05)


def test_a_difference_combines_both_uncertainties():
    a, b = expected_fit(Observer(3.8, 0.3), 100), expected_fit(Observer(3.7, 0.3), 100)
    difference, p = threshold_difference(a, b)
    spread = math.hypot(*(each.threshold.high - each.threshold.low for each in (a, b))) / 3.92
    assert difference.value == pytest.approx(0.1, abs=0.005)
    assert difference.high - difference.low == pytest.approx(3.92 * spread, rel=0.03)
    assert p == pytest.approx(math.erfc(0.1 / spread / math.sqrt(2)), rel=0.15)
    assert threshold_difference(a, a)[1] == 1


def test_a_difference_from_a_threshold_off_the_dial_has_one_end():
    inside, above, below = (expected_fit(Observer(midpoint, 0.3), 20) for midpoint in (3.6, 9, -2))
    difference, p = threshold_difference(above, inside)
    assert (difference.value, difference.high) == (None, None)
    assert difference.low == pytest.approx(5.6 - inside.threshold.high, abs=0.01)
    assert p < 0.001
    assert threshold_difference(below, above)[0] == Estimate(None, None, pytest.approx(-3.6))
    assert threshold_difference(above, above) == (UNKNOWN, None)
    assert threshold_difference(inside, fit_curve([], **DIAL)) == (UNKNOWN, None)


def test_a_player_tried_only_on_easy_levels_is_not_called_the_weaker():
    unbroken = expected_fit(Observer(9, 0.3), 20, levels=[2, 2.5, 3])
    difference, p = threshold_difference(unbroken, expected_fit(Observer(4.5, 0.3), 20))
    assert (difference.value, difference.high, p) == (None, None, 1)


def test_any_counts_give_an_ordered_answer_within_the_levels_tried():
    random = Random(0)
    for _ in range(60):
        levels = [random.choice([2, 5.6, random.uniform(2, 5.6)]) for _ in range(random.randint(1, 5))]
        trials = [random.choice([0.5, 1, 3, 40, 1e4, 1e9]) for _ in levels]
        passes = [count * random.choice([0, 1, random.random()]) for count in trials]
        curve = fit_counts(levels, passes, trials, guess=random.choice([0, 0.5]), **DIAL)
        found = curve.threshold
        numbers = [min(levels), *filter(None, (found.low, found.value, found.high)), max(levels)]
        assert numbers == sorted(numbers)
        assert found.beyond is None or found.value is None
        assert curve.sharpness == UNKNOWN or 0 < curve.sharpness.low <= curve.sharpness.high
        assert curve.poor_fit in (True, False)


@pytest.mark.parametrize(
    "counts",
    [([3], [5], [4]), ([3], [-1], [4]), ([3, 4], [1], [2]), ([math.nan], [1], [2]), ([3], [1], [math.inf])],
)
def test_impossible_counts_are_refused(counts):
    with pytest.raises(UsageError):
        fit_counts(*counts, **DIAL)


def test_plainly_different_players_stay_apart_after_short_adaptive_runs():
    for seed in range(4):
        strong, weak = (
            fit_curve(adaptive(DIAL, Observer(midpoint, 0.25), Random(f"{seed}{midpoint}"), 40), **DIAL)
            for midpoint in (4.44, 2.54)
        )
        assert threshold_difference(strong, weak)[1] < 0.05 / 15  # Resolved among six players' pairs.


@pytest.mark.parametrize(("passes", "kept"), [((95, 50, 5), 3), ((95, 70, 62), 4), ((55, 50, 45), 5)])
def test_only_shapes_of_no_weight_are_left_out(passes, kept):
    counts = fit_counts([2, 3.8, 5.6], passes, [100] * 3, **DIAL).counts
    every = Posterior([coarse_grid(shape, counts, 0) for shape in shapes.SHAPES], 0)
    fitted = rough_posterior(counts, 0)
    assert len(fitted.grids) == kept
    assert fitted.log_evidence == pytest.approx(every.log_evidence, abs=1e-6)
