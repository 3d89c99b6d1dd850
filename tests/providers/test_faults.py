"""Errors are sorted by what can be done about them, and told in the provider's words."""

import socket
import time
from email.utils import formatdate

import pytest

from ogive.core.errors import FaultKind
from testkit.server import FAILURES, Failure, Raw, Server, throttled
from tests.providers.harness import ModelHarness, every_protocol, fault_for


def error(status, message="Words.", headers=None, **fields):
    return Raw({"error": {"message": message, **fields}}, status, headers or {})


def google_quota(quota):
    details = [{"violations": [{"quotaId": quota}]}, {"retryDelay": "34s"}]
    return error(429, "You exceeded your current quota.", status_name="RESOURCE_EXHAUSTED", details=details)


SORTED = {
    FaultKind.TRANSIENT: [
        *map(error, (408, 409, 500, 502, 503, 504)),
        error(400, headers={"x-should-retry": "true"}),
    ],
    FaultKind.THROTTLED: [
        error(429),
        error(529),
        error(413, "Limit 6000, Used 5000, Requested 2000.", code="rate_limit_exceeded"),
        error(402, headers={"Retry-After": "3"}),
        google_quota("GenerateRequestsPerMinutePerProjectPerModel"),
    ],
    FaultKind.FATAL: [
        *map(error, (401, 402, 403, 404)),
        error(429, type="insufficient_quota", headers={"x-should-retry": "true"}),
        error(429, code="credit_balance_exhausted"),
        error(429, code="project_spend_limit_exceeded"),
        error(429, code="organization_usage_limit_exceeded"),
        error(429, details={"error_code": "enforced_spend_limit_reached"}),
        error(400, "Your credit balance is too low to access the API."),
        error(400, "You have reached your specified workspace API usage limits."),
        error(400, code="model_not_found"),
        Raw(b'[{"error": {"code": 400, "message": "API key not valid."}}]', 400),
        google_quota("GenerateRequestsPerDayPerProjectPerModel"),
    ],
    FaultKind.OVERFLOW: [
        error(400, code="context_length_exceeded"),
        error(400, type="exceed_context_size_error"),
        error(400, "prompt is too long: 250000 tokens > 200000 maximum"),
        error(400, "This model's maximum context length is 4096 tokens."),
    ],
    FaultKind.TOO_LARGE: [
        error(413),
        error(429, "Request too large on tokens per min: Limit 30000, Requested 32010."),
    ],
    FaultKind.REJECTED: [
        error(400),
        error(422),
        error(403, "This model requires moderation."),
        error(500, headers={"x-should-retry": "false"}),
    ],
}


@pytest.mark.parametrize("kind", SORTED)
def test_errors_are_sorted(kind):
    with ModelHarness("chat", *SORTED[kind]) as harness:
        assert [harness.fault().kind for _ in SORTED[kind]] == [kind] * len(SORTED[kind])


@every_protocol
def test_spent_quota_stops_the_player_and_throttling_waits(protocol):
    with ModelHarness(protocol, FAILURES["quota"], throttled(7)) as harness:
        quota, slow = harness.fault(), harness.fault()
    assert (quota.kind, str(quota)) == (FaultKind.FATAL, "HTTP 429: You exceeded your current quota.")
    assert (slow.kind, slow.retry_after) == (FaultKind.THROTTLED, 7)


@pytest.mark.parametrize(
    ("headers", "wait"),
    [
        ({"retry-after-ms": "1500", "Retry-After": "9"}, 1.5),
        ({"Retry-After": "0.25"}, 0.25),
        ({"Retry-After": "-4"}, 0),
        ({"Retry-After": "Mon, 01 Jan 2001 00:00:00 GMT"}, 0),
        ({"Retry-After": "nan"}, None),
        ({"Retry-After": "soon"}, None),
    ],
)
def test_the_wait_comes_from_the_headers(headers, wait):
    assert fault_for("chat", Failure(503, headers=headers)).retry_after == wait


def test_the_wait_may_be_a_date_or_stand_in_the_body():
    dated = Failure(429, headers={"Retry-After": formatdate(time.time() + 3600, usegmt=True)})
    assert 3300 < fault_for("chat", dated).retry_after <= 3600
    assert fault_for("chat", google_quota("PerMinute")).retry_after == 35


def test_a_gateway_timeout_may_have_been_billed():
    assert not fault_for("chat", error(504)).free


@every_protocol
def test_a_refused_connection_is_free_and_names_the_address(protocol):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        fault = fault_for(protocol, "", url=address)
    assert (fault.kind, fault.free) == (FaultKind.TRANSIENT, True)
    assert address in str(fault)


@every_protocol
def test_a_redirect_is_not_followed(protocol):
    with Server(lambda _: "elsewhere") as other:
        fault = fault_for(protocol, Raw(b"", 307, {"Location": f"{other.url}/chat/completions"}))
    assert (fault.kind, other.requests) == (FaultKind.FATAL, [])


def test_a_message_is_short_and_safe_to_print():
    fault = fault_for("chat", Raw(b"\x1b[2J\xff" + b"long " * 1_000_000, 500))
    assert str(fault).startswith("HTTP 500: \\x1b[2J")
    assert len(str(fault)) < 700
    assert len(fault.raw) < 100_000


def test_a_lone_surrogate_in_an_error_can_be_stored():
    fault = fault_for("chat", Failure(200, "bad \ud800"))
    assert f"{fault}{fault.raw}".encode()


def test_an_address_that_the_client_cannot_use_stops_the_player():
    fault = fault_for("chat", "", url="http://127.0.0.999/v1")
    assert (fault.kind, fault.free) == (FaultKind.FATAL, True)
