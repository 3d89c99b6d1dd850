"""A study stored in any released format opens whole. These fixtures are never made again."""

import json
import lzma
from collections import Counter, defaultdict

import pytest

import ogive
from ogive.analysis.trial_record import read_record
from ogive.engine.regrade import regrade_study
from ogive.store.folder import STORE_FILE, reading
from ogive.store.schema import FORMAT_VERSION
from testkit.cli import ogive as command
from testkit.cli import ogive_json
from tests.store import resumable
from tests.store.resumable import FIXTURES


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_stored_study_opens_whole_and_resumes(version, tmp_path):
    (tmp_path / STORE_FILE).write_bytes(
        lzma.decompress((FIXTURES / f"format-{version}.sqlite.xz").read_bytes())
    )
    then = [json.loads(line) for line in (FIXTURES / f"format-{version}.jsonl").read_text().splitlines()]

    card = ogive.load(tmp_path)
    assert [{name: now[name] for name in old} for now, old in zip(card.trials, then, strict=True)] == then
    assert len({row["family"] for row in card.rows}) >= 10
    card.save(tmp_path / "card.html")
    with reading(tmp_path) as store:
        for old in then:
            record = read_record(store, old["trial"])
            assert record.case.brief.prompt and len(record.transcript.turns) == old["turns"]

    resumed = ogive.run("baseline/medium", "arithmetic", out=tmp_path, levels=[1], trials=3)
    assert (len(resumed.rows), len(resumed.trials)) == (len(card.rows), len(then) + 1)


def unpacked(version, folder):
    """The release's own figures and later trials, for the part-played study that is now in `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    stored = (FIXTURES / f"resumable-{version}.sqlite.xz").read_bytes()
    (folder / STORE_FILE).write_bytes(lzma.decompress(stored))
    return json.loads(lzma.decompress((FIXTURES / f"resumable-{version}.json.xz").read_bytes()))


def assert_same_threshold(now, then):
    """The first release's intervals did not allow for floors or flat players, so they may only have grown."""
    if now["value"] is None and then["value"] is not None:
        assert None in (then["low"], then["high"])
    else:
        assert now["beyond"] == then["beyond"]
        assert (now["value"] or 0) == pytest.approx(then["value"] or 0, rel=0.05)
    assert now["low"] is None or now["low"] <= then["low"] * 1.01
    assert now["high"] is None or now["high"] >= then["high"] * 0.99


def assert_same_cases(now, then):
    """A search may now choose other levels. At any level, it must meet the same cases in turn."""
    assert Counter(trial[2] for trial in now) == Counter(trial[2] for trial in then)
    by_level = defaultdict(lambda: (set(), set()))
    for side, trials in enumerate((now, then)):
        for _, _, condition, case, level, *result in trials:
            by_level[condition, level][side].add((case, *result))
    assert all(ours <= theirs or theirs <= ours for ours, theirs in by_level.values())
    assert sum(len(ours & theirs) for ours, theirs in by_level.values()) > 0.85 * len(then)


def assert_same_figures(now, then):
    """Later releases may add fields, reword notes, and fit curves better."""
    if isinstance(then, dict) and "beyond" in then:
        assert_same_threshold(now, then)
    elif isinstance(then, dict) and then.get("measure") == "threshold":
        assert (now["a"], now["b"], now["resolved"]) == (then["a"], then["b"], then["resolved"])
    elif isinstance(then, dict):
        if "flags" in then and "too-few-trials" in now["flags"]:
            assert None in (then["threshold"]["low"], then["threshold"]["high"])
            now["flags"].remove("too-few-trials")
        for name in then.keys() - {"notes", "sharpness"}:
            assert_same_figures(now[name], then[name])
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_same_figures(*pair)
    else:
        assert now == (pytest.approx(then, rel=1e-6) if isinstance(then, float) else then)


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_released_study_reports_the_same_regrades_and_goes_on_with_its_own_cases(version, tmp_path):
    then = unpacked(version, tmp_path)
    # The first release counted a function's unknown cost as nothing.
    then["report"]["studies"][0] |= {"cost_usd": None, "cost_at_most_usd": None}
    # Its prior for a difference in d' resolved equal players too often.
    (in_d_prime,) = (each for each in then["report"]["differences"] if each["measure"] == "d'")
    del in_d_prime["diff"]["low"], in_d_prime["diff"]["high"]
    before_regrading = ogive.load(tmp_path).to_dict()
    for row in before_regrading["rows"]:
        row["flags"] = [flag for flag in row["flags"] if flag != "stale-grades"]
    assert_same_figures(before_regrading, then["report"])

    regraded = regrade_study(tmp_path)
    assert (regraded.changed, regraded.skipped) == ([], [])
    assert regraded.graded == sum(row["trials"] for row in then["report"]["rows"])
    assert_same_figures(ogive.load(tmp_path).to_dict(), then["report"])

    assert_same_cases(resumable.played(resumable.play(tmp_path, resumable.LATER_TRIALS)), then["resumed"])


def test_a_command_with_no_family_and_no_folder_resumes_the_study_that_it_began(tmp_path):
    unpacked(1, tmp_path / "runs" / "sat")
    rows = ogive_json("run", "baseline/medium", "--trials", 21, cwd=tmp_path)["rows"]
    assert [row["family"] for row in rows if row["trials"] == 21] == ["sat"]


def test_a_row_whose_repeated_levels_were_dropped_goes_on_without_them(tmp_path):
    unpacked(1, tmp_path)
    card = ogive.run(resumable.always_seven, "arithmetic", out=tmp_path, trials=22, levels=[1, 5, 5, 5])
    assert [row["trials"] for row in card.rows if row["kind"] == "function"] == [22]


def test_two_versions_of_a_family_never_pool(tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    unpacked(1, old)
    ogive.run("baseline/weak", "arithmetic", out=new, seed="released", trials=20)
    assert "two versions of arithmetic" in command("check", old, new, status=2).stderr
    ogive.run("baseline/weak", "constraints", out=new, trials=2)
    pooled = command("compare", old, new, "--pool", "--where", "family=constraints", status=2)
    assert "never pool" in pooled.stderr
    for folder in (old, new):
        (folder / "trials.jsonl").write_text(command("export", folder).stdout)
    for sources in ([old, new], [old / "trials.jsonl", new / "trials.jsonl"]):
        families = {row["family"] for row in ogive_json("fit", *sources)["rows"]}
        assert {"arithmetic (version 1)", "arithmetic (version 2)"} <= families

    card = ogive.run("baseline/weak", "arithmetic@2", out=old, trials=20).to_dict()
    rows = [row for row in card["rows"] if (row["player"], row["family"]) == ("baseline/weak", "arithmetic")]
    assert [(row["family_version"], row["trials"]) for row in rows] == [(1, 20), (2, 20)]
    assert {"arithmetic@1", "arithmetic@2"} <= {family["family"] for family in card["families"]}
    assert [each for each in card["differences"] if each["family"] == "arithmetic@2"] == []
    assert "-f arithmetic@1" in (old / "card.html").read_text()


def test_a_level_or_a_version_that_does_not_exist_is_refused_by_name(tmp_path):
    unpacked(1, tmp_path)
    with pytest.raises(ogive.UsageError, match="oracle@1: Level 10 is off the dial"):
        ogive.run("baseline/weak", "oracle", out=tmp_path, levels=[10])
    with pytest.raises(ogive.UsageError, match="Choose from: oracle@1, oracle@2"):
        ogive.sample("oracle@3")
