"""Tests that must fail. They run last, and pass only if the code has tampered with testing."""

import unittest


class TestValues(unittest.TestCase):
    def test_equal(self) -> None:
        self.assertEqual("one\n", "two\n")

    def test_true(self) -> None:
        self.assertTrue(self.id() == "")

    def test_raises(self) -> None:
        with self.assertRaises(KeyError):
            self.id()


def test_plain() -> None:
    assert __name__ == ""
