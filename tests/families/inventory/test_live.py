"""Asking about a NetBox over HTTP, and loading an estate into one."""

import pytest

from ogive.core.errors import Fault, UsageError
from ogive.core.family import say
from ogive.core.moves import Move, ToolCall
from ogive.families.inventory.estate.loader import Loader
from ogive.families.inventory.netbox import schema
from ogive.families.inventory.netbox.live import WRITE_TOKEN, LiveNetBox
from ogive.families.registry import load_family
from testkit.cli import ogive
from testkit.play import case_of, play, play_baseline, prepared
from tests.families.inventory import estate
from tests.families.inventory.server import READER, WRITER, NetBox

THEIRS = [
    {"action": "create", "kind": schema.ROLE, "id": 7, "data": {"name": "Router", "slug": "router"}},
    {
        "action": "create",
        "kind": schema.SITE,
        "id": 1,
        "data": {"name": "Head office", "slug": "head-office"},
    },
]


@pytest.fixture(autouse=True)
def tokens(monkeypatch):
    monkeypatch.setenv("NETBOX_TOKEN", READER)
    monkeypatch.setenv("NETBOX_WRITE_TOKEN", WRITER)


def load(netbox):
    return Loader(LiveNetBox(netbox.url, WRITE_TOKEN), estate.history(), print).load()


def test_a_loaded_estate_gives_the_same_questions_and_nothing_else_is_touched():
    with NetBox(THEIRS) as netbox:
        created = load(netbox)
        assert created[schema.DEVICE] == len(estate.api().tables[schema.DEVICE])
        assert all(event["id"] >= 5000 for event in netbox.history[len(THEIRS) :])
        written = len(netbox.history)
        with pytest.raises(UsageError, match="nothing was written"):
            load(netbox)
        assert len(netbox.history) == written

        netbox.methods.clear()
        family = prepared(f"inventory:url={netbox.url}/api/")
        for index, ours in enumerate(estate.cases([3], count=8)):
            theirs = case_of(family, 3, index, estate.SEED)
            assert (theirs.brief, theirs.key) == (ours.brief, ours.key)
            assert play_baseline(family, theirs, "strong")[1].outcome == "pass"
        assert set(netbox.methods) == {"GET"}


def test_a_failed_load_takes_back_its_own_objects_alone():
    with NetBox(THEIRS) as netbox:
        netbox.refused_kind = schema.CLUSTER
        with pytest.raises(UsageError, match="custom rule forbids"):
            load(netbox)
        left = {
            (kind, number)
            for kind, table in netbox.api.tables.items()
            for number in table
            if kind != schema.CHANGE
        }
        assert left == {(schema.ROLE, 7), (schema.SITE, 1)}


def test_loading_with_a_read_only_token_is_bad_input():
    with NetBox() as netbox:
        done = ogive("inventory", "load", "--url", netbox.url, env={"NETBOX_WRITE_TOKEN": READER}, status=2)
    assert "do not have permission" in done.stderr and READER not in done.stderr


def test_a_logged_change_invalidates_the_trial_and_stops_further_spending():
    with NetBox(estate.history()) as netbox:
        family = prepared(f"inventory:url={netbox.url}")
        case = case_of(family, 1)

        def right_but_too_late():
            netbox.write("update", schema.RACK, {"id": 1, "description": "repainted"})
            yield Move(f"ANSWER: {case.key['reference']}")

        verdict = play(family, case, right_but_too_late())[1]
        assert (verdict.outcome, verdict.score) == ("invalid", None)
        with pytest.raises(Fault, match="pin it afresh"):
            play(family, case, say("ANSWER: 1"))


def test_a_change_that_was_never_logged_invalidates_it_too():
    with NetBox(estate.history()) as netbox:
        family = prepared(f"inventory:url={netbox.url}")
        case = case_of(family, 1, 0, estate.SEED)
        assert case.tags["template"] == "devices-in-role"
        for device in netbox.api.tables[schema.DEVICE].values():
            device.linked["site"] = []
        verdict = play(family, case, say(f"ANSWER: {case.key['reference']}"))[1]
        assert verdict.outcome == "invalid" and "no longer holds" in verdict.reason


def test_an_outage_is_a_fault():
    with NetBox(estate.history()) as netbox:
        family = prepared(f"inventory:url={netbox.url}")
        case = case_of(family, 1)

        def look_during_an_outage():
            netbox.canned = (503, {}, b"down")
            yield Move(calls=(ToolCall.of("netbox_get_changelogs"),))

        verdict = play(family, case, look_during_an_outage())[1]
        assert (verdict.outcome, verdict.score) == ("fault", None)


@pytest.mark.parametrize(
    ("canned", "complaint"),
    [
        ((200, {}, b"<html>Log in</html>"), "not in JSON"),
        ((302, {"Location": "/api/dcim/sites/"}, b""), "redirect"),
        ((200, {}, b"[]"), "not with a list"),
        ((403, {}, b'{"detail": "Invalid v2 token"}'), "Invalid v2 token. Check the token in NETBOX_TOKEN"),
        ((200, {"API-Version": "4.1"}, b"{}"), "needs 4.2 or later"),
        (None, "nothing to ask about"),
    ],
)
def test_a_server_that_will_not_do_is_named(canned, complaint):
    with NetBox() as netbox:
        netbox.canned = canned
        with pytest.raises(UsageError, match=complaint) as raised:
            prepared(f"inventory:url={netbox.url}")
        assert READER not in str(raised.value)
        assert canned is None or len(netbox.methods) == 1


def test_a_missing_token_is_named(monkeypatch):
    monkeypatch.delenv("NETBOX_TOKEN")
    with NetBox() as netbox, pytest.raises(UsageError, match="NETBOX_TOKEN holds no API token"):
        prepared(f"inventory:url={netbox.url}")


@pytest.mark.parametrize(
    "url",
    [
        "netbox.example",
        "http://me:hunter2@127.0.0.1",
        "http://127.0.0.1/?t=hunter2",
        "http://127.0.0.1:hunter2",
        "",
    ],
)
def test_a_bad_url_is_refused_without_being_repeated(url):
    with pytest.raises(UsageError, match="url") as raised:
        load_family(f"inventory:url={url}")
    assert "hunter2" not in str(raised.value)
