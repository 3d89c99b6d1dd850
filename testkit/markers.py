"""Studies with a marker in every string that a user can give, and a search for those markers."""

import base64
import html
import json
import re
import zlib
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import Any, Literal, get_args, get_origin
from urllib.parse import unquote

from pydantic import BaseModel

import ogive
from ogive.core.cases import Brief, Case
from ogive.core.caveats import Caveat
from ogive.core.moves import Move
from ogive.core.settings import Settings
from ogive.core.study_records import Condition, Notice, Slot
from ogive.core.transcripts import Ending, Outcome, Transcript, Turn, Verdict
from ogive.engine.study_spec import StudySettings
from ogive.families.questions.options import QuestionOptions
from ogive.families.registry import BUILT_IN, family_class, with_options
from ogive.players.agent.definition import Definition
from ogive.store.folder import amending, running
from ogive.store.records import StoredPlan
from testkit.server import Answer, Failure, Server, pass_probe
from testkit.strict import Lenient

# Private text begins with one of these, and what is meant to be shown with the other.
MARKER, SHOWN = "zq7", "shown"
_FAMILIES = (*BUILT_IN, "reasoning-gym")
_ENCODED = re.compile(r"[A-Za-z0-9+/_-]{24,}={0,2}")

_TOOL_FAMILY = '''
import ogive

class Mine(ogive.ToolFamily):
    """zq7docstring"""
    name = "shown-family"
    summary = "zq7summary"
    dial = ogive.Dial("showndial", 1, 4)

    class Options(ogive.Options):
        zq7option: str = "plain"
        seed: int = 0

    def pose(self, level, random):
        return f"zq7task {random.random()}", {"zq7state": 1}, "zq7key"

    @ogive.tool
    def zq7tool(self, state) -> str:
        """zq7toolhelp"""
        return "zq7toolresult"

    def max_calls(self, level):
        return 3

    def check(self, reply, key, state):
        return False

    def solution(self, key):
        return key
'''
_FUNCTIONS = """
def shown_right(prompt):
    return "zq7reply ANSWER: zq7answer"

def shown_wrong(prompt):
    return "zq7reply ANSWER: no"

def grade(reply, key):
    return key in reply

zq7grade = grade
"""
_STUDY = """
seed = "zq7seed"
out = "zq7out/models"
trials = 2
retries = 0
families = ["digits"]

[[players]]
name = "compatible/shown-model"
label = "shown-label"
base-url = "{root}/zq7address/v1?zq7query=1"
api-key-env = "ZQ7VARIABLE"
headers = {{ X-Zq7header = "zq7headervalue" }}
extra-body = {{ zq7field = "zq7fieldvalue" }}
reasoning-effort = "shown-effort"
meta = {{ shown-step = 3000, shown-date = "2025-03-01" }}
grid.system = {{ shown-terse = "zq7system one", shown-long = "zq7system two" }}
grid.template = ["zq7template one {{prompt}}", "zq7template two {{prompt}}"]

[[players]]
name = "compatible//zq7home/zq7weights.gguf"
grid.base-url = ["{root}/zq7first/v1", "{root}/zq7second/v1"]
"""


def text_fields():
    """Every setting and option that can hold text, as in "Settings.system" or "inventory.estate"."""
    models = [(model.__name__, model) for model in (Settings, StudySettings, Definition, QuestionOptions)]
    for name in _FAMILIES:
        latest = family_class(name)
        models += [(name, version.Options) for version in (latest, *latest.earlier_versions)]
    return {f"{owner}.{name}" for owner, model in models for name in _text_fields(model)}


def _text_fields(model):
    if model.model_config.get("extra") == "allow":
        yield "*"
    for name, field in model.model_fields.items():
        if is_dataclass(field.annotation):
            yield from (each.name for each in fields(field.annotation) if _holds_text(each.type))
        elif _holds_text(field.annotation):
            yield name


def _holds_text(annotation):
    if get_origin(annotation) is Literal:
        return False
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return any(_text_fields(annotation))
    return annotation in (str, Path, Any, dict, list) or any(map(_holds_text, get_args(annotation)))


def played_studies():
    """Real runs, in the working directory, which must have ZQ7VARIABLE in its environment."""
    Path("zq7code.py").write_text(_FUNCTIONS)
    Path("zq7family.py").write_text(_TOOL_FAMILY)
    return [*_model_studies(), *_question_studies()]


class _AnyPath(Lenient):
    def serves(self, path):
        return path.endswith("/chat/completions")


def _model_studies():
    def script(asked):
        if "zq7second" in asked.path:
            return Failure(401, "zq7fault")
        return Answer("zq7reply ANSWER: 1", reasoning="zq7reasoning", model="/zq7served/model.gguf")

    def probe(asked):
        return Failure(400, "zq7warning") if "Count" in asked.prompt else pass_probe(asked)

    with Server(script, probe, _AnyPath()) as server:
        Path("zq7study.toml").write_text(_STUDY.format(root=server.root))
        ogive.run("zq7study.toml")
        family = "zq7family.py:zq7option=zq7optionvalue,seed=777123"
        ogive.run("compatible/shown-model", family, base_url=server.url, trials=2, out="zq7out/tools")
    with amending(Path("zq7out/models")) as store:
        store.add_label(1, "zq7why")
    return [Path("zq7out/models"), Path("zq7out/tools")]


def _question_studies():
    questions = [
        {
            "zq7idcolumn": f"zq7id{n}",
            "zq7promptcolumn": f"zq7question {n}",
            "zq7answercolumn": "zq7answer" if n % 4 else "zq7other",
            "zq7clustercolumn": f"zq7cluster{n % 6}",
            "zq7stratum": f"zq7group{n % 2}",
        }
        for n in range(12)
    ]
    Path("zq7file.jsonl").write_text("\n".join(map(json.dumps, questions)))
    columns = ",".join(f"{name}=zq7{name}column" for name in ("id", "prompt", "answer", "cluster"))
    family = f"zq7file.jsonl:{columns},grader=zq7code.py:zq7grade"
    right, wrong = (f"python/zq7code.py:shown_{name}" for name in ("right", "wrong"))
    results = [
        {"player": f"zq7bankplayer{player}", "item": f"zq7id{item}", "score": float(item <= player)}
        for player in range(10)
        for item in range(12)
    ]
    ogive.Bank.fit(results).save("zq7bank.json")
    ogive.run([right, wrong], family, out="zq7out/old", seed="zq7seed")
    ogive.run(right, family, out="zq7out/duel", against="zq7out/old:python/shown_wrong", until_decided=True)
    ogive.run(right, family, out="zq7out/bank", bank="zq7bank.json", trials=6)
    ogive.run("baseline/strong", "inventory:estate=777123", trials=1, out="zq7out/estate")
    return [Path("zq7out", name) for name in ("old", "duel", "bank", "estate")]


def stored_study(folder, private):
    """The `private` text fields written straight into a store, since some would need a service to run.

    It has each family option in a row of its own, and every other field wherever a row keeps settings.
    """
    settings = {"a_later_setting": "zq7later"}
    options = [("sat", {})]
    for owner, name in (field.split(".") for field in sorted(private)):
        if owner in _FAMILIES:
            options.append((owner, {name.replace("*", "zq7extra"): _option_value(name)}))
        elif owner == "QuestionOptions":
            options.append(("zq7stored.csv", {name: _option_value(name)}))
        else:
            settings[name] = ["zq7header"] if name == "headers" else f"zq7{name}"
    plan = StoredPlan(settings, {"input": 1, "output": 2, "source": "genai-prices 1.0, at zq7host"}, "0.1.0")
    rows = [_condition(player, *each, settings) for each in options for player in ("shown/a", "shown/b")]
    with running(folder, "zq7seed") as store:
        store.begin_run(None, [(condition, plan) for condition in rows])
        store.add_notice(Notice("shown/a [system=zq7name]", Caveat("warning", "zq7notice")))
        for condition in rows:
            _write_trial(store, condition)
    return folder


def _option_value(name):
    special = {"url": "https://zq7url.example", "grader": "/zq7grader.py:grade", "tolerance": "777123"}
    return special.get(name, f"zq7{name.strip('*')}")


def _condition(player, name, options, settings):
    version = 1 if name.endswith(".csv") else family_class(name).version
    sat = family_class("sat")
    model = sat(sat.Options())
    design = replace(model.design, curve=False)
    described = (with_options(name, options), name, version, options, {"a_later_fact": "zq7fact"})
    return Condition(
        player, "model", settings, 100, *described, "sweep", None, None, None, model.dial, design
    )


def _write_trial(store, condition):
    tags = {name: f"zq7tag{name}" for name in ("pack", "edition", "domain", "question", "template", "item")}
    if condition.options.keys() == {"estate"}:  # Those cases are ogive's own.
        tags = {"template": "count"}
    draw = condition.family
    if store.case(draw) is None:
        store.add_case(draw, draw, Case(Brief("zq7prompt"), tags={**tags, "tier": "simple", "bugs": 1}))
    trial = store.open_trial(condition.id, draw, Slot(2, 0), None)
    turns = (Turn(Move("zq7reply", anomalies=("zq7anomaly",))),)
    verdict = Verdict(Outcome.WRONG, 0.0, "zq7reason", {"failed_checks": ["zq7check"]})
    store.close_trial(trial, Transcript(turns, Ending.FINISHED), verdict, 1)


def markers_in(output):
    """The markers in some text or bytes, whether escaped, encoded or compressed."""
    return set(re.findall(rf"{MARKER}\w*|\b777123\b", " ".join(_decodings(output)).lower()))


def _decodings(output):
    data = output if isinstance(output, bytes) else output.encode()
    text = unquote(html.unescape(data.decode(errors="replace")))
    yield re.sub(r"\\u([0-9a-f]{4})", lambda found: chr(int(found[1], 16)), text)
    with suppress(zlib.error):
        yield from _decodings(zlib.decompress(data, wbits=47))  # Either zlib or gzip.
    for run in _ENCODED.findall(text):
        with suppress(ValueError):
            yield from _decodings(base64.b64decode(run + "==", altchars=b"-_"))
