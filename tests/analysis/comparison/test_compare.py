import csv
import json
from random import Random

import pytest
from pytest import approx

from testkit import VECTOR_FOLDER
from testkit.cli import ogive
from tests.analysis.running import json_of, long_table, means, refusal, saved, text_of

CASES = json.loads((VECTOR_FOLDER / "paired.json").read_text())["cases"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "results.csv"


def ends(estimate):
    return [estimate["low"], estimate["high"]]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_the_command_gives_the_reference_figures(case, path):
    clusters = case["input"].get("cluster")
    long_table(path, case["input"]["scores"], tenant=lambda _, item: clusters[item] if clusters else "")
    pairs = json_of("compare", path, *(["--cluster", "tenant"] if clusters else []))["pairs"]
    for pair, plain in zip(pairs, json_of("compare", path, "--interval", "wald")["pairs"], strict=True):
        want = case["pairs"][f"{pair['a']}-{pair['b']}"]
        assert pair["diff"]["value"] == approx(want["mean_diff"])
        assert ends(plain["diff"]) == approx(want["z_95"], abs=1e-6)
        if case["holm_applied_to"] == "t_p":
            assert [*ends(pair["plain_t"]), pair["plain_t_p"]] == approx(
                [*want["t_95"], want["t_p"]], abs=1e-6
            )
        else:
            assert pair["p_holm"] == approx(want["holm_p"], abs=1e-6)
            assert clusters or ends(pair["bonett_price"]) == approx(want["bonett_price_95"], abs=1e-6)


def test_repeats_do_not_narrow_an_interval(path):
    once = json_of("compare", long_table(path, {"a": [1, 1, 1, 0], "b": [0, 1, 0, 0]}))
    often = json_of("compare", saved(path, path.read_text() * 10))
    assert (often["players"], often["pairs"]) == (once["players"], once["pairs"])
    assert "72 repeats" in often["notes"][0]


def test_a_null_result_says_what_could_be_missed(path):
    long_table(path, {"a": [1] * 84 + [0] * 6, "b": [0] * 6 + [1] * 82 + [0] * 2})
    result = json_of("compare", path)
    assert result["families"][0]["resolution"] == approx(2.8 * (10 / 90 / 97.85) ** 0.5, rel=0.1)
    assert "A true difference under 9.8 points could well be missed" in result["verdict"]
    assert "equal" not in text_of("compare", path)


def test_what_could_be_missed_is_not_called_a_floor(path):
    alike = {"a": [1] * 60 + [0] * 40, "b": [1] * 50 + [0] * 50}
    result = json_of("compare", long_table(path, {**alike, "c": [1, 0] * 50, "d": [0, 1] * 50}))
    assert result["families"][0]["resolution"] > 0.1
    assert result["verdict"].endswith("by a typical open pair, though 1 smaller gap is resolved.")


def test_it_says_when_the_number_of_groups_changes_a_verdict(path):
    long_table(path, {"a": [1] * 12, "b": [0] * 6 + [1] * 6}, tier=lambda _, n: n // 6)
    assert "Within one tier, 1 difference would be resolved alone" in text_of("compare", path, "--by", "tier")


def test_two_clusters_are_too_few(path):
    long_table(path, {"a": [1] * 20, "b": [0] * 20}, island=lambda _, item: item % 2)
    result = json_of("compare", path, "--cluster", "island")
    assert result["pairs"][0]["p"] is None
    assert "too few clusters" in result["verdict"]


def test_saturation_and_what_each_player_adds(path):
    scores = {"a": [1, 0, 1, 1, 0.5, 1], "b": [1, 0, 1, 0, 0.5, 1], "c": [1, 0, 0, 0, 0.5, None]}
    result = json_of("compare", long_table(path, scores))
    assert result["saturation"] == {"items": 5, "solved_by_all": 1, "solved_by_none": 2, "informative": 2}
    assert result["families"][0]["added"] == {"a": ["q3"], "b": [], "c": ["q2"]}
    assert "1 item became informative with c: q2." in text_of("compare", path)


def test_an_item_that_the_weak_pass_is_pointed_out(path):
    scores = {f"p{p}": [int(p < 10), *(int(p > item) for item in range(19))] for p in range(20)}
    items = json_of("compare", long_table(path, scores))["families"][0]["discriminating"]
    assert items[0]["item"] in ("q9", "q10", "q11")
    assert [item["item"] for item in items if item["backward"]] == ["q0"]


def test_groups_have_their_own_means_and_a_reversal_is_named(path):
    usual = [1] * 20 + [0] * 20
    long_table(
        path, {"a": usual, "b": usual, "c": usual[::-1]}, tier=lambda _, n: "Easy" if n < 20 else "hard"
    )
    (by,) = json_of("compare", path, "--by", "TIER")["families"][0]["by"]
    assert [means(group) for group in by["groups"]] == [{"a": 1, "b": 1, "c": 0}, {"a": 0, "b": 0, "c": 1}]
    assert by["reversals"] == [{"player": "c", "higher": "hard", "lower": "Easy", "resolved": True}]
    assert by["groups"][0]["pairs"][1]["p_holm"] == approx(6 * 2 / 2**20)
    assert "line 42, column 1" in refusal("compare", path, "--by", "player")


@pytest.mark.parametrize("follows", [True, False])
def test_a_score_that_follows_length_gets_a_warning(follows, path):
    random = Random(0)
    lengths = {player: [random.randrange(50, 500) for _ in range(40)] for player in "ab"}
    scores = {p: [n / 500 if follows else random.random() for n in ns] for p, ns in lengths.items()}
    long_table(path, scores, reply_chars=lambda player, item: lengths[player][item])
    assert ("follows reply length" in text_of("compare", path)) is follows


def test_cost_compares_in_its_own_units_and_less_is_better(path):
    long_table(
        path, {"a": [1] * 30, "b": [1] * 30}, cost_usd=lambda p, n: (n + 1) * {"a": 2e-4, "b": 1e-4}[p]
    )
    result = json_of("compare", path, "--score", "cost_usd")
    assert ends(result["pairs"][0]["diff"]) == approx([0.0012, 0.0019], abs=1e-4)
    assert result["saturation"]["solved_by_all"] is None
    assert result["verdict"].startswith("b is lower than a by 0.001")


def test_scores_too_small_to_square_still_give_json(path):
    scores = {"a": [1e-300, 0], "b": [0, 3e-300], "c": [0, 1e-310]}
    assert len(json_of("compare", long_table(path, scores))["pairs"]) == 3


def test_full_marks_can_be_named(path):
    long_table(path, {"a": [10, 5], "b": [10, 0]})
    assert means(json_of("compare", path, "--out-of", 10)) == {"a": 0.75, "b": 0.5}
    assert "line 2, column 3" in refusal("compare", path, "--out-of", 5)


def routes(path, *options):
    routing = json_of("compare", path, "--by", "tier", *options)["families"][0]["routing"]
    return routing["policy"], {route["name"]: route for route in routing["routes"]}


def test_routing_keeps_the_score_and_saves_on_the_easy_tier(path):
    scores = {"big": [1] * 40, "small": [1] * 25 + [0] * 15}
    long_table(path, scores, tier=lambda _, n: n // 20, cost=lambda player, _: 10 if player == "big" else 1)
    policy, found = routes(path)
    assert policy == {"0": "small", "1": "big"}
    figures = {name: (route["score"]["value"], route["cost"]["value"]) for name, route in found.items()}
    assert figures == {"cheap": (0.625, 1), "strong": (1, 10), "routed": (1, 5.5), "oracle": (1, 4.375)}


def test_routing_by_noise_gains_nothing(path):
    random = Random(0)
    long_table(path, {p: [random.randrange(2) for _ in range(200)] for p in "ab"}, tier=lambda _, n: n // 2)
    _, found = routes(path, "--cheap", "a", "--strong", "b")
    assert found["routed"]["score"]["value"] < 0.58 < 0.7 < found["oracle"]["score"]["value"]


def test_rows_and_players_can_be_chosen(path):
    long_table(path, {"a": [1, 0], "b": [0, 1], "c": [1, 1]})
    assert means(json_of("compare", path, "--where", "item=q1", "--players", "a,b")) == {"a": 0, "b": 1}
    assert "Unknown item 'q2'" in refusal("compare", path, "--where", "item=q2")
    assert "Unknown player 'd'" in refusal("compare", path, "--players", "d")


def test_no_name_in_the_csv_can_run_as_a_formula(path):
    long_table(path, {"=1+1": [0, 0], "@cmd": [1, 1]})
    text_of("compare", path, "--csv", path.with_name("pairs.csv"))
    (row,) = csv.DictReader(path.with_name("pairs.csv").read_text().splitlines())
    assert (row["a"], row["b"], row["diff"]) == ("'=1+1", "'@cmd", "-1.0")
    assert "would replace results" in refusal("compare", path, "--csv", path)


def test_the_program_reads_standard_input_and_refuses_a_missing_file(path):
    assert "could well miss" in ogive("compare", "-", stdin="item,a,b\nx,1,0\ny,1,1\n").stdout
    assert "no file or folder" in ogive("compare", path, status=2).stderr
