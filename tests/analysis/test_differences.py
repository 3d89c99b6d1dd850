"""The card, `compare` and `check` give one verdict on the same trials."""

import json
from pathlib import Path

import pytest
from pytest import approx

import ogive
from ogive.core.transcripts import Outcome
from testkit import ROOT
from testkit.studies import Simulated, card_of, logistic, write_study
from tests.analysis.running import json_of, refusal, saved, text_of

SORTING = str(ROOT / "examples" / "sorting.py")
WEAK, MEDIUM, STRONG = (f"baseline/{strength}" for strength in ("weak", "medium", "strong"))


def verdicts(pairs, *fields):
    """Each pair's figures, with its players in alphabetical order."""
    found = {}
    for pair in pairs:
        value, low, high = (pair["diff"][part] for part in ("value", "low", "high"))
        if pair["a"] > pair["b"]:
            value, low, high = (part and -part for part in (value, high, low))
        if pair["p"] is not None:
            if low is not None and high is not None:
                assert (low > 0 or high < 0) == (pair["p"] < 0.05)
            measure = pair["measure"] if pair["method"] in ("posterior", "exact Fisher", "t") else "score"
            figures = [value, low, high, pair["p"], pair["method"], *(pair[field] for field in fields)]
            found[min(pair["a"], pair["b"]), max(pair["a"], pair["b"]), measure] = figures
    return found


def assert_same(found, expected):
    assert found.keys() == expected.keys()
    for pair, figures in expected.items():
        assert found[pair] == approx(figures), pair


def one_verdict(folders, *, exports=True):
    """Checks the three against each other on studies of one player each, and returns the measures used."""
    card = ogive.load(*folders).to_dict()
    expected = verdicts(card["differences"], "p_holm", "resolved")
    sources = [folders]
    if exports:
        # In the other order, which must not matter.
        tables = [saved(f / "trials.csv", text_of("export", f, "--format", "csv")) for f in folders[::-1]]
        sources.append(tables)
    for each in sources:
        assert_same(verdicts(json_of("compare", *each)["pairs"], "p_holm", "resolved"), expected)

    if len(folders) > 2:
        card = ogive.load(*folders[:2]).to_dict()
    old, new = (row["player"] for row in card["rows"])
    alone = [pair for pair in card["differences"] if pair["method"] != "t"]
    worse = [pair for pair in alone if pair["resolved"] and (pair["diff"]["low"] or 0) > 0]
    checks = json_of("check", *folders[:2], status=int(bool(worse)))["checks"]
    found = verdicts([{**check, "a": new, "b": old} for check in checks], "p_holm", "resolved")
    wanted = verdicts(alone, "p_holm", "resolved")
    assert found and len(worse) == sum(check["result"] == "regression" for check in checks)
    assert_same(found, {pair: wanted[pair] for pair in found})
    return {measure for *_, measure in expected}


def studies(folder, family, schedules, seeds, trials=25):
    plays = zip((STRONG, WEAK, MEDIUM), schedules, seeds, strict=False)
    folders = []
    for player, schedule, seed in plays:
        folders.append(folder / player.removeprefix("baseline/"))
        ogive.run(player, family, out=folders[-1], trials=trials, seed=seed, schedule=schedule, concurrency=1)
    return folders


@pytest.mark.parametrize(
    ("family", "schedules", "seeds", "measure"),
    [
        ("digits", ["sweep"] * 2, "11", "score"),
        ("digits", ["sweep"] * 2, "23", "threshold"),
        ("digits", ["adaptive", "sweep", "staircase"], "444", "threshold"),
        ("sat:variables=8", ["sweep"] * 2, "55", "score"),
        (SORTING, ["adaptive"] * 2, "88", "threshold"),
    ],
)
def test_one_verdict_on_played_studies(family, schedules, seeds, measure, tmp_path):
    # An export does not hold the dial of a family that is not installed.
    assert one_verdict(studies(tmp_path, family, schedules, seeds), exports=family != SORTING) == {measure}


def test_identical_prompts_are_one_item_unless_the_seeds_differ(tmp_path):
    source = Path(SORTING).read_text().replace("range(self.options.largest + 1)", "range(level + 1)")
    few = saved(tmp_path / "few.py", source)

    def run(player, seed):
        folder = tmp_path / f"{player[9:]}-{seed}"
        ogive.run(player, str(few), out=folder, trials=12, seed=seed, levels=[2])
        return folder

    folders = [run(STRONG, "1"), run(WEAK, "1")]
    prompts = len({trial["content"] for trial in ogive.load(folders[0]).trials})
    assert one_verdict(folders) == {"score"}
    for flags in ((), ("--score", "reply_chars")):
        result = json_of("compare", *folders, *flags)
        assert result["pairs"][0]["n"] == result["players"][0]["n"] == prompts <= 6
    assert json_of("compare", folders[0], run(WEAK, "2"))["pairs"][0]["n"] == 0


def test_an_export_of_the_first_release_is_checked_against_a_study(tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    ogive.run(WEAK, "digits", out=new, trials=12, seed="1", levels=[4, 8])
    trials = ogive.run(STRONG, "digits", out=old, trials=12, seed="1", levels=[4, 8]).trials
    for trial in trials:
        del trial["content"], trial["family_version"]
    export = saved(tmp_path / "old.jsonl", "\n".join(map(json.dumps, trials)))
    pairs = [json_of("compare", source, new)["pairs"] for source in (export, old)]
    assert pairs[0] == pairs[1] and pairs[0][0]["n"] == 12


def passing(chance):
    return lambda level, number, random: Outcome.PASS if random.random() < chance else Outcome.WRONG


@pytest.mark.parametrize("packs", [1, 2])
def test_one_verdict_on_each_of_a_familys_own_measures(packs, tmp_path):
    def tags(number):
        return {"pack": f"pack {number % packs}", "edition": "1"}

    players = [Simulated("m/a", passing(0.9), 24, price=1), Simulated("m/b", passing(0.1), 24)]
    for each in ([players[0], Simulated("m/c", passing(0.9), 24)], players):
        folders = [
            write_study(tmp_path / each[1].name / p.name, [p], "codebase:pack=own", tags) for p in each
        ]
        measures = one_verdict(folders)
        assert "pass rate on pack 0" in measures and ("score" in measures) == (packs > 1)
        assert ("dollars on pack 0" in measures) == (each is not players)


def test_one_verdict_in_a_familys_clusters(tmp_path):
    players = [Simulated("m/a", passing(0.8), 30), Simulated("m/b", passing(0.3), 30)]
    folders = [
        write_study(tmp_path / p.name, [p], "inventory", lambda number: {"template": f"t{number % 6}"})
        for p in players
    ]
    assert one_verdict(folders) == {"score"}
    assert json_of("compare", *folders)["pairs"][0]["method"] == "exact McNemar, CR2"


@pytest.fixture(scope="module")
def puzzles(tmp_path_factory):
    return studies(tmp_path_factory.mktemp("puzzles"), "constraints@1", ["sweep"] * 2, "11", trials=20)


def test_one_verdict_in_d_prime(puzzles):
    assert one_verdict(puzzles) == {"d'"}


def test_beside_a_familys_own_measure_scores_can_still_be_had(puzzles):
    (own,), (scores,) = (
        json_of("compare", *puzzles, *flags)["pairs"] for flags in ((), ("--score", "score"))
    )
    assert (own["on"], own["measure"], scores["on"]) == ("measure", "d'", "score")
    assert own["score_diff"] == scores["diff"] != own["diff"]


def test_a_margin_stays_in_points_beside_d_prime(puzzles):
    (check,) = json_of("check", *puzzles, "--margin", "5%", status=1)["checks"]
    assert (check["margin"], check["measure"]) == (0.05, "d'")
    assert "the margin of 5.0 points" in check["verdict"]
    assert json_of("check", *puzzles, "--margin", "99%")["result"] == "no-regression"


def test_an_export_without_the_familys_columns_is_refused_by_name(puzzles, tmp_path):
    records = [json.loads(line) for folder in puzzles for line in text_of("export", folder).splitlines()]
    lines = (json.dumps({key: value for key, value in r.items() if key != "solvable"}) for r in records)
    assert "'solvable'" in refusal("compare", saved(tmp_path / "cut.jsonl", "\n".join(lines)))


def test_the_card_and_compare_say_when_the_correction_changes_a_verdict(tmp_path):
    def first(count):
        return lambda level, number, random: Outcome.PASS if number < count else Outcome.WRONG

    players = [Simulated(name, first(count), 20) for name, count in (("a", 12), ("b", 9), ("c", 6))]
    folder = write_study(tmp_path / "three", players)
    why = "would be resolved alone, but not after Holm's correction"
    assert f"a over c in mean score {why}" in " ".join(card_of(folder).contrasts["sat"])
    assert f"a minus c is 30.0 points [2.4, 54.3], which {why}" in json_of("compare", folder)["verdict"]
    assert json_of("compare", folder, "--players", "a,c")["verdict"].startswith("a is ahead of c")


def test_a_sweeps_thresholds_stand_beside_its_scores(tmp_path):
    players = [Simulated("a", logistic(4.5)), Simulated("b", logistic(3))]
    card = json_of("report", write_study(tmp_path / "s", players))
    a, b = (row["threshold"]["value"] for row in card["rows"])
    assert card["differences"][0]["threshold_diff"]["value"] == approx(a - b)
