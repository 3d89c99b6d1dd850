"""The embedded API and the tools over it. tests/real holds the same queries up to a real NetBox."""

import json
from random import Random

import pytest

from ogive.core.moves import ToolCall
from ogive.families.inventory.netbox.filters import filters_of
from ogive.families.inventory.netbox.schema import DEVICE, PREFIX, RESOURCES
from ogive.families.inventory.netbox.tools import TOOLS, answer_call
from tests.families.inventory import estate
from tests.families.inventory.queries import QUIRKS


def call(name, /, **arguments):
    return json.loads(answer_call(estate.api(), ToolCall.of(name, **arguments)))


def devices(filters=None, **more):
    return call("netbox_get_objects", object_type=DEVICE, filters=filters or {}, **more)


def having(test):
    return sum(bool(test(record.data)) for record in estate.api().tables[DEVICE].values())


@pytest.mark.parametrize(
    ("filters", "test"),
    [
        ({"bogus": 1, "rack": "R1", "has_primary_ip": "maybe", "tenant__empty": True, "serial": ""}, bool),
        ({"status": ["offline", "failed"]}, lambda it: it["status"] in ("offline", "failed")),
        ({"status": "active", "rack_id": None}, lambda it: it["status"] == "active" and not it["rack"]),
        ({"tenant_id": ["null", 2]}, lambda it: it["tenant"] in (None, 2)),
        ({"tenant_id__n": 1}, lambda it: it["tenant"] != 1),
        ({"tenant_id__n": "null"}, lambda it: it["tenant"]),
        ({"name__ic": ["-SW", "-RT"]}, lambda it: "-sw" in it["name"] or "-rt" in it["name"]),
        ({"serial__empty": True}, lambda it: not it["serial"]),
        ({"position__gt": 9}, lambda it: (it["position"] or 0) > 9),
        ({"has_primary_ip": False}, lambda it: not it["primary_ip4"]),
    ],
)
def test_filters(filters, test):
    assert devices(filters)["count"] == having(test) > 0


@pytest.mark.parametrize("filters", [{"site": "nope"}, {"site_id": 999}, {"status": "bogus"}, {"id": "1,2"}])
def test_a_bad_value_for_a_known_filter_is_an_error(filters):
    result = devices(filters)
    assert result["error"] == "NetBox answered 400." and result["response"].keys() == filters.keys()


def test_a_site_goes_by_its_slug_and_only_a_devices_name_ignores_case():
    device = devices()["results"][0]
    assert devices({"site": device["site"]["slug"]})["count"] and "error" in devices(
        {"site": device["site"]["name"]}
    )
    assert devices({"name": device["name"].upper()})["count"] == 1
    assert (
        call("netbox_get_objects", object_type="dcim.site", filters={"name": device["site"]["slug"]})["count"]
        == 0
    )


def test_paging_and_shapes():
    first, second = devices(), devices(offset=5, fields=["name", "site.name", "bogus"])
    assert len(first["results"]) == 5 and first["previous"] is None and "offset=5" in first["next"]
    assert "offset" not in second["previous"] and set(second["results"][0]) == {"name"}
    assert devices(offset=9999)["results"] == []
    assert set(devices(brief=True)["results"][0]) == {"id", "url", "display", "name", "description"}
    assert devices(ordering="-id", limit=1)["results"][0]["id"] == max(estate.api().tables[DEVICE])
    assert first["results"][0]["role"]["device_count"] == 0


def test_prefix_filters():
    def count(**filters):
        return call("netbox_get_objects", object_type=PREFIX, filters=filters)["count"]

    container = call("netbox_get_objects", object_type=PREFIX, filters={"status": "container"})["results"][0]
    assert (
        count(within=container["prefix"])
        == container["children"]
        == count(within_include=container["prefix"]) - 1
    )


def test_by_id_search_and_the_change_log():
    device = call("netbox_get_object_by_id", object_type=DEVICE, object_id=1)
    missing = call("netbox_get_object_by_id", object_type=DEVICE, object_id=99999)
    assert missing["response"] == {"detail": "No Device matches the given query."}
    found = call("netbox_search_objects", query=device["serial"], fields=["id"])
    assert {"id": 1} in found[DEVICE] and found["dcim.site"] == []
    log = call("netbox_get_changelogs", filters={"changed_object_type": DEVICE, "changed_object_id": 1})[
        "results"
    ]
    assert log[-1]["action"] == {"value": "create", "label": "Created"}
    assert log[0]["postchange_data"]["serial"] == device["serial"]


@pytest.mark.parametrize(
    ("name", "arguments", "complaint"),
    [
        ("netbox_get_objects", '{"object_type": "dcim.device", "filters": {"site__name": "x"}}', "refused"),
        ("netbox_get_objects", '{"object_type": "dcim.device", "filters": {"id__in": [1]}}', "refused"),
        ("netbox_get_objects", '{"object_type": "dcim.device", "filters": {"id": {"a": 1}}}', "plain text"),
        ("netbox_get_objects", '{"object_type": "dcim.device", "limit": 101}', "100"),
        ("netbox_get_objects", '{"object_type": "users.token"}', "Unknown object type"),
        ("netbox_get_objects", '{"object_type": "dcim.device", "filters": "{"}', "filters"),
        ("netbox_get_objects", "{}", "object_type"),
        ("netbox_get_objects", "[" * 5000, "JSON object"),
        ("netbox_get_changelogs", '{"filters": {"limit": 0}}', "limit"),
        ("netbox_delete", "{}", "Unknown tool"),
    ],
    ids=lambda value: value[:50],
)
def test_a_mistaken_call_is_told_why(name, arguments, complaint):
    assert complaint in json.loads(answer_call(estate.api(), ToolCall("", name, arguments)))["error"]


def test_no_call_raises():
    random = Random(0)
    values = [
        "",
        "null",
        "-1",
        "²",
        "9" * 5000,
        "1.5",
        "nan",
        "::1",
        "10.0.0.0/8",
        "\ud800",
        "\0",
        True,
        None,
        [],
        1e308,
    ]
    for kind in RESOURCES:
        names = [*filters_of(kind), "start", "ordering", "offset", "omit"]
        for _ in range(25):
            filters = {name: random.choice(values) for name in random.sample(names, 2)}
            tool = "netbox_get_changelogs" if kind == "core.objectchange" else "netbox_get_objects"
            more = (
                {"object_type": kind, "ordering": random.choice(names)}
                if tool == "netbox_get_objects"
                else {}
            )
            assert call(tool, filters=filters, **more).keys() & {"results", "error"}
    for tool in TOOLS:
        for name in tool.parameters["properties"]:
            assert all(call(tool.name, **{name: value}) for value in values[4:8])
    assert all(estate.api().get(kind, query).status in (200, 400) for kind, query in QUIRKS)
