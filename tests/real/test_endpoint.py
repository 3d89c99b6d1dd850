"""Measures a real model at an endpoint of your choice, through each wire protocol."""

import pytest

from testkit.cli import exported, ogive, ogive_json
from tests.real.endpoint import CAP, PROTOCOLS, TRIALS, URL, needs_endpoint, player_and_key

pytestmark = [pytest.mark.real, pytest.mark.timeout(1800), needs_endpoint]


def measure(protocol, folder, family, levels):
    player, key = player_and_key(protocol)
    settings = ["--levels", levels, "--trials", TRIALS, "--max-tokens", CAP, "--concurrency", 1, "--seed", 1]
    ogive("run", player, "-f", family, "--base-url", URL, "--out", folder, "--yes", *settings, env=key)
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
