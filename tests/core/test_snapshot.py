"""What sets two functions apart, and what must not."""

import sys
from functools import partial
from types import ModuleType

import pytest

from ogive.core.snapshot import take_snapshot

IMPORTS = """
import argparse, collections, dataclasses, datetime, decimal, functools, json, logging, operator, os, random
import string, threading, time, types, uuid
import numpy, pydantic
"""
BOT = """
class Bot:
    def __init__(self, model):
        self.model, self.started, self.lock = model, time.time(), threading.Lock()
"""
# In each, @ stands for what differs.
SETTINGS = {
    "an attribute copied to another object": BOT
    + """
    def __call__(self, prompt):
        request = types.SimpleNamespace()
        request.model = self.model
        return str(request)
solve = Bot("@")""",
    "a method that makes another of its class": BOT
    + """
    def ask(self, prompt):
        return self.model or Bot("spare").ask(prompt)
solve = Bot("@").ask""",
    "a property over slots": """
class Bot:
    __slots__ = ("_model",)
    model = property(lambda self: self._model)
bot = Bot()
bot._model = "@"
def solve(prompt): return bot.model""",
    "a class attribute": """
class Base:
    model = "@"
class Bot(Base):
    @classmethod
    def ask(cls, prompt): return cls.model
solve = Bot.ask""",
    "a base's method": """
class Base:
    def __call__(self, prompt): return "@"
class Bot(Base):
    def __call__(self, prompt): return super().__call__(prompt)
solve = Bot()""",
    "a decorated method": """
def logged(method):
    def wrapper(*args): return method(*args)
    return wrapper
class Bot:
    @logged
    def ask(self, prompt): return self.model
bot = Bot()
bot.model = "@"
solve = bot.ask""",
    "a class that decorates": """
class Suffixed:
    def __init__(self, function): functools.update_wrapper(self, function)
    def __call__(self, prompt): return self.__wrapped__(prompt) + "@"
@Suffixed
def solve(prompt): return prompt""",
    "an object given to a helper": """
def ask(config): return config.model
@dataclasses.dataclass
class Config:
    model: str
CONFIG = Config("@")
def solve(prompt): return ask(CONFIG)""",
    "a global whose name a helper's list has": """
MODEL = "@"
def helper():
    MODEL = []
    MODEL.append(1)
def solve(prompt): return helper() or MODEL""",
    "a value that is added to another": """
SUFFIX = "@"
def solve(prompt):
    prompt += SUFFIX
    return prompt""",
    "a value that is put in a dict": """
MODEL = "@"
def solve(prompt):
    request = {}
    request["model"] = MODEL
    return request""",
    "a default that is added to": """
def solve(prompt, text=str("@")):
    text += prompt
    return (lambda: text)()""",
    "a closure in a comprehension": """
def make(word): return lambda prompt: [word for _ in prompt]
solve = make("@")""",
    "a partial's extra keywords": """
def ask(prompt, **options): return options
solve = functools.partial(ask, **{"@": 1})""",
    "an attribute of the function": """
def solve(prompt): return solve.model
solve.model = "@" """,
    "the shape of a list": """
SHOTS = [["x"], "y"] if "@" == "a" else [["x", "y"]]
def solve(prompt): return SHOTS""",
    "a deep value": """
DEEP = [[[[[[[[[{"model": "@"}]]]]]]]]]
def solve(prompt): return DEEP""",
    "a decimal": """
HEAT = decimal.Decimal(ord("@"))
def solve(prompt): return HEAT""",
    "a string's bound method": """
render = "@ {}".format
def solve(prompt): return render(prompt)""",
    "two lambdas on a line": """solve = {"a": lambda p: p + p, "b": lambda p: p * p}[chr(ord("@"))]""",
    "a cached helper": """
@functools.cache
def helper(): return "@"
def solve(prompt): return helper()""",
}
STATE = {
    "an attribute's name": """
class Bot:
    def __call__(self, prompt): return json.dumps(vars(self))
solve = Bot()
solve.@ = 1""",
    "an attribute looked up by name": """
class Bot:
    def __call__(self, prompt): return getattr(self, "model")
solve = Bot()
solve.model = "@" """,
    "a payload that is filled in": """
PAYLOAD = {"model": "@"}
def solve(prompt):
    PAYLOAD["prompt"] = prompt
    return json.dumps(PAYLOAD)""",
    "a history": """
class Bot:
    def __call__(self, prompt):
        self.history.append(prompt)
        return str(self.history)
solve = Bot()
solve.history = ["@"]""",
    "a library's object": """
TEMPLATE = string.Template("@")
def solve(prompt): return TEMPLATE.substitute()""",
    "a library's decorator": """
import unittest.mock
MODEL = "@"
@unittest.mock.patch.dict(dict(), model=MODEL)
def solve(prompt): return prompt""",
    "an array": """
WEIGHTS = numpy.array([ord("@")])
def solve(prompt): return WEIGHTS.sum()""",
    "a compiled callable": """
pick = operator.itemgetter("@")
def solve(prompt): return pick(prompt)""",
    "a field's default": """
DEFAULT = "@"
class Request(pydantic.BaseModel):
    model: str = DEFAULT
def solve(prompt): return Request().model_dump_json()""",
    "a global looked up by name": """
MODEL = "@"
del argparse, collections, dataclasses, datetime, decimal, functools
def solve(prompt): return globals()["MODEL"]""",
}
NEITHER = {
    "a time that is never read": BOT
    + """
    def __call__(self, prompt):
        with self.lock:
            return self.model
solve = Bot("same")""",
    "another argument of the script": """
args = argparse.Namespace(model="same", trials="@")
def solve(prompt): return args.model""",
    "logs and counters": """
LOG, CALLS, TOTALS = ["@"], ord("@"), {"all": {"calls": ord("@")}}
bot = types.SimpleNamespace(count=ord("@"))
def solve(prompt):
    global CALLS
    CALLS += 1
    bot.count += len(prompt)
    TOTALS["all"]["calls"] += 1
    LOG.append(prompt)""",
    "a key": """
API_KEY, HEADERS = "@", {"Authorization": "@"}
def solve(prompt): return API_KEY, HEADERS""",
    "plumbing": """
log, dice = logging.getLogger("@"), random.Random()
def solve(prompt): return log.info(dice.random())""",
}


@pytest.fixture(params=["in a file", "typed"])
def snapshots(request, tmp_path, monkeypatch):
    def take(number, source):
        path, module = tmp_path / f"{number}.py", ModuleType("mine")
        if request.param == "in a file":
            path.write_text(source)
            module.__file__ = str(path)
        monkeypatch.setitem(sys.modules, "mine", module)
        exec(compile(source, str(path), "exec"), vars(module))
        snapshot = take_snapshot(module.solve)
        assert not snapshot.unreadable
        return snapshot.code, snapshot.state

    def of_a_a_and_b(source):
        marked = [source.replace('"@', f'"{mark}').replace(".@", f".{mark}") for mark in "aab"]
        return [take(number, IMPORTS + each) for number, each in enumerate(marked)]

    return of_a_a_and_b


@pytest.mark.parametrize("name", SETTINGS)
def test_a_setting_is_part_of_the_code(snapshots, name):
    (first, _), (same, _), (other, _) = snapshots(SETTINGS[name])
    assert first == same != other


@pytest.mark.parametrize("name", STATE)
def test_what_may_be_a_setting_is_seen(snapshots, name):
    first, same, other = snapshots(STATE[name])
    assert first == same != other


@pytest.mark.parametrize("name", NEITHER)
def test_what_cannot_set_a_player_is_left_out(snapshots, name):
    first, same, other = snapshots(NEITHER[name])
    assert first == same == other


def test_an_environment_variable_is_state_unless_it_is_a_key(monkeypatch):
    import os

    def solve(prompt):
        return os.environ["MY_MODEL"], os.getenv("MY_KEY")

    states = []
    for model, key in ("ak", "aq", "bq"):
        monkeypatch.setenv("MY_MODEL", model)
        monkeypatch.setenv("MY_KEY", key)
        states.append(take_snapshot(solve).state)
    assert states[0] == states[1] != states[2]


def test_a_module_that_the_body_imports_is_read_and_not_run(tmp_path, monkeypatch):
    def solve(prompt):
        from my_helpers import ask

        return ask(prompt)

    monkeypatch.syspath_prepend(tmp_path)
    codes = set()
    for model in "aab":
        (tmp_path / "my_helpers.py").write_text(f"MODEL = {model!r}\nraise SystemExit")
        codes.add(take_snapshot(solve).code)
    assert len(codes) == 2


def test_cycles_long_chains_and_large_tables_are_read_to_their_ends():
    def shapes(end):
        ring, chain = [end], [end]
        ring.append(ring)
        for _ in range(1000):
            chain = [chain]
        return ring, chain, [*range(2000), end]

    for three in zip(*map(shapes, "aab"), strict=True):
        first, same, other = (take_snapshot(partial(max, each)) for each in three)
        assert first.code == same.code != other.code and not first.state


def test_an_object_that_raises_when_it_is_read_is_unreadable():
    class Sealed(dict):
        def items(self):
            raise PermissionError

    table = Sealed()
    assert take_snapshot(lambda prompt: table).unreadable == {"table"}
