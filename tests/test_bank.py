"""Banks as a user meets them: from Python, in a run, and on the command line."""

import csv
import json
import re
from pathlib import Path

import numpy as np
import pytest

import ogive
from ogive.analysis.bank_tables.calibration import calibrate_sources
from ogive.analysis.comparison.compare import compare_sources
from ogive.analysis.comparison.loading import CompareRequest
from ogive.analysis.comparison.regression import Margin, check_sources
from ogive.analysis.comparison.routing import RoutingOptions
from ogive.analysis.importers.column_layout import Columns
from testkit import cli
from testkit.banks import World
from testkit.server import FAILURES, Server

ITEMS = 120
WORLD = World(ITEMS)
EARLIER = WORLD.players(18)
STRONG, WEAK = WORLD.players(2, np.array([1.2, -1.2]))
BACKWARD = 7
EARLIER[:, BACKWARD] = EARLIER.mean(axis=1) < np.median(EARLIER.mean(axis=1))


def number(prompt):
    return int(re.search(r"Question (\d+)", prompt)[1])


def strong(prompt):
    return f"ANSWER: {'right' if STRONG[number(prompt)] else 'wrong'}"


def weak(prompt):
    return f"ANSWER: {'right' if WEAK[number(prompt)] else 'wrong'}"


def perfect(prompt):
    return "ANSWER: right"


def write_questions(path, numbers=range(ITEMS), edited=None):
    rows = (
        {"id": f"q{n}", "prompt": f"Question {n}{'!' * (n == edited)}", "answer": "right"} for n in numbers
    )
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


def write_results(path, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("model", "item", "score"), *rows])
    return path


@pytest.fixture(scope="module")
def calibrated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bank")
    rows = ((f"m{player}", f"q{item}", score) for (player, item), score in np.ndenumerate(EARLIER))
    source = write_results(folder / "old.csv", rows)
    report = cli.ogive_json(
        "calibrate", source, "--out", folder / "bank.json", "--html", folder / "bank.html"
    )
    return folder / "bank.json", report


@pytest.fixture
def bank(calibrated, tmp_path):
    (tmp_path / "bank.json").write_text(calibrated[0].read_text())
    return tmp_path / "bank.json"


@pytest.fixture
def run(bank, tmp_path):
    questions = write_questions(tmp_path / "q.jsonl")

    def run(players, out="study", **settings):
        settings = {"bank": bank, "seed": "1", "concurrency": 1, **settings}
        return ogive.run(players, [questions], out=tmp_path / out, **settings)

    return run


def holds(estimate, truth):
    return estimate["low"] <= truth <= estimate["high"]


def test_calibrate_reports_the_saving_and_the_suspect_items(calibrated):
    path, report = calibrated
    assert (report["players"], report["items"], report["helps"]) == (18, ITEMS, True)
    assert next(each["saving"] for each in report["validation"] if each["items"] == 25) > 1.5
    assert report["suspect_items"][0]["item"] == f"q{BACKWARD}"
    assert all(each["items"] < each["random_items"] for each in report["precision"][:3])
    assert "Error against items asked" in path.with_suffix(".html").read_text()
    assert not any("only a part" in note for note in report["notes"])


def test_errors_measured_on_a_part_of_the_items_are_said_to_be_too_small(tmp_path):
    cells = np.ndenumerate(EARLIER[:9, :30])
    rows = ((f"m{player}", item, score) for (player, item), score in cells if (item + player) % 9 < 4)
    request = CompareRequest()
    calibration = calibrate_sources([write_results(tmp_path / "r.csv", rows)], request)
    assert any("only a part of the items" in note for note in calibration.notes)


def test_subset_and_estimate_serve_another_harness(bank, tmp_path):
    items = cli.ogive("subset", bank, "-n", 30).stdout.splitlines()
    rows = [("new", item, STRONG[int(item[1:])]) for item in items] + [("top", item, 1) for item in items]
    found = cli.ogive_json(
        "estimate", bank, write_results(tmp_path / "new.csv", [*rows, ("new", "other", 1)])
    )
    new, top = found["rows"]
    assert (new["player"], new["trials"], new["flags"], top["flags"]) == ("new", 30, [], ["outside-bank"])
    assert new["score"]["value"] == pytest.approx(STRONG.mean(), abs=0.1)
    assert "1 item that the bank lacks" in found["notes"][0]


def test_python_asks_ahead_and_refuses_bad_results(bank):
    test = ogive.Bank.load(bank).test(seed=0)
    asked = [test.ask() for _ in range(ITEMS)]
    assert len(set(asked)) == ITEMS
    assert test.ask() is None
    test.tell(asked[0], passed=np.True_)
    for item, result in (
        (asked[0], True),
        ("nothing", True),
        (asked[1], 2),
        (asked[1], float("nan")),
        (asked[1], "1"),
    ):
        with pytest.raises(ogive.UsageError):
            test.tell(item, result)
    assert 0 < test.estimate().low < test.estimate().high < 1


def test_too_few_players_are_said_to_be_so(tmp_path):
    results = [{"player": p, "item": i, "score": np.float32(p > i % 3)} for p in range(3) for i in range(9)]
    with pytest.warns(RuntimeWarning, match="Too few players"):
        ogive.Bank.fit(results).save(tmp_path / "bank.json")
    assert repr(ogive.Bank.load(tmp_path / "bank.json")) == "<ogive.Bank of 9 items, from 3 players>"
    with pytest.raises(ogive.UsageError, match="from 0 to 1"):
        ogive.Bank.fit([{**each, "score": 7} for each in results])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2', "Upgrade"),
        ("ogive-bank", "other", "not a bank"),
        ('"id": "q1"', '"id": "q0"', "listed twice"),
        ('"log_odds": [', '"log_odds": [0, ', "too many or too few"),
        ('"log_odds": [', '"log_odds": [NaN, ', "items.0.log_odds.0"),
        ("]\n}", "", "not whole JSON"),
    ],
)
def test_a_damaged_bank_is_refused(bank, old, new, message):
    bank.write_text(bank.read_text().replace(old, new, 1))
    with pytest.raises(ogive.UsageError, match=message):
        ogive.Bank.load(bank)


def test_a_run_estimates_the_whole_score_resumes_and_needs_only_its_store(run, bank, tmp_path):
    run([strong, perfect], trials=15)
    card = run([strong, perfect], trials=30)
    (at_once,) = run([strong], out="at-once", trials=30).rows
    row, outside = card.rows
    assert row["score"] == at_once["score"]
    assert holds(row["score"], STRONG.mean())
    assert row["headline"] == {"measure": "estimated score", **row["score"]}
    assert row["levels"][0]["pass_rate"]["value"] is None
    assert (row["trials"], row["flags"], outside["flags"]) == (30, [], ["outside-bank"])
    assert "drawn at random, and the interval rests on those" in outside["notes"][1]
    assert "Items against players" in (tmp_path / "study" / "card.html").read_text()
    bank.unlink()
    assert ogive.load(tmp_path / "study").rows == card.rows


def test_precision_stops_a_run(run):
    (row,) = run([strong], precision=0.2).rows
    assert 20 <= row["trials"] < 60
    assert row["score"]["high"] - row["score"]["low"] <= 0.2


def test_a_question_that_always_faults_has_a_stand_in(run):
    lost = []

    def script(asked):
        lost.append(lost[0] if lost else asked.prompt)
        return FAILURES["503"] if asked.prompt == lost[0] else strong(asked.prompt)

    with Server(script) as server:
        card = run(["compatible/m"], base_url=server.url, trials=20, concurrency=4, retries=0)
    assert (card.rows[0]["trials"], card.stopped) == (20, [])
    assert card.rows[0]["outcomes"]["fault"]


def test_new_and_edited_questions_are_asked_first(tmp_path):
    questions = write_questions(tmp_path / "q.jsonl", range(12))
    ogive.run([strong, weak], [questions], out=tmp_path / "old")
    with pytest.warns(RuntimeWarning):
        ogive.Bank.fit(tmp_path / "old").save(tmp_path / "bank.json")
    write_questions(questions, range(1, 13), edited=5)
    settings = {"out": tmp_path / "new", "bank": tmp_path / "bank.json", "concurrency": 1}
    assert {each["item"] for each in ogive.run([weak], [questions], trials=3, **settings).trials[:2]} == {
        "q5",
        "q12",
    }
    score = ogive.run([weak], [questions], **settings).rows[0]["score"]
    assert list(score.values()) == pytest.approx([WEAK[1:13].mean()] * 3)
    write_questions(questions, range(50, 62))
    with pytest.raises(ogive.UsageError, match="not a bank of q"):
        ogive.run([weak], [questions], **settings)


def test_compare_and_check_use_the_estimate_and_never_the_raw_mean(run, tmp_path):
    old, new = run([strong], "old", trials=30), run([weak], "new", trials=30)
    folders = [tmp_path / "old", tmp_path / "new"]
    (compared,) = compare_sources(folders, CompareRequest(), RoutingOptions())
    scores = [card.rows[0]["score"]["value"] for card in (old, new)]
    assert [player.mean.value for player in compared.players] == scores
    assert compared.pairs[0].diff.value == compared.pairs[0].score_diff.value == scores[0] - scores[1]
    assert check_sources(*folders, CompareRequest(), Margin(0.02)).finding == "regression"
    assert check_sources(*folders[::-1], CompareRequest(), Margin(0.02)).finding == "no-regression"
    exported = Path(tmp_path, "export.jsonl")
    exported.write_text("\n".join(map(json.dumps, old.trials)))
    for sources, request in (
        ([exported], CompareRequest()),
        (folders, CompareRequest(columns=Columns(by=["level"]))),
    ):
        with pytest.raises(ogive.UsageError, match="not its score"):
            compare_sources(sources, request, RoutingOptions())


@pytest.mark.parametrize(
    "settings", [{"repeats": 2}, {"schedule": "sweep"}, {"precision": 5}, {"bank": "none.json"}]
)
def test_settings_that_a_bank_cannot_keep_are_refused(run, tmp_path, settings):
    with pytest.raises(ogive.UsageError, match="bank"):
        run([strong], **settings)
    assert not (tmp_path / "study" / "study.sqlite").exists()
