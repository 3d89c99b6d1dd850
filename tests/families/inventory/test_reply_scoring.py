"""Typed answers: decoration never spoils a right one, and nothing loose earns credit."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ogive.families.inventory.plans.plan import Answer
from ogive.families.inventory.questions import format_answer, mentions
from ogive.families.inventory.reply_scoring import score_reply
from ogive.families.inventory.strata import AnswerType

POOL = ["sw1", "sw2", "sw3", "sw4", "sw10", "Main and Spare"]
KEYS = {
    "count": ("count", Answer(1200, 1500)),
    "list": ("list", Answer(["sw1", "sw2"], POOL)),
    "odd": ("list", Answer(["Main and Spare", "Hall (east)", "2001:db8::/32"])),
    "addresses": ("list", Answer(["10.0.0.7/24", "10.0.1.0/24"])),
    "own": ("list", Answer(["sw1", "sw2", "sw3", "sw4"])),
    "address": ("value", Answer("10.0.0.7/24")),
    "none": ("list", Answer([], POOL)),
    "name": ("value", Answer("Wenby Telecom")),
    "number": ("value", Answer("4096")),
    "yes": ("boolean", Answer(True)),
    "no": ("boolean", Answer(False)),
    "why": ("explanation", Answer(["sw1", "sw2"], POOL, "no-primary-ip")),
}


def score(key, reply):
    kind, answer = KEYS[key]
    found = score_reply(reply, AnswerType(kind), answer)
    return found and found.score


@pytest.mark.parametrize(
    ("key", "reply", "expected"),
    [
        ("count", "Of 1500, some.\n**ANSWER:** 1,200 devices", 1),
        ("count", "ANSWER: 1200U", 1),
        ("count", "ANSWER: 1,200 Kbps (1.2 Mbps)", 1),
        ("count", "ANSWER: 1200 Kbps (or 1.5 Mbps)", None),
        ("count", "ANSWER: 1500", 0),
        ("count", "ANSWER: none", 0),
        ("count", "ANSWER: 1200 or 1500", None),
        ("count", "I counted 1200 so far, and", None),
        ("list", "ANSWER: sw2, SW1.", 1),
        ("list", "ANSWER: `sw1` and `sw2`", 1),
        ("list", 'ANSWER: ["sw1", "sw2"]', 1),
        ("list", "ANSWER: <sw1>, <sw2>", 1),
        ("list", "ANSWER: sw1 sw2", 1),
        ("list", "ANSWER: device sw1 (id 4, active), and device sw2 (id 9)", 1),
        ("list", "ANSWER:\n- sw1\n- sw2\n\nBoth are active, unlike sw3.", 1),
        ("list", "ANSWER:\n1. sw1\n2. sw2", 1),
        ("list", "ANSWER: sw1,\nsw2", 1),
        ("list", "ANSWER: sw1, sw2\nsw3 was close.", 1),
        ("list", "ANSWER: sw1, sw2. Both are active.", 1),
        ("list", "ANSWER: sw3\nWait, no.\nANSWER: sw1, sw2", 1),
        ("list", "sw1, sw2", 1),
        ("list", "ANSWER: sw1, sw1", 0.5),
        ("list", "ANSWER: sw1, sw2, sw3", 0.5),
        ("list", "ANSWER: sw1, sw2, sw3 sw4 sw10", 0),
        ("list", "ANSWER: sw1, sw2, x1 x2 x3 x4", 0.5),
        ("list", "ANSWER: sw1, sw2, sw3, sw4, sw10", 0),
        ("list", "ANSWER: sw10, sw2 (or sw1)", 0),
        ("list", "ANSWER: none", 0),
        ("list", "I looked at sw1, sw2 and more", None),
        ("list", "<think>ANSWER: sw1, sw2", None),
        ("odd", "ANSWER: hall (east), Main and Spare, 2001:db8::/32", 1),
        ("addresses", "ANSWER: 10.0.0.7, 10.0.1.0/24", 1),
        ("addresses", "ANSWER: 10.0.0.7/16, 10.0.1.0", 0),
        ("none", "ANSWER: None.", 1),
        ("none", "ANSWER: no devices found", 1),
        ("none", "ANSWER: none (all of them, sw1 too, are active)", 1),
        ("none", "ANSWER: none - every device is active or planned", 1),
        ("none", "ANSWER: []", 1),
        ("none", "ANSWER: none, sw1", 0),
        ("none", "ANSWER: no idea", 0),
        ("none", "ANSWER:", None),
        ("none", "", None),
        ("name", 'ANSWER: "wenby-telecom"', 1),
        ("name", "ANSWER: provider Wenby Telecom (id 3).", 1),
        ("name", "ANSWER: <Wenby Telecom>", 1),
        ("name", "ANSWER: Wenby", 0),
        ("name", "ANSWER: Wenby Telecom or Alby Fibre", 0),
        ("name", "ANSWER: Wenby Telecom (or maybe Alby Fibre)", 0),
        ("name", "ANSWER: Wenby Telecom\nor\nAlby Fibre", None),
        ("number", "ANSWER: 4,096 MB", 1),
        ("number", "ANSWER: 4096MB (4 GB)", 1),
        ("address", "ANSWER: 10.0.0.7", 1),
        ("address", "ANSWER: 10.0.0.7/16", 0),
        ("own", "ANSWER: sw1, sw2, sw3, sw4, sw5", 0),
        ("own", "ANSWER: sw1, sw2, sw3", 0.75),
        ("number", "ANSWER: VID 4096", 1),
        ("number", "ANSWER: -4096", 0),
        ("number", "ANSWER: 40960", 0),
        ("yes", "ANSWER: **Yes**, it is.", 1),
        ("yes", "ANSWER: <yes>", 1),
        ("yes", "True", 1),
        ("yes", "ANSWER: no", 0),
        ("yes", "ANSWER: yes or no", None),
        ("yes", "ANSWER: yes/no", None),
        ("no", "ANSWER: No - it is single-phase", 1),
        ("no", "ANSWER: no idea", None),
        ("no", "ANSWER: not known", None),
        ("why", "ANSWER: no-primary-ip: sw1, sw2", 1),
        ("why", "ANSWER: **No primary IP** — sw2 and sw1", 1),
        ("why", "ANSWER: <no-primary-ip>: <sw1, sw2>", 1),
        ("why", "ANSWER: no_primary_ip:\n- sw1\n- sw2", 1),
        ("why", "ANSWER: sw1, sw2 (no-primary-ip)", 1),
        ("why", "ANSWER: no-primary-ip: sw1", 0.5),
        ("why", "ANSWER: unracked: sw1, sw2", 0.5),
        ("why", "ANSWER: no-primary-ip, unracked, no-tenant: sw1, sw2", 0),
        ("why", "ANSWER: no-primary-ip: sw1, sw2, sw3, sw4", 0),
        ("why", "ANSWER: no-primary-ip", 0),
    ],
)
def test_replies(key, reply, expected):
    assert score(key, reply) == expected


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.sampled_from(sorted(KEYS)), st.text(max_size=60))
def test_any_text_gets_a_score_in_range_or_none(key, text):
    assert 0 <= (score(key, f"ANSWER: {text}") or 0) <= 1
    assert score(key, f"{text.replace('<', '')}\n\nANSWER: {format_answer(KEYS[key][1])}") == 1


def test_a_mention_is_of_a_whole_name():
    assert mentions("Both SW1 and sw2.", "sw1")
    assert not mentions("Only sw10.", "sw1")
    assert not mentions("10.1.2.0/24", "0.1.2.0/24")
