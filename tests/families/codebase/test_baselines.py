from testkit.packs import opened
from testkit.play import play_baseline


def test_the_strong_baseline_repairs_a_wrong_operator_that_a_visible_test_shows(pack):
    (pack / "source" / "test_twice.py").write_text("from twice import double\n\nassert double(3) == 6\n")
    family, case = opened(pack)
    weak, strong = (play_baseline(family, case, strength)[1] for strength in ("weak", "strong"))
    assert (weak.outcome, weak.measures["files_changed"]) == ("wrong", 0)
    assert (strong.outcome, strong.measures["files_changed"]) == ("pass", 1)
