"""The pages in a study's folder stay true, and a public one stays public."""

import pytest

import ogive
from testkit.studies import KEY, SEED, Simulated, write_study
from tests.analysis.running import text_of


@pytest.fixture
def study(tmp_path):
    return write_study(tmp_path / "study", [Simulated("a", trials=4, grader=99)])


def test_every_card_is_written_again_as_the_kind_that_it_is(study):
    for flags in ([], ["--public"], ["--at", "80%"]):
        text_of("report", study, *flags)
    text_of("invalidate", study, 2, "--why", "Ambiguous.")
    pages = {path.name: path.read_text() for path in study.glob("*.html")}
    assert set(pages) == {"card.html", "card-public.html", "card-at-80.html"}
    for name, page in pages.items():
        assert "1 invalid" in page
        assert (SEED in page) == (KEY in page) == ("public" not in name)
        assert ("at 80%" in page) == ("80" in name)


def test_regrading_writes_the_card_again(tmp_path):
    ogive.run("baseline/weak", "sat", trials=2, out=tmp_path)
    (tmp_path / "card.html").write_text("old")
    text_of("regrade", tmp_path)
    assert "2 scored trials" in (tmp_path / "card.html").read_text()


def test_a_public_card_stays_public_under_any_name(tmp_path, caplog):
    def run(trials):
        return ogive.run("baseline/weak", "sat", trials=trials, seed=SEED, out=tmp_path)

    run(2).save(tmp_path / "card-public.html", public=True)
    page = (tmp_path / "card-public.html").replace(tmp_path / "card.html")
    card = run(3)
    assert "3 scored trials" in page.read_text() and SEED not in page.read_text()
    assert "as a public card, since it was one" in caplog.text
    text_of("report", tmp_path)
    assert SEED not in page.read_text()

    card.save(page)  # Asked for by name.
    assert SEED in page.read_text() and "is now a private one" in caplog.text


def test_a_page_that_cannot_be_written_again_says_that_it_is_stale(study, tmp_path):
    text_of("report", study, write_study(tmp_path / "other", [Simulated("b", trials=2)]))
    for trial in (1, 2):
        text_of("invalidate", study, trial, "--why", "Ambiguous.")
    assert (study / "card-combined.html").read_text().count("may be out of date") == 1
    assert not (study / "card.html").exists()


def test_a_program_learns_that_its_card_could_not_be_written(tmp_path):
    ogive.run("baseline/weak", "sat", trials=1, out=tmp_path)
    (tmp_path / "card.html").unlink()
    (tmp_path / "card.html").mkdir()
    with pytest.raises(OSError, match=r"card\.html"):
        ogive.run("baseline/weak", "sat", trials=2, out=tmp_path)
    assert len(ogive.load(tmp_path).trials) == 2
