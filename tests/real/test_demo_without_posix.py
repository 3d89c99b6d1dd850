import pytest

from tests.test_without_posix import without_posix

pytestmark = pytest.mark.real


def test_the_demo_needs_nothing_from_posix(tmp_path):
    (demo,) = without_posix(tmp_path / "empty", ["demo", "--out", tmp_path / "demo"])
    assert demo["status"] == 0, demo["errors"]
    assert (tmp_path / "demo" / "card.html").exists()
