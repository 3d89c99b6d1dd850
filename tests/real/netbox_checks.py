"""Checks that test_netbox.py runs beside the throwaway NetBox of scripts/netbox.sh, in this order."""

import json
import os
from random import Random

import pytest

from ogive.core.errors import Fault, UsageError
from ogive.core.moves import Move
from ogive.families.inventory import Inventory
from ogive.families.inventory.estate.generate import generate_history
from ogive.families.inventory.estate.loader import Loader
from ogive.families.inventory.netbox import schema
from ogive.families.inventory.netbox.embedded import EmbeddedNetBox
from ogive.families.inventory.netbox.filters import filters_of
from ogive.families.inventory.netbox.live import WRITE_TOKEN, LiveNetBox
from ogive.families.inventory.netbox.schema import RESOURCES
from ogive.families.inventory.netbox.serializer import ROOT
from ogive.families.inventory.netbox.tools import OBJECT_TYPES
from testkit.cli import exported, ogive, ogive_json
from testkit.play import case_of, play, prepared
from tests.families.inventory.queries import QUIRKS, sample_queries

SEED, URL = "1", "http://127.0.0.1:8000"
assert os.environ.get("NETBOX_ROOT") and os.environ.get("NETBOX_URL") == URL, "Run test_netbox.py instead."


@pytest.fixture(scope="module")
def embedded():
    return EmbeddedNetBox(generate_history(Inventory.estate_seed(SEED)))


@pytest.fixture(scope="module")
def real():
    return LiveNetBox(URL)


def counts(api):
    return {kind: api.get(kind, [("limit", "1"), ("fields", "id")]).body["count"] for kind in OBJECT_TYPES}


def differences(ours, theirs, where=""):
    """Where the embedded body is not a part of the real one. NetBox has more fields, and its own times."""
    if isinstance(ours, dict) and isinstance(theirs, dict):
        shared = ours.keys() - {"created", "last_updated"}
        return [it for key in shared for it in differences(ours[key], theirs.get(key, ...), f"{where}.{key}")]
    if isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        return [it for pair in zip(ours, theirs, strict=True) for it in differences(*pair, where)]
    same = json.dumps(ours).replace(ROOT, f"{URL}/api") == json.dumps(theirs, default=str)
    return [] if same else [f"{where}: {str(ours)[:150]} but NetBox gives {str(theirs)[:150]}"]


def test_the_estate_loads_once_and_leaves_what_was_there(real, embedded):
    role = {"name": "Router", "slug": "router", "color": "123456"}
    (before,) = LiveNetBox(URL, WRITE_TOKEN).write("POST", schema.ROLE, [role]).body
    ogive_json("inventory", "load", "--url", URL, "--seed", SEED)
    assert counts(real) == counts(embedded)
    after = real.get(schema.ROLE, object_id=before["id"]).body
    assert (after["color"], after["last_updated"]) == ("123456", before["last_updated"])
    assert "nothing was written" in ogive("inventory", "load", "--url", URL, "--seed", SEED, status=2).stderr
    assert counts(real) == counts(embedded)


def test_all_reference_answers_equal_the_embedded_ones():
    live, offline = prepared(f"inventory:url={URL}"), prepared("inventory")
    for tier in (1, 2, 3, 4):
        for index in range(30):
            theirs, ours = case_of(live, tier, index, SEED), case_of(offline, tier, index, SEED)
            assert (theirs.brief, theirs.key, theirs.tags) == (ours.brief, ours.key, ours.tags)


@pytest.mark.parametrize(
    ("method", "row"),
    [("POST", {"name": "x", "slug": "x"}), ("PATCH", {"id": 1, "name": "x"}), ("DELETE", {"id": 1})],
)
def test_a_write_with_the_players_token_is_refused(real, method, row):
    with pytest.raises(Fault, match=r"403.*do not have permission"):
        real.write(method, schema.REGION, [row])


@pytest.mark.parametrize("kind", OBJECT_TYPES)
def test_objects_have_the_same_shapes_and_order(real, embedded, kind):
    for query in ([("limit", "1000")], [("brief", "1"), ("limit", "3"), ("offset", "1")]):
        assert sorted(set(differences(embedded.get(kind, query).body, real.get(kind, query).body)))[:8] == []


@pytest.mark.parametrize("kind", OBJECT_TYPES)
def test_filters_select_the_same_objects(real, embedded, kind):
    queries = [query for own, query in QUIRKS if own == kind]
    queries += sample_queries(embedded, kind, list(filters_of(kind)), Random(kind))
    unequal = []
    for query in queries:
        asked = [("fields", "id"), ("limit", "1000"), *query]
        ours, theirs = embedded.get(kind, asked), real.get(kind, asked)
        if ours.status != theirs.status or differences(ours.body, theirs.body):
            unequal.append(
                f"{query}: {ours.status} {theirs.status} {differences(ours.body, theirs.body)[:1]}"
            )
    assert not unequal, "\n".join(unequal)


def test_devices_have_the_same_change_log(real, embedded):
    def states(row):
        fields = ("status", "serial", "rack", "site", "primary_ip4")
        sides = (row["prechange_data"] or {}, row["postchange_data"] or {})
        return str([side.get(name) for side in sides for name in fields])

    def entries(api):
        query = [("changed_object_type", schema.DEVICE), ("limit", "1000")]
        return sorted(
            [row["changed_object_id"], row["object_repr"], json.dumps(row["action"]), states(row)]
            for row in api.get(schema.CHANGE, query).body["results"]
        )

    assert entries(embedded) == entries(real)


def test_the_strong_baseline_passes_over_http(tmp_path):
    ogive("run", "baseline/strong", "-f", f"inventory:url={URL}", "--trials", 12, "--out", tmp_path / "study")
    rows = exported(tmp_path / "study")
    assert [(row["outcome"], row["within_budget"]) for row in rows] == [("pass", True)] * 12
    secret = os.environ["NETBOX_TOKEN"].partition(".")[2].encode()
    assert not any(secret in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())


def test_a_change_makes_a_trial_invalid():
    family = prepared(f"inventory:url={URL}")
    case = case_of(family, 1)

    def meddle():
        assert (
            LiveNetBox(URL, WRITE_TOKEN)
            .write("PATCH", schema.DEVICE, [{"id": 1, "serial": os.urandom(4).hex()}])
            .ok
        )
        yield Move(f"ANSWER: {case.key['reference']}")

    assert play(family, case, meddle())[1].outcome == "invalid"


def test_a_failed_load_is_taken_back(real):
    before, history = counts(real), generate_history(3)
    kinds = list(RESOURCES)
    beginning = [event for event in history if kinds.index(event["kind"]) < kinds.index(schema.DEVICE)]
    nameless = {"action": "create", "kind": schema.PANEL, "id": 1, "data": {}}
    with pytest.raises(UsageError, match="would not create"):
        Loader(LiveNetBox(URL, WRITE_TOKEN), [*beginning, nameless], print).load()
    assert counts(real) == before
