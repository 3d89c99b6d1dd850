"""`compare`, `fit`, `power` and `sdt` from Python: they take what the commands take, and say the same."""

import inspect
import warnings
from importlib import import_module

import numpy as np
import pandas as pd
import pytest

import ogive
from tests.analysis.running import json_of, text_of

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

RANDOM = np.random.default_rng(3)
FRAME = pd.DataFrame(
    {
        "player": player,
        "item": f"q{item}",
        "level": item % 6,
        "tier": "hard" if item % 6 > 2 else "easy",
        "score": int(RANDOM.normal(skill) > item % 6),
    }
    for player, skill in (("a", 2), ("b", 3.5))
    for item in range(60)
)
FRAME["word"] = FRAME["score"].map({1: "resolved", 0: "stuck"})
COUNTS = {"hits": 40, "misses": 0, "false_alarms": 10, "correct_rejections": 30}


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "results.csv"
    FRAME.to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def card(tmp_path_factory):
    out = tmp_path_factory.mktemp("study")
    return ogive.run(["baseline/weak", "baseline/medium"], "digits", out=out, trials=25, seed=1), out


@pytest.mark.parametrize("name", ["compare", "fit", "power", "sdt"])
def test_every_flag_is_a_keyword(name):
    command = getattr(import_module(f"ogive.cli.{name}"), name)
    renamed = {"pass_words": "pass_", "files": "sources"}
    flags = {renamed.get(flag, flag) for flag in inspect.signature(command).parameters} - {"json", "as_json"}
    assert set(inspect.signature(getattr(ogive, name)).parameters) == flags


@pytest.mark.parametrize(
    ("name", "keywords", "flags"),
    [
        ("compare", {}, ""),
        ("compare", {"by": "tier", "interval": "wald"}, "--by tier --interval wald"),
        ("compare", {"by": ["tier"], "cheap": "a", "strong": "b"}, "--by tier --cheap a --strong b"),
        ("compare", {"score": "word", "pass_": "resolved"}, "--score word --pass resolved"),
        ("compare", {"where": {"level": [2, np.int64(3)]}}, "--where level=2 --where level=3"),
        ("compare", {"players": ["b"], "out_of": 2}, "--players b --out-of 2"),
        ("fit", {"at": 0.8, "where": "player=a"}, "--at 80% --where player=a"),
        ("power", {"effect": "10%", "pairs": np.int64(3)}, "--effect 0.1 --pairs 3"),
    ],
)
def test_a_frame_gives_the_json_that_its_file_gives_the_command(file, name, keywords, flags):
    assert getattr(ogive, name)(FRAME, **keywords).to_dict() == json_of(name, file, *flags.split())


@pytest.mark.parametrize(
    ("name", "keywords"),
    [
        ("sdt", COUNTS),
        ("power", {"items": 200, "discordance": 0.3}),
        ("power", {"sharpness": 2, "effect": "30%"}),
        ("power", {"sharpness": 2}),
    ],
)
def test_numbers_alone_give_the_commands_json_and_text(name, keywords):
    flags = [word for key, value in keywords.items() for word in (f"--{key.replace('_', '-')}", value)]
    result = getattr(ogive, name)(**keywords)
    assert result.to_dict() == json_of(name, *flags)
    assert repr(result) == text_of(name, *flags).rstrip()
    assert result._repr_html_().startswith("<pre")


def test_a_card_stands_for_its_study(card):
    card, folder = card
    compared = ogive.compare(card)
    assert compared.to_dict() == json_of("compare", folder)
    assert ogive.power(card, effect="30%").trials == json_of("power", folder, "--effect", "30%")["trials"]
    thresholds = [row.threshold for row in ogive.fit(pd.DataFrame(card.trials)).rows]
    assert thresholds == [player.threshold for player in compared.players]
    assert [vars(each) for each in thresholds] == [row["threshold"] for row in card.rows]


def test_the_attributes_are_the_jsons_values(tmp_path):
    result = ogive.compare(FRAME, html=tmp_path / "page.html", csv=str(tmp_path / "pairs.csv"))
    (pair,), json = result.pairs, result.to_dict()
    assert [each.mean.value for each in result.players] == list(FRAME.groupby("player")["score"].mean())
    assert (vars(pair.diff), pair.p_holm) == (json["pairs"][0]["diff"], json["pairs"][0]["p_holm"])
    assert repr(result).startswith("Read tabular results: 2 players (a, b), 60 items, scored by score.")
    assert repr(result).endswith(result.verdict)
    assert {path.name for path in tmp_path.iterdir()} == {"page.html", "pairs.csv"}
    detected = ogive.sdt(**COUNTS)
    assert (vars(detected.d_prime), detected.false_alarm_rate) == (detected.to_dict()["d_prime"], 0.25)
    with pytest.raises(AttributeError, match="rows"):
        _ = ogive.power(sharpness=2).trials


def test_a_name_cannot_put_markup_in_a_notebook():
    frame = FRAME.replace({"player": {"a": "<img src=x>"}})
    assert "<img" not in ogive.compare(frame)._repr_html_() + ogive.fit(frame)._repr_html_()


def test_warnings_point_at_the_caller_and_name_arguments():
    stray = FRAME.assign(score=[50, *FRAME["score"][1:]])
    with pytest.warns(RuntimeWarning, match=r"results, row 0, .* is unlike the other scores") as caught:
        result = ogive.compare(stray)
    assert {each.filename for each in caught} == {__file__}
    assert "--" not in "".join([*result.notes, *(str(each.message) for each in caught)])
    with pytest.warns(RuntimeWarning, match="assumed to disagree on 20% .* Give `discordance`"):
        ogive.power(effect=0.3)
    with warnings.catch_warnings(action="error"):
        assert ogive.compare(FRAME, cluster="item").notes


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ogive.compare(FRAME, score="x"), "no column 'x'.* Give `score` one of them"),
        (lambda: ogive.compare(FRAME, score="word"), "name the one that passes with `pass_`"),
        (lambda: ogive.compare(FRAME, cheap="a"), "`cheap`, `strong` .* as in by='tier'"),
        (lambda: ogive.compare(FRAME, out_of="ten"), "`out_of` is 'ten'"),
        (lambda: ogive.compare(FRAME, interval="exact"), "Unknown interval"),
        (lambda: ogive.compare(FRAME, decimal=";"), "Choose from: point, comma"),
        (lambda: ogive.compare(FRAME, where={"tier": []}), "`where` has no value"),
        (lambda: ogive.compare(FRAME, scroe="x"), "Did you mean 'score'"),
        (lambda: ogive.compare(), "There are no results"),
        (lambda: ogive.fit(FRAME, at=80), "Cannot use 80 for `at`"),
        (lambda: ogive.power(items=2.5), "`items` is 2.5"),
        (lambda: ogive.power(effect=0.1, discordance=0), "`discordance` is 0"),
        (lambda: ogive.power(FRAME, trials=100), "the pilot is a study"),
        (lambda: ogive.power(FRAME.assign(family=FRAME["tier"])), "as in where='family=easy'\\."),
        (lambda: ogive.sdt(**{**COUNTS, "false_alarms": -1}), "`false_alarms` is -1"),
        (lambda: ogive.sdt(**{**COUNTS, "hits": float("nan")}), "`hits` is nan"),
        (lambda: ogive.Bank.fit(FRAME, item="x"), "Give `item` one of them"),
    ],
)
def test_a_mistake_names_the_argument(call, message):
    with pytest.raises(ogive.UsageError, match=message):
        call()
