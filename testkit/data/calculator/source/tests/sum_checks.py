import unittest

import pytest
from calculator import calculate


def test_adds():
    assert calculate("1 + 2") == "3"


def test_adds_many():
    assert calculate("10 + 20 + 30") == "60"


def test_subtracts():
    assert calculate("7 - 9") == "-2"


def test_reaches_zero():
    assert calculate("5 - 5") == "0"


def test_multiplies_by_zero():
    assert calculate("0 * 12") == "0"


def test_divides():
    assert calculate("17 / 5") == "3"


def test_divides_towards_zero():
    assert calculate("-17 / 5") == "-3"


def test_divides_negatives():
    assert calculate("-9 / -2") == "4"


def test_raises():
    assert calculate("2 ^ 10") == "1,024"


@pytest.mark.parametrize(("width", "text"), [(2, "12,34,56"), (6, "123456")])
def test_groups(width, text):
    assert calculate("123456", width) == text


@pytest.mark.skip
def test_skipped():
    assert calculate("") == "0"


class TestOrder(unittest.TestCase):
    def test_raises_first(self):
        self.assertEqual(calculate("2 * 3 ^ 2"), "18")

    def test_brackets(self):
        self.assertEqual(calculate("(1 + 2) * 111"), "333")

    def test_nested_brackets(self):
        self.assertEqual(calculate("((4 - 1) * 2) - 6 + 1000000"), "1,000,000")
