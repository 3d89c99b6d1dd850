"""The smallest real models land on the dials. docs/families.md says how to serve them."""

import os

import pytest

import ogive
from scripts.small_models import measure

SERVE = os.environ.get("SERVE")


@pytest.mark.real
@pytest.mark.timeout(7200)
@pytest.mark.skipif(not SERVE, reason="Set SERVE to a command that serves SmolLM2-{size} at {port}.")
def test_both_models_get_closed_intervals_and_readable_replies(tmp_path):
    measure(tmp_path, SERVE)
    rows = ogive.load(tmp_path).rows
    closed = [
        (row["player"].removeprefix("compatible/SmolLM2-"), row["family"].partition(":")[0])
        for row in rows
        if None not in (row["threshold"]["low"], row["threshold"]["high"])
    ]
    assert {("360M", "digits"), ("360M", "recall")} <= set(closed)
    assert "135M" in dict(closed)
    assert [row for row in rows if row["outcomes"]["unreadable"] >= 0.1 * row["trials"]] == []
