"""What a card holds and leaves out, and `ogive report`."""

import json
import re
import shlex

import pytest
from typer.testing import CliRunner

import ogive
from ogive.analysis.public.card import public_card
from ogive.analysis.repeat_commands import repeat_commands
from ogive.cli.app import build_app
from ogive.core.errors import UsageError
from ogive.core.moves import ToolCall
from ogive.report.html import card_html
from testkit.server import Server
from testkit.simulated import measure, observer
from testkit.studies import KEY, SEED, Simulated, card_of, write_study


def command(*arguments):
    result = CliRunner().invoke(build_app(), list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def embedded(html):
    return json.loads(re.search(r'id="trial-data">(.*?)</script>', html)[1])


@pytest.fixture
def secretive(tmp_path):
    """Two studies in folders of one name, whose rows differ only by an address or by their folder."""

    def player(host, **more):
        settings = {
            "base_url": f"https://{host}.corp.example:8443/a-long-path/to/v1",
            "pack": "my packs/hush",
        }
        move = {"text": "hush-reply", "anomalies": (f"{host}.corp.example:8443 cut a prompt.",)}
        return Simulated(
            "compatible//home/hush/model.gguf",
            trials=3,
            settings=settings,
            move=lambda number: move,
            reason=lambda number: "hush-reason",
            **more,
        )

    first = [player("hush-a", stopped="The quota of hush-org is spent."), player("hush-b")]
    return [
        write_study(tmp_path / "hush one" / "study", first),
        write_study(tmp_path / "hush two" / "study", [player("hush-a")]),
    ]


def test_a_public_card_leaks_nothing_in_any_form(secretive, tmp_path):
    secrets = (SEED, KEY, "prompt 1", "hush-reply", "hush-reason", "hush-org", "hush-a.corp", "packs/hush")
    secrets += ("/home/hush", str(tmp_path))
    command("report", *secretive)
    private = (secretive[0] / "card-combined.html").read_text()
    assert [secret for secret in secrets if secret not in private] == []

    forms = [command("report", *secretive, "--public", *flag) for flag in ([], ["--json"], ["--markdown"])]
    command("report", *secretive, "--public", "--figures", tmp_path / "figures")
    forms += [f"{path.name} {path.read_text()}" for path in (tmp_path / "figures").glob("*.svg")]
    forms.append((secretive[0] / "card-combined-public.html").read_text())
    assert [secret for secret in (*secrets, "hush", "8443") for form in forms if secret in form] == []
    assert len({row["label"] for row in json.loads(forms[1])["rows"]}) == 3
    assert (secretive[0] / "card-combined.html").read_text() == private


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--public", "--out", "{}/card.html"], "private card"),
        (["--out", "{}/study.sqlite"], "ends in .html"),
        (["--figures", "{}/study.sqlite"], "is a file"),
        (["--json", "--markdown"], "one of them"),
        (["{}/nowhere"], "no study"),
    ],
)
def test_a_mistake_changes_nothing(tmp_path, arguments, message):
    write_study(tmp_path, [Simulated("simulated/a", trials=1)])
    with pytest.raises(UsageError, match=message):
        command("report", tmp_path, *(argument.format(tmp_path) for argument in arguments))
    assert not list(tmp_path.glob("*.html"))


def test_the_methods_commands_repeat_the_study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ogive.run(
        ["baseline/weak", "baseline/strong"],
        "sat:variables=10",
        out="first",
        seed="-a b",
        trials=2,
        levels=[3],
    )
    with Server(observer(3.5)) as server:
        settings = {"trials": 2, "levels": [2, 2.4], "temperature": 0, "price": (1, 2.5), "budget": 5}
        measure(server, "first", seed=None, max_tokens=900, **settings)
        commands = repeat_commands(card_of(tmp_path / "first").studies[0])
        assert len(commands) == 2
        for line in commands:
            command(*shlex.split(line)[1:])

    def played(folder):
        return sorted(
            (each["condition"], each["case"], each["outcome"]) for each in ogive.load(folder).trials
        )

    assert len(played("first")) == 6
    assert played("runs/first-repeat") == played("first")


def test_long_replies_leave_a_small_card_that_says_what_is_missing(tmp_path):
    def move(number):
        return {"text": f"{number} {'<語' * 20_000} ANSWER: {number}", "reasoning": f"{number}{'é' * 9000}"}

    card = card_of(write_study(tmp_path, [Simulated("simulated/wordy", trials=200, move=move)]))
    html = card_html(card)
    data = embedded(html)
    assert len(html.encode()) < 4_000_000
    assert len(data["trials"]) == 200 > len(data["transcripts"]) > 20
    assert (
        f"holds {len(data['transcripts'])} of the 200 transcripts" in html and "ogive show DIR TRIAL" in html
    )
    assert {trial[3] for trial in data["trials"][: len(data["transcripts"])]} == {0, 1}
    assert any(re.search(r"characters left out.*ANSWER: \d+$", text, re.S) for text in data["texts"])


def test_a_transcript_shows_tool_calls_and_both_ends_of_a_long_episode(tmp_path):
    calls = tuple(ToolCall.of("bash", command=f"echo {n}\n{'x' * 900}") for n in range(1000))
    player = Simulated("simulated/busy", trials=1, move=lambda number: {"calls": calls})
    data = embedded(card_html(card_of(write_study(tmp_path, [player]))))
    whole, _, passages = data["transcripts"][0]
    shown = [[data["texts"][number] for number in passage] for passage in passages]
    kept = [text for kind, _, text in shown if kind == "call"]
    assert not whole
    assert kept[0].startswith("command: echo 0\n") and kept[-1].startswith("command: echo 999\n")
    assert ["gap", f"{1000 - len(kept)} passages left out", ""] in shown


def test_studies_stay_apart_in_public_without_their_folders_names(tmp_path):
    folders = [write_study(tmp_path / name, [Simulated("simulated/a", trials=1)]) for name in ("sat", "acme")]
    card = card_of(*folders)
    assert [row.source.label for row in card.rows] == ["simulated/a [sat]", "simulated/a [acme]"]
    public = public_card(card)
    assert [row.source.label for row in public.rows] == ["simulated/a [study-1]", "simulated/a [study-2]"]
    assert public.families[0].family == "sat"
    assert "acme" not in card_html(card, public=True)
