"""Measures a real model at an endpoint of your choice, through each wire protocol.

    OGIVE_TEST_URL=http://localhost:8080/v1 OGIVE_TEST_MODEL=name make test-real

OGIVE_TEST_KEY gives the key, if one is needed. OGIVE_TEST_PROTOCOLS names those that the server speaks, if
not all of chat,responses,messages. OGIVE_TEST_MAX_TOKENS raises the cap of 200 for a model that reasons.
OGIVE_TEST_TRIALS changes the three trials that each family gets on each protocol.
"""

import os

import pytest

from ogive.providers.presets import PRESETS
from testkit.cli import exported, ogive, ogive_json

URL, MODEL = os.environ.get("OGIVE_TEST_URL"), os.environ.get("OGIVE_TEST_MODEL")
PROTOCOLS = os.environ.get("OGIVE_TEST_PROTOCOLS", "chat,responses,messages").split(",")
CAP = int(os.environ.get("OGIVE_TEST_MAX_TOKENS", "200"))
PROVIDERS = {"chat": "compatible", "responses": "openai", "messages": "anthropic"}
TRIALS = int(os.environ.get("OGIVE_TEST_TRIALS", "3"))

pytestmark = [
    pytest.mark.real,
    pytest.mark.timeout(1800),
    pytest.mark.skipif(
        not (URL and MODEL), reason="Set OGIVE_TEST_URL and OGIVE_TEST_MODEL to name an endpoint."
    ),
]


def measure(protocol, folder, family, levels):
    provider = PROVIDERS[protocol]
    key = {PRESETS[provider].key_variables[0]: os.environ.get("OGIVE_TEST_KEY", "none")}
    settings = ["--levels", levels, "--trials", TRIALS, "--max-tokens", CAP, "--concurrency", 1, "--seed", 1]
    ogive(
        "run",
        f"{provider}/{MODEL}",
        "-f",
        family,
        "--base-url",
        URL,
        "--out",
        folder,
        "--yes",
        *settings,
        env=key,
    )
    return [row for row in exported(folder) if row["outcome"] != "fault"]


@pytest.mark.parametrize(("family", "levels"), [("arithmetic", "1,2,3"), ("sat", "2")])
@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_real_model_is_measured(protocol, family, levels, tmp_path):
    rows = measure(protocol, tmp_path, family, levels)
    assert len(rows) == TRIALS
    for row in rows:
        assert row["input_tokens"] > 20
        assert 0 < row["output_tokens"] <= CAP
        assert (row["outcome"] == "truncated") == (row["output_tokens"] == CAP)
        assert row["outcome"] in ogive("show", tmp_path, row["trial"]).stdout
    (card,) = ogive_json("report", tmp_path)["rows"]
    assert card["outcomes"].get("pass", 0) == sum(row["outcome"] == "pass" for row in rows)
