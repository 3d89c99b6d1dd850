import re
from random import Random

import pytest

from ogive.core.findings import Estimate, Threshold
from ogive.core.number_format import dollars_text, estimate_text, number_text, tokens_text


@pytest.mark.parametrize(
    ("threshold", "text"),
    [
        (Threshold(3.3912, 3.2088, 3.5704), "3.39 [3.21, 3.57]"),
        (Threshold(3.3912, 3.3891, 3.3934), "3.391 [3.389, 3.393]"),
        (Threshold(5.24, 4.9, None), "5.24 [4.90, >5.6]"),
        (Threshold(3.5, None, None), "3.50 [<2, >5.6]"),
        (Threshold(None, 5.6, None, "above"), "above 5.6"),
        (Threshold(None, 5.33, None, "above"), "likely above 5.6 [5.33, >5.6]"),
        (Threshold(None, None, 2.0, "below"), "below 2"),
        (Threshold(None, None, None, "below"), "likely below 2"),
        (Threshold(None, None, None), "unknown"),
    ],
)
def test_a_threshold_claims_no_more_than_is_known(threshold, text):
    assert estimate_text(threshold, tried=(2, 5.6)) == text


@pytest.mark.parametrize(
    ("got", "text"),
    [
        (estimate_text(Estimate(0.612, 0.48, 0.731), share=True), "61% [48%, 73%]"),
        (estimate_text(Estimate(0.998, 0.97, 1.0), share=True), "99.8% [97.0%, 100.0%]"),
        (estimate_text(Estimate(0.2, 0.003, 0.4)), "0.200 [0.003, 0.400]"),
        (estimate_text(Estimate(1389.2, 1015.7, 1984.1)), "1,389 [1,016, 1,984]"),
        (estimate_text(Estimate(None, 1.14, None)), "at least 1.14"),
        (number_text(0.9996, share=True), "99.96%"),
        (number_text(12000), "12,000"),
        (number_text(float("nan")), "unknown"),
        (tokens_text(999_700), "1M"),
        (tokens_text(None), "unknown"),
        (dollars_text(0.00042), "$0.00042"),
        (dollars_text(1234.5), "$1,234.50"),
        (dollars_text(None), "unknown"),
    ],
)
def test_other_numbers(got, text):
    assert got == text


def test_rounding_keeps_each_number_within_the_intervals_own_precision():
    random = Random(1)
    for _ in range(2000):
        value = random.uniform(-1, 1) * 10 ** random.uniform(-2, 4)
        width = abs(value) * 10 ** random.uniform(-3, 1) + 1e-4
        numbers = (value, value - width * 0.4, value + width * 0.6)
        shown = re.findall(r"-?\d[\d,]*\.?\d*", estimate_text(Estimate(*numbers)))
        read = [float(each.replace(",", "")) for each in shown]
        assert read == pytest.approx(numbers, abs=width / 2)
        assert read[1] < read[2]
