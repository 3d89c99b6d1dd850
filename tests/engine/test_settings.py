"""A model configured as in production: what is sent, what is stored, and what is refused."""

import json
import shlex
import subprocess
from dataclasses import replace

import pytest
from typer.main import get_command

import ogive
from ogive.cli.app import build_app
from ogive.core.anomalies import FLAG_OF
from ogive.store.folder import reading, running
from testkit import ROOT
from testkit.server import Server
from testkit.studies import Simulated, card_of, write_study
from tests.analysis.running import json_of, refusal, saved, text_of

SMALL = ("-f", "digits", "--levels", 1, "--trials", 2)
SECRET = "hunter2-0123456789"


@pytest.fixture
def server():
    with Server(lambda asked: "It is 30.") as started:
        yield started


def model(server, out, *flags):
    return ("run", "compatible/m", "--base-url", server.url, *SMALL, "--out", out, *flags)


def repeat_command(out):
    (command,) = card_of(out).repeat_commands[out]
    return command


def test_all_is_sent_and_shown_and_repeated_but_no_secret_is_kept(server, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OUR_KEY", f"key-{SECRET}")
    out, template = tmp_path / "study", saved(tmp_path / "wrap.txt", "It's {json}:\n{prompt}\n")
    flags = ("--system", "@@terse", "--template", f"@{template}", "--extra-body", '{"top_p": 0.25}')
    secrets = ("--header", f"X-Team: {SECRET}", "--api-key-env", "OUR_KEY")
    printed = text_of(*model(server, out, *flags, *secrets, "--label", "ours", "--debug"))

    asked = server.requests[0]
    assert (asked.history[0].role, asked.history[0].text) == ("system", "@terse")
    assert asked.prompt.startswith("It's {json}:\nWhat is")
    assert asked.body["top_p"] == 0.25
    assert (asked.headers["x-team"], asked.headers["authorization"]) == (SECRET, f"Bearer key-{SECRET}")
    assert all(word in printed for word in ("ours", "compatible/m", "@terse", "top_p"))
    assert "@terse" in text_of("show", out, 1)
    assert SECRET not in printed + capsys.readouterr().err
    assert [path.name for path in out.iterdir() if SECRET.encode() in path.read_bytes()] == []

    # A real shell reads the card's command, and it plays the very same row.
    script = f"ogive() {{ printf '%s\\0' \"$@\"; }}; HEADER_X_TEAM={SECRET}; {repeat_command(out)}"
    words = subprocess.run(["bash", "-c", script], capture_output=True, text=True).stdout.split("\0")[:-1]
    assert json_of(*words)["rows"][0]["condition"] == json_of("report", out)["rows"][0]["condition"]
    assert server.requests[-1].headers["x-team"] == SECRET


def test_the_command_to_resume_holds_no_header_value(server, tmp_path, monkeypatch, capsys):
    flags = ("--header", f"X-A:{SECRET}", f"--header=X-B:{SECRET}", "--price", "1,1", "--budget", 0)
    command = model(server, tmp_path, *flags)
    monkeypatch.setattr("sys.argv", ["ogive", *map(str, command)])
    text_of(*command, status=3)
    told = capsys.readouterr().err
    assert '--header X-A:"$HEADER_X_A" --header X-B:"$HEADER_X_B"' in told
    assert SECRET not in told


def test_labels_name_two_prompts_of_one_model_everywhere(server, tmp_path, capsys):
    saved(tmp_path / "careful.txt", "Check twice.")
    study = saved(
        tmp_path / "study.toml",
        f"""base-url = "{server.url}"
        extra-body = {{ top_p = 0.5, top_k = 1 }}
        headers = {{ X-Team = "a", X-Tier = "low" }}
        players = [
            {{ name = "compatible/m", label = "terse", system = "Be terse.", extra_body = {{ top_k = 2 }} }},
            {{ name = "compatible/m", label = "careful", system = "@careful.txt" }},
        ]""",
    )
    out, labels = tmp_path / "out", ["terse", "careful"]
    command = ("run", study, *SMALL, "--out", out, "--header", "x-tier:high")
    assert [row["player"] for row in json_of(*command, "--dry-run")["rows"]] == labels
    rows = json_of(*command)["rows"]
    assert [(row["label"], row["played_by"]) for row in rows] == [(each, "compatible/m") for each in labels]
    assert "careful on digits: 2/2" in capsys.readouterr().err
    sent = {(each.history[0].text, each.body["top_p"], each.body["top_k"]) for each in server.requests}
    assert sent == {("Be terse.", 0.5, 2), ("Check twice.", 0.5, 1)}
    assert {(each.headers["x-team"], each.headers["x-tier"]) for each in server.requests} == {("a", "high")}
    assert {json.loads(line)["player"] for line in text_of("export", out).splitlines()} == set(labels)
    assert {each["player"] for each in json_of("compare", out)["players"]} == set(labels)
    text_of(*command)
    assert len(server.requests) == 4


def test_a_label_stays_with_its_player_but_the_cap_may_change(server, tmp_path):
    text_of(*model(server, tmp_path, "--label", "ours", "--system", "One."))
    assert "differ in system" in refusal(*model(server, tmp_path, "--label", "ours", "--system", "Two."))
    raised = json_of(*model(server, tmp_path, "--label", "ours", "--system", "One.", "--max-tokens", 99))
    assert raised["rows"][1]["label"] == "ours [max-tokens=99]"


def test_a_public_card_shows_no_prompt_and_keeps_rows_apart(server, tmp_path):
    for number in (1, 2):
        flags = ("--system", f"xyzzy {number}", "--template", "xyzzy {prompt}")
        text_of(*model(server, tmp_path, *flags, "--extra-body", '{"xyzzy": 1}'))
    assert "xyzzy 2" in (tmp_path / "card.html").read_text()
    shown = [text_of("report", tmp_path, "--public", *form) for form in ([], ["--json"], ["--markdown"])]
    assert "xyzzy" not in "".join([*shown, (tmp_path / "card-public.html").read_text()])
    assert len({row["label"] for row in json.loads(shown[1])["rows"]}) == 2


def test_a_shared_setting_is_recorded_only_where_it_is_sent(server, tmp_path):
    flags = ("--temperature", 0.5, "--system", "Be terse.", "--header", "X-A:b")
    rows = json_of(*model(server, tmp_path, *flags), "baseline/weak")["rows"]
    assert [row["settings"].get("temperature") for row in rows] == [0.5, None]
    of_model, of_baseline = card_of(tmp_path).repeat_commands[tmp_path]
    assert all(flag in of_model and flag not in of_baseline for flag in flags[::2])


def test_a_first_release_flag_that_nobody_sends_only_warns(tmp_path, caplog):
    ogive.run("baseline/weak", "digits", trials=1, out=tmp_path, temperature=0.5)
    assert "--temperature has no effect on baseline/weak" in caplog.text
    assert "--temperature" not in repeat_command(tmp_path)


def test_the_worst_case_counts_the_system_prompt_and_the_template(server, tmp_path):
    def worst(*flags):
        return json_of(*model(server, tmp_path, "--price", "1,0", "--dry-run", *flags))["worst_case_usd"]

    assert worst("--system", "x" * 10**5) > worst() + 0.2
    assert worst("--template", "x" * 10**5 + "{prompt}") > worst() + 0.2


def test_doctor_sends_the_settings(server):
    flags = ("--base-url", server.url, "--header", "X-A:b", "--extra-body", '{"top_p": 0.5}')
    text_of("doctor", "compatible/m", *flags)
    assert (server.probes[0].headers["x-a"], server.probes[0].body["top_p"]) == ("b", 0.5)


@pytest.mark.parametrize(("stored_flags", "rows"), [({}, 1), ({"max_tokens": 777}, 2)])
def test_a_rerun_keeps_a_default_cap_and_not_a_chosen_one(server, tmp_path, stored_flags, rows):
    """The stored study is one from a release whose default cap was 777."""

    text_of(*model(server, tmp_path / "donor", "--max-tokens", 777, "--seed", 1))
    with reading(tmp_path / "donor") as donor, running(tmp_path / "old", "1") as store:
        (condition,) = donor.conditions().values()
        store.begin_run(None, [(condition, replace(donor.plan(condition.id), settings=stored_flags))])
        entry = next(iter(donor.entries(condition.id)))
        store.add_case(entry.draw, "case", donor.case(entry.draw))
        store.open_trial(condition.id, entry.draw, entry.slot, None)
    assert len(json_of(*model(server, tmp_path / "old"))["rows"]) == rows
    assert (server.requests[-1].cap == 777) == (rows == 1)
    assert "--max-tokens 777" in card_of(tmp_path / "old").repeat_commands[tmp_path / "old"][0]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--template Solve", "has no {prompt}"),
        ("--system ' '", "system is empty"),
        ("--system @absent.txt", "no file 'absent.txt'"),
        ("--extra-body [1]", "not an object"),
        ("--extra-body {top_p:1}", "not valid JSON"),
        ("""--extra-body '{"a": NaN}'""", "not valid JSON"),
        ("""--extra-body '{"a": 1, "a": 2}'""", "'a' twice"),
        (f"--header {SECRET}", "NAME:VALUE"),
        (f"--header 'Bearer {SECRET}:x'", "NAME:VALUE"),
        (f"--header X-A: {SECRET}", "X-A is empty"),
        (f"--header 'X-A:{SECRET}\nX-B:c'", "line break"),
        (f"--header X-A:{SECRET} --header x-a:other", "given twice"),
        (f"--header X-A:{SECRET} --trials 0", "trials=0"),
        (f"--api-key-env {SECRET}", "not the name of a variable"),
        ("--label 'a\nb'", "one line"),
        ("compatible/other --label ours", "Two different players have the label"),
        ("--seed 1 --seed=2", "--seed is given twice"),
    ],
)
def test_a_bad_setting_is_refused_without_its_secret(server, tmp_path, flags, words):
    command = ("run", "compatible/m", "--base-url", server.url, "--out", tmp_path / "out")
    message = refusal(*command, *shlex.split(flags))
    assert words in message
    assert SECRET not in message
    assert not (tmp_path / "out").exists()


def of_text(prompt):
    return prompt


@pytest.mark.parametrize(
    ("players", "settings", "words"),
    [
        ("baseline/weak", {"system": "Hi."}, "cannot send --system to baseline/weak"),
        ("outside/me", {"extra_body": {"a": 1}}, "cannot send --extra-body"),
        (of_text, {"headers": {"X-A": "b"}}, "cannot send --header"),
        (of_text, {"system": "Hi."}, "Name its argument `messages`"),
        ([of_text, {"name": "baseline/weak", "template": "{prompt}"}], {}, "cannot send --template"),
        ([{"name": "baseline/weak", "label": "baseline/strong"}, "baseline/strong"], {}, "have the label"),
        (
            [{"name": "compatible/m", "headers": {"X-A": each}} for each in "ab"],
            {},
            "only in a header's value",
        ),
        ({"headers": {"X-A": SECRET}}, {}, "with the settings headers."),
        ({"name": "compatible/m", "max-tokens": 1, "max_tokens": 2}, {}, "given twice"),
    ],
)
def test_what_a_player_cannot_take_is_refused(server, tmp_path, players, settings, words):
    with pytest.raises(ogive.UsageError, match=words):
        ogive.run(players, "digits", out=tmp_path, base_url=server.url, minutes=0.001, trials=1, **settings)


@pytest.mark.parametrize("flag", [("--api-key-env", "PATH"), ("--header", "Authorization:Bearer abcd")])
def test_one_key_is_not_sent_to_two_servers(tmp_path, flag):
    tables = [f'[[players]]\nname = "compatible/{n}"\nbase_url = "http://127.0.0.1:{n}/v1"' for n in (1, 2)]
    study = saved(tmp_path / "s.toml", "\n".join(tables))
    assert "One key would go to" in refusal("run", study, *SMALL, *flag, "--dry-run")


def test_a_judges_extra_body_starts_a_new_row(server, tmp_path):
    for own in ("", "extra-body = {top_p = 0.5}"):
        study = saved(tmp_path / "s.toml", f'players = ["baseline/weak"]\n[judges."compatible/j"]\n{own}')
        card = ogive.run(
            study, "inventory:judge=compatible/j", base_url=server.url, trials=1, out=tmp_path / "o"
        )
    assert len(card.rows) == 2


@pytest.mark.parametrize("setting", ["sampling = {}", 'system = "Be kind."'])
def test_a_judge_refuses_what_it_would_not_use(server, tmp_path, setting):
    study = saved(tmp_path / "s.toml", f'players = ["baseline/weak"]\n[judges."compatible/j"]\n{setting}')
    flags = ("-f", "inventory:judge=compatible/j", "--base-url", server.url, "--dry-run")
    assert setting.split()[0] in refusal("run", study, *flags)


@pytest.mark.parametrize(
    "hook", ["def __init__(self, *_)", "def catalogue(self)", "async def prepare(self, _)"]
)
def test_a_family_that_exits_while_it_is_planned_is_refused(tmp_path, hook):
    source = (ROOT / "examples" / "sorting.py").read_text()
    file = saved(tmp_path / "exits.py", f"{source}\n    {hook}:\n        raise SystemExit(0)\n")
    assert "sys.exit(0)" in refusal("run", "outside/me", "-f", file, "--dry-run", "--out", tmp_path / "out")


def test_no_command_keeps_the_last_of_two_values():
    checked = set()
    for name, top in get_command(build_app()).commands.items():
        for inner, command in getattr(top, "commands", {"": top}).items():
            options = [each for each in command.params if each.param_type_name == "option"]
            for option in (each for each in options if not (each.multiple or each.is_flag)):
                flag = option.opts[0]
                assert "given twice" in refusal(name, *inner.split(), flag, 1, flag, 2)
                checked.add(name)
    assert checked >= {"run", "compare", "inventory", "reply"}


def test_one_value_may_be_given_twice():
    assert json_of("power", "--items", 50, "--items", 50) == json_of("power", "--items", 50)


def test_each_anomaly_with_a_flag_is_flagged_with_its_cure(tmp_path):
    players = [
        Simulated(f"simulated/{number}", trials=2, move=lambda _, text=text: {"anomalies": (text,)})
        for number, text in enumerate(FLAG_OF)
    ]
    card = card_of(write_study(tmp_path, players))
    for row, (sentence, code) in zip(card.rows, FLAG_OF.items(), strict=True):
        assert code in row.flags
        assert "server-anomaly" not in row.flags
        assert sentence in row.notes
    steps = " ".join(card.summary["What to run next"])
    assert "tool parser" in steps
    assert "larger context" in steps
