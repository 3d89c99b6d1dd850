"""Mistakes about an agent are named before anything is spent, and its packages install."""

import asyncio
import re
import shutil
import zipfile

import pytest

import ogive
from ogive.core.errors import UsageError
from ogive.core.settings import Settings
from ogive.players.agent.definition import load_definition
from ogive.players.agent.installation import install
from ogive.players.registry import build_player
from testkit.server import KEYS, Server
from tests.players.agent.support import record_of

PLAIN = {"command": ["true"], "protocols": ["chat"]}
LOCAL = Settings(model="ollama/m")


@pytest.mark.parametrize(
    ("player", "family", "model", "message"),
    [
        ("agent/mine", "constraints-shell", None, "needs a model to call. Give --model"),
        ("agent/mine", "constraints-shell", "gpt", "names no provider"),
        ("agent/codex", "constraints-shell", "anthropic/m", "cannot speak the messages protocol"),
        ("agent/mine", "sat", "ollama/m", "needs a terminal, and the family sat has none"),
        ("agent/codexx", "constraints-shell", "openai/m", "Did you mean 'codex'"),
        ("agent/absent", "constraints-shell", "openai/m", "not installed. Run: ogive agents install"),
        ("baseline/weak", "sat", "ollama/m", "Only an agent takes a model"),
    ],
)
def test_a_run_is_refused_up_front(tmp_path, monkeypatch, player, family, model, message):
    monkeypatch.setenv("OPENAI_API_KEY", KEYS["OPENAI_API_KEY"])
    agents = {"mine": PLAIN, "absent": {"preset": "codex", "version": "0.0.0"}}
    with pytest.raises(UsageError, match=re.escape(message)):
        ogive.run(player, family, model=model, agents=agents, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"protocols": ["chat"]}, "'command' is missing"),
        (PLAIN | {"comand": []}, "Did you mean 'command'"),
        (PLAIN | {"command": "agent --go"}, "command="),
        (PLAIN | {"protocols": ["gemini"]}, "protocols="),
        (PLAIN | {"status_pattern": "("}, "not a regular expression"),
        (PLAIN | {"status_pattern": "a"}, "one group"),
        (PLAIN | {"home": {"../a": ""}}, "within the home folder"),
        (PLAIN | {"pip": ["--pre"]}, "pip="),
        (PLAIN | {"folder": "no/such/folder"}, "does not exist"),
        ({"preset": ["codex"]}, "Unknown agent preset"),
    ],
)
def test_a_bad_definition_is_named(table, message):
    with pytest.raises(UsageError, match=re.escape(message)):
        build_player("agent/mine", LOCAL, {"mine": table})


def test_a_table_changes_only_what_it_names_of_a_preset():
    changed = load_definition("codex", {"codex": {"version": "1.2.3", "environment": {"A": "b"}}})
    assert changed.packages == {"npm": ["@openai/codex@1.2.3"]}
    assert changed.environment == load_definition("codex", {}).environment | {"A": "b"}


def test_a_change_to_the_agent_is_another_condition(tmp_path):
    def condition(text, **table):
        (tmp_path / "agent.py").write_text(text)
        return build_player("agent/mine", LOCAL, {"mine": PLAIN | {"folder": tmp_path} | table}).condition()

    assert condition("1") == condition("1") != condition("2")
    assert condition("1") != condition("1", environment={"A": "b"})


@pytest.mark.parametrize(("name", "held"), [(".env", "your key"), ("study.sqlite", "a study's answers")])
def test_a_folder_with_a_secret_is_refused(tmp_path, monkeypatch, name, held):
    monkeypatch.setenv("OLLAMA_API_KEY", "sk-secret-0123456789")
    (tmp_path / name).write_text("KEY=sk-secret-0123456789")
    with pytest.raises(UsageError, match=held):
        build_player("agent/mine", LOCAL, {"mine": PLAIN | {"folder": tmp_path}})


def test_installed_packages_are_the_agents_alone_and_join_the_condition(tmp_path, monkeypatch):
    wheel = tmp_path / "wee-1.5-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("wee.py", "import os\nos.system('python3 -c \"import wee\"')\nexit('It ran.')")
        archive.writestr("wee-1.5.dist-info/METADATA", "Metadata-Version: 2.1\nName: wee\nVersion: 1.5\n")
        archive.writestr("wee-1.5.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        archive.writestr("wee-1.5.dist-info/RECORD", "")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    agents = {"wee": PLAIN | {"pip": [str(wheel)], "command": ["{python}", "-I", "-m", "wee"]}}
    told = []
    for _ in range(2):
        installed = asyncio.run(install(load_definition("wee", agents), None, told.append))
    assert len(told) == 1
    try:
        with Server(lambda asked: "") as server, pytest.warns(RuntimeWarning, match="It ran"):
            settings = {"model": "compatible/m", "base_url": server.url, "levels": [1], "trials": 1}
            ogive.run("agent/wee", "constraints-shell", agents=agents, out=tmp_path / "out", **settings)
    finally:
        shutil.rmtree(installed.folder)
        installed.folder.with_suffix(".lock").unlink(missing_ok=True)
    record = record_of(tmp_path / "out")
    assert "No module named 'wee'" in record.trial.reason
    assert record.condition.player_settings["agent_packages"] == ["wee 1.5"]
