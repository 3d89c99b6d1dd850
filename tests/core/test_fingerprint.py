from functools import partial

import pytest

from ogive.core.fingerprint import code_fingerprint

PIPELINE = """
import functools, json, re
MODEL = "small"
CONFIG = {"temperature": 0.5}
PATTERN = re.compile("a+")
LOG, CALLS = [], 0

class Client:
    def __init__(self, model):
        self.model, self.count = model, 0

    @functools.cached_property
    def encoder(self):
        return json.JSONEncoder()

    def __call__(self, prompt):
        self.count += 1
        return self.encoder.encode(self.model)

@functools.cache
def helper(prompt, suffix="!"):
    return PATTERN.sub("b", prompt) + MODEL + suffix

def make(model):
    def solve(prompt):
        global CALLS
        CALLS += 1
        LOG.append(prompt)
        return helper(prompt) + client(prompt) + Client(model)(prompt) + str(CONFIG["temperature"])
    return solve

client = Client("first")
solve = make("inner")
"""


def loaded(path, source):
    """With no `path`, as if typed at a prompt."""
    if path:
        path.write_text(source)
    names = {"__name__": "mine"}
    exec(compile(source, str(path or "<stdin>"), "exec"), names)
    return names["solve"]


@pytest.mark.parametrize("on_disk", [True, False])
@pytest.mark.parametrize(
    ("old", "new"),
    [("small", "large"), ("0.5", "0.7"), ("a+", "a*"), ('"b"', '"c"'), ("!", "?"), ("inner", "other")],
)
def test_an_edit_anywhere_within_reach_is_seen(tmp_path, on_disk, old, new):
    sources = PIPELINE, PIPELINE, PIPELINE.replace(old, new)
    first, same, edited = (
        code_fingerprint(loaded(on_disk and tmp_path / f"{i}.py", source)) for i, source in enumerate(sources)
    )
    assert first == same != edited


def test_counters_logs_and_caches_are_no_settings(tmp_path):
    solve = loaded(tmp_path / "mine.py", PIPELINE)
    before = code_fingerprint(solve)
    solve("aa")
    assert code_fingerprint(solve) == before


def test_partials_and_objects_differ_by_their_settings(tmp_path):
    client = loaded(tmp_path / "mine.py", PIPELINE).__globals__["Client"]

    def ask(prompt, model):
        return model

    for make in (client, lambda model: client(model).__call__, lambda model: partial(ask, model=model)):
        assert code_fingerprint(make("a")) == code_fingerprint(make("a")) != code_fingerprint(make("b"))
