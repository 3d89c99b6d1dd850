"""Grids in study files, and the numbers and dates that rows carry."""

import datetime
import re

import pytest

import ogive
from ogive.core.errors import UsageError
from ogive.players.outside.mailbox import is_called
from testkit.server import Answer, Failure, Server
from testkit.studies import card_of
from tests.analysis.running import json_of, refusal, saved, text_of

EFFORTS = 'reasoning-effort = ["low", "high"]\n'
PROMPTS = 'system = { plain = false, careful = "@careful.txt" }\n'
NAMES = [
    f"compatible/m [{effort}, {prompt}]" for effort in ("low", "high") for prompt in ("plain", "careful")
]


def study(folder, grid, url="http://127.0.0.1:1/v1", top="", players='["compatible/m"]'):
    """Only dry runs and refusals leave the address as it is."""
    saved(folder / "careful.txt", "Check twice.")
    head = f'out = "{folder / "out"}"\nbase-url = "{url}"\nfamilies = ["digits"]\nlevels = [1]\ntrials = 2\n'
    return saved(folder / "study.toml", f"{head}players = {players}\n{top}\n[grid]\n{grid}")


def planned(path, *flags):
    return {row["label"]: row["trials"] for row in json_of("run", path, "--dry-run", *flags)["rows"]}


def test_a_grid_is_sent_and_named_everywhere_and_grows_without_renaming(tmp_path, capsys):
    broke = {"high"}

    def script(asked):
        if asked.body["reasoning_effort"] in broke:
            return Failure(401, "No quota.")
        return Answer("It is", finish="length") if asked.history[0].role == "system" else "It is 30."

    with Server(script) as server:
        path, out = study(tmp_path, EFFORTS + PROMPTS, server.url, "temperature = 0"), tmp_path / "out"
        assert list(planned(path)) == NAMES
        card = text_of("run", path, status=3)
        told = capsys.readouterr().err
        assert f"{NAMES[0]} on digits: 2/2 trials" in told
        assert f"Warning about {NAMES[1]}: A reply was cut" in told
        assert [name for name in NAMES if f"Stopped {name}:" in told] == NAMES[2:]
        assert [name for name in NAMES if f"Stopped ({name})" in card] == NAMES[2:]

        broke.clear()
        assert "Stopped" not in text_of("run", path)
        sent = {(each.body["reasoning_effort"], each.history[0].role) for each in server.requests}
        assert sent == {(effort, role) for effort in ("low", "high") for role in ("system", "user")}
        assert {trial["label"] for trial in ogive.load(out).trials} == set(NAMES)
        assert {each["player"] for each in json_of("compare", out)["players"]} == set(NAMES)

        # A setting that was fixed becomes an axis, and another axis gets a value.
        wider = 'temperature = [0, 1]\nreasoning-effort = ["medium", "low", "high"]\n'
        path = study(tmp_path, wider + PROMPTS, server.url)
        to_play = planned(path)
        assert len(to_play) == 12
        assert [name for name, trials in to_play.items() if not trials] == NAMES
        assert to_play["compatible/m [temperature=1, low, plain]"] == 2

        saved(tmp_path / "careful.txt", "Check three times.")
        path.write_text(path.read_text().replace(wider, 'temperature = [0]\nreasoning-effort = ["low"]\n'))
        rows = json_of("run", path)["rows"]
    assert [row["label"] for row in rows] == [*NAMES, "compatible/m [temperature=0, low, careful]"]
    assert {row["meta"]["temperature"] for row in rows} == {0}


def test_namesakes_outside_a_grid_are_told_apart_too(tmp_path):
    players = '[{ name = "compatible/m", temperature = 0 }, { name = "compatible/m", temperature = 1 }]'
    path = study(tmp_path, "", players=players)
    assert "compatible/m [temperature=1] on digits" in text_of("run", path, "--dry-run")


def test_a_player_skips_an_axis_that_it_cannot_take_or_has_set(tmp_path, caplog):
    players = """["baseline/weak", "outside/me", { name = "compatible/a", reasoning-effort = "max" },
        { name = "compatible/b", label = "ours", grid = { reasoning-effort = [false, "max"] } }]"""
    names = list(planned(study(tmp_path, EFFORTS + PROMPTS, players=players)))
    assert names == [
        "baseline/weak",
        *("outside/me [plain]", "outside/me [careful]", "compatible/a [plain]", "compatible/a [careful]"),
        *("ours [plain]", "ours [careful]", "ours [max, plain]", "ours [max, careful]"),
    ]
    assert "baseline/weak takes no reasoning-effort" in caplog.text
    assert [name for name in names if is_called(name, "me")] == names[1:3]
    assert [name for name in names if is_called(name, "me [careful]")] == names[2:3]


@pytest.mark.parametrize(
    ("grid", "flags", "message"),
    [
        (EFFORTS, ("--reasoning-effort", "low"), "the grid varies it"),
        ("reasoning = [1, 2]", (), "Did you mean 'reasoning_effort'"),
        ("trials = [1, 2]", (), "would be one row"),
        ("temperature = [1, 1.0]", (), "would be one row"),
        ("temperature = []", (), "has no values"),
        ("temperature = 1", (), "is a single value"),
        ("temperature = [1, 7]", (), "Bad setting temperature=7"),
        ('upstream = ["a", "b"]', (), "In the grid, compatible/m [a]: compatible/m cannot take"),
        ('model = ["a/b", "a/c"]', (), "which compatible/m cannot take"),
        ('players = ["a/b"]', (), "List players and families above"),
        ('headers = [{ X-A = "1" }, { X-A = "2" }]', (), "need names"),
        ('system = { "" = "x" }', (), "as a name"),
        ("temperature = [0, 1]\nmood = { hot = { temperature = 2 } }", (), "both set temperature"),
        ("mood = { hot = { heat = 2 } }", (), "Unknown setting in the grid 'heat'"),
        (f"max-tokens = {list(range(1, 40))}\nminutes = {list(range(1, 40))}", (), "1,521 rows"),
        ("", ("--meta", "3000"), "Name it"),
        ("", ("--meta", "size=7B"), "Give a number"),
        ("", ("--meta", "size=nan"), "Give a number"),
        ("", ("--meta", "out=2025-02-30"), "Give a number"),
        ("", ("--meta", "a=1", "--meta", "a=2"), "twice"),
    ],
)
def test_a_bad_grid_or_meta_is_refused_with_its_cure(tmp_path, grid, flags, message):
    assert message in refusal("run", study(tmp_path, grid), "--dry-run", *flags)


def test_meta_is_added_to_a_stored_row_and_stays(tmp_path):
    command = ("run", "baseline/weak", "-f", "digits", "--trials", 2, "--out", tmp_path)
    (before,) = json_of(*command)["rows"]
    text_of(*command, "--meta", "size=7e9", "--meta", "release=2025-03-01")
    (after,) = json_of(*command)["rows"]
    assert after == {**before, "meta": {"size": 7_000_000_000, "release": "2025-03-01"}}
    assert "--meta size=7000000000" in card_of(tmp_path).repeat_commands[tmp_path][0]


def test_python_takes_a_grid_of_named_groups_with_meta(tmp_path):
    def echo(messages):
        return messages[0]["content"]

    days = {f"v{n}": {"system": f"It is {n}.", "meta": {"day": datetime.date(2025, 1, n)}} for n in (1, 2)}
    settings = {"levels": [1], "trials": 1, "out": tmp_path, "meta": {"size": 3}}
    card = ogive.run(echo, "digits", grid={"prompt": days}, **settings)
    assert {row["label"]: row["meta"] for row in card.rows} == {
        f"python/echo [v{n}]": {"size": 3, "day": f"2025-01-0{n}"} for n in (1, 2)
    }
    with pytest.raises(UsageError, match="not a table"):
        ogive.run(echo, "digits", grid=["low"], **settings)


def test_prices_and_bills_name_the_row(tmp_path):
    with Server(lambda asked: Answer("It is 30.", output_tokens=10**6)) as server:
        path = study(tmp_path, EFFORTS, server.url)
        assert "The price of compatible/m [low] is unknown" in refusal("run", path, "--budget", "1")
        # The rows share a reserve, so once one has raised it, the other may stay within it.
        said = text_of("run", path, "--price", "1,1")
        assert re.search(r"\(compatible/m \[(low|high)\]\): The server billed more", said)
