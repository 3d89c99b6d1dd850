"""Release 0.1.0, taken from git: its manual's examples, its JSON and its studies all work with this code."""

import json
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from ogive import reward
from ogive.core.moves import ToolCall
from testkit import ROOT
from testkit.cli import exported, ogive, ogive_json, shell_environment
from testkit.server import FAILURES, KEYS, Answer, Server
from testkit.simulated import answer
from tests.real.test_packaging import UV, call
from tests.test_docs import RUNNERS, blocks

pytestmark = [pytest.mark.real, pytest.mark.timeout(900)]

COMMIT = "a426d6b"
PAGES = [
    *("agents", "answers", "card", "comparing", "extending", "first", "inspect", "methods", "python"),
    *("running", "families/arithmetic", "families/clone", "families/codebase", "families/constraints-shell"),
    *("families/constraints", "families/inventory", "families/oracle", "families/sat"),
]
# What the scripted server cannot stand in for. Other tests here run each with today's commands.
NEEDS_MORE = re.compile(r"agent|codebase|--scheduler|netbox|inspect/(mistral|bedrock)")
MODELS = "anthropic/claude-sonnet-4-5 openai/gpt-5 compatible/m --base-url {url} --price 1,2 --budget 50"
CHAT = "compatible/m --base-url {url}"
STUDIES = {
    "models": f"{MODELS} -f sat -f constraints -f oracle --reasoning-effort low",
    "mixed": f"{CHAT} baseline/weak -f arithmetic --max-tokens 500 --temperature 0 --schedule staircase",
    "no-family": CHAT,
    "study-file": "study.toml",
    "plugin": "baseline/medium -f examples/sorting.py:largest=999",
    "function": "python/mine.py:answer -f sat-size",
    "reasoning-gym": f"{CHAT} -f reasoning-gym:task=chain_sum,dial=terms,low=2,high=20",
    "inventory": f"{CHAT} -f inventory:judge=compatible/judge -f inventory:questions=questions.toml",
    "terminal": f"{CHAT} -f constraints-shell -f clone -f clone-gitignore --levels 1",
    "pack": "baseline/medium -f codebase:pack=tests/codebase/tiny",
    "agent": "agent.toml",
}
FILES = {
    "mine.py": "REPLY = 'ANSWER: 7'\n\ndef answer(prompt):\n    return REPLY\n",
    "study.toml": """
        families = ["sat", {{ name = "arithmetic", levels = [10, 100] }}]
        [[players]]
        name = "openai/gpt-5"
        base-url = "{url}"
        max-tokens = 64000
        price = [0, 0]""",
    "agent.toml": """
        players = [{{ name = "agent/tiny", model = "compatible/m", base-url = "{url}" }}]
        families = [{{ name = "constraints-shell", levels = [1] }}]
        [agents.tiny]
        folder = "tests/agents/tiny"
        command = ["{{python}}", "-S", "{{folder}}/agent.py", "plain"]
        protocols = ["chat"]""",
    "questions.toml": """question = [
        {{ id = "sites", tier = "simple", type = "absence", question = "Which sites are retired?" }},
        {{ id = "racks", tier = "simple", type = "absence", question = "Which racks are retired?" }},
        {{ id = "vlans", tier = "simple", type = "absence", question = "Which VLANs are retired?" }},
    ]""",
}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    archive = subprocess.run(["git", "archive", COMMIT], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"This needs a clone whose history holds the commit {COMMIT}.")
    folder = tmp_path_factory.mktemp("source")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return folder


@pytest.fixture(scope="module")
def released(source, tmp_path_factory):
    """The environment in which `ogive` is the release."""
    site = tmp_path_factory.mktemp("site")
    options = ["--python", sys.executable, "--constraint", source / "constraints.txt", "--target", site]
    call(UV, "pip", "install", *options, source, cwd=site)
    env = {**KEYS, "PYTHONPATH": str(site)}
    assert ogive("run", "--help", env=env).stdout != ogive("run", "--help").stdout
    assert "0.1.0" in ogive("--version", env=env).stdout
    return env


@pytest.fixture
def folder(source, tmp_path):
    for name in ("examples", "tests/codebase/tiny", "tests/agents/tiny"):
        shutil.copytree(source / name, tmp_path / name)
    return tmp_path


def scripted(asked):
    """With tools, it takes two turns and a last reply."""
    if "bash" in asked.tools and asked.turn < 2:
        return Answer(calls=(ToolCall.of("bash", command=f"ls; touch {asked.turn}"),), reasoning="Hmm.")
    if "GiveUp" in asked.tools:
        return Answer(calls=(ToolCall.of("GiveUp" if asked.turn else "Check"),), reasoning="Hmm.")
    return "ANSWER: 1"


@pytest.fixture
def server():
    with Server(scripted) as started:
        yield started


def fields(value, path=""):
    """The path of every field in JSON, with its type unless it is null."""
    if isinstance(value, dict):
        return {path}.union(*(fields(inner, f"{path}.{name}") for name, inner in value.items()))
    if isinstance(value, list):
        return {path}.union(*(fields(inner, f"{path}[]") for inner in value))
    kind = "number" if type(value) in (int, float) else type(value).__name__
    return {path} if value is None else {path, f"{path}: {kind}"}


def test_every_page_with_examples_is_listed(source):
    pages = (source / "docs").rglob("*.md")
    with_examples = {page for page in pages if RUNNERS.keys() & dict(blocks(page))}
    assert with_examples == {source / "docs" / f"{page}.md" for page in PAGES}


@pytest.mark.parametrize("page", PAGES)
def test_its_examples_run(source, folder, page):
    env = shell_environment()
    for language, code in blocks(source / "docs" / f"{page}.md"):
        if language in RUNNERS:
            command = [*RUNNERS[language], code]
            subprocess.run(command, cwd=folder, env=env, stdin=subprocess.DEVNULL, check=True)


def test_its_commands_for_hosted_models_run_on_a_scripted_server(source, folder, server):
    pages = [source / "README.md", *sorted((source / "docs").rglob("*.md"))]
    shown = "".join(code for page in pages for kind, code in blocks(page) if kind in ("text", "console"))
    commands = re.findall(r"^(?:\$ )?(?:\.venv/bin/)?ogive ((?:run|doctor) \w+/.*)", shown, re.MULTILINE)
    commands = [command for command in commands if not NEEDS_MORE.search(command)]
    assert len(commands) == 9
    env = {**KEYS, "ANTHROPIC_BASE_URL": server.root, "LOCAL_API_KEY": "none"}
    for number, command in enumerate(commands):
        command = command.replace("MODEL", "claude-sonnet-4-5").replace(
            "http://localhost:8000/v1", server.url
        )
        few = ["--trials", 2, "--out", number] if command.startswith("run") else []
        ogive(*shlex.split(command, comments=True), *few, env=env, cwd=folder)


def test_every_json_field_remains(released, folder, server):
    study = [
        "baseline/weak",
        "baseline/strong",
        "-f",
        "sat",
        "-f",
        "constraints",
        "--seed",
        1,
        "--trials",
        20,
    ]
    ogive("run", *study, "--schedule", "sweep", "--out", "study", env=released, cwd=folder)
    (folder / "old.jsonl").write_text(ogive("export", "study", env=released, cwd=folder).stdout)
    (folder / "questions.toml").write_text(FILES["questions.toml"].format())
    lost = {}
    for command in [
        "families",
        "agents list",
        f"doctor compatible/m --base-url {server.url}",
        f"run compatible/m --base-url {server.url} -f sat --price 1,2 --dry-run",
        "sample sat --level 3 --seed 1 --key",
        "audit examples/sorting.py -n 1",
        "report study",
        "report study --public",
        "show study 1 --key",
        "compare study",
        "compare old.jsonl --by level --cheap baseline/weak --strong baseline/strong",
        "check old.jsonl study --margin 20%",
        "power",
        "power study --effect 10% --where family=sat",
        "fit old.jsonl",
        "sdt --hits 21 --misses 9 --false-alarms 6 --correct-rejections 14",
        "inventory lint questions.toml",
        "export study --format eval",
        "regrade study",
    ]:
        then = ogive_json(*command.split(), env=released, cwd=folder)
        lost[command] = sorted(fields(then) - fields(ogive_json(*command.split(), cwd=folder)))
    assert {command: names for command, names in lost.items() if names} == {}


@pytest.mark.parametrize("family", ["sat", "sat-size", "arithmetic"])
def test_its_cases_are_those_of_version_1_and_still_earn_rewards(released, family):
    draw = ["--level", 5, "--seed", 1, "--key"]
    then = json.loads(ogive("sample", family, *draw, env=released).stdout)
    now = json.loads(ogive("sample", f"{family}@1", *draw).stdout)
    assert (now["id"], now["prompt"], now["key"]) == (then["id"], then["prompt"], then["key"])
    right = f"ANSWER: {then['key']['answer']}" if family == "arithmetic" else answer(then["prompt"])
    assert (reward(family, then, right), reward(family, then, "ANSWER: -1")) == (1, 0)


def trials_by_condition(report):
    return {row["condition"]: row["trials"] for row in report["rows"]}


@pytest.mark.parametrize("name", STUDIES)
def test_its_study_opens_regrades_and_resumes(released, folder, server, name):
    for file, text in FILES.items():
        (folder / file).write_text(text.format(url=server.url))
    command = ["run", *STUDIES[name].format(url=server.url).split(), "--out", "study", "--trials"]
    old, new = {"env": released, "cwd": folder}, {"env": KEYS, "cwd": folder}
    if name == "pack":
        ogive("audit", "codebase:pack=tests/codebase/tiny", **old)
    then = trials_by_condition(ogive_json(*command, 2, **old))
    stored = list(map(json.loads, ogive("export", "study", **old).stdout.splitlines()))
    bought = len(server.requests)

    assert trials_by_condition(ogive_json("report", "study", cwd=folder)) == then
    ogive("report", "study", "--public", cwd=folder)
    ogive("show", "study", 1, "--key", cwd=folder)
    ogive("export", "study", "--transcripts", cwd=folder)
    for trial, before in zip(exported(folder / "study"), stored, strict=True):
        assert trial | before == trial
    ogive("regrade", "study", cwd=folder)
    assert [trial["score"] for trial in exported(folder / "study")] == [trial["score"] for trial in stored]

    assert trials_by_condition(ogive_json(*command, 2, **new)) == then
    assert len(server.requests) == bought
    assert trials_by_condition(ogive_json(*command, 3, **new)) == dict.fromkeys(then, 3)


@pytest.mark.parametrize("family", ["constraints", "constraints-shell"])
@pytest.mark.parametrize("player", MODELS.split()[:3])
def test_an_episode_that_it_left_open_goes_on_from_its_stored_turn(released, folder, player, family):
    with Server(lambda asked: FAILURES["bad-key"] if asked.number == 1 else scripted(asked)) as server:
        command = ["run", player, "--base-url", server.url, "-f", family, "--levels", 1, "--trials", 1]
        ogive(*command, "--out", "study", status=3, env=released, cwd=folder)
        ogive(*command, "--out", "study", env=KEYS, cwd=folder)
    refused, resumed = server.requests[1:3]
    assert (resumed.turn, resumed.history, resumed.cap) == (1, refused.history, refused.cap)
    (trial,) = exported(folder / "study")
    assert trial["score"] is not None
