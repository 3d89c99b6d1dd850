"""Sorts a provider's errors by what can be done about them. The error's code counts before the status."""

import json
import math
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

from ogive.core.errors import Fault, FaultKind
from ogive.core.text import clip, printable
from ogive.providers.endpoint import Endpoint
from ogive.providers.model_failures import ModelFailure, Reason

MAX_ERROR_BYTES = 65_536

# An error inside a 200 has no status of its own.
_STATUS_OF_ERROR_TYPE = {
    "invalid_request_error": 400,
    "invalid_prompt": 400,
    "authentication_error": 401,
    "invalid_api_key": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "model_not_found": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
    "overloaded_error": 529,
}
# Google says "exceeded your current quota" of a limit by the minute too, so those words prove nothing.
_NO_QUOTA = re.compile(
    "insufficient_quota|credit_balance_exhausted|spend_limit_(exceeded|reached)|usage_limit_exceeded"
    "|billing_(error|hard_limit|not_active)|credit balance is too low|your specified .{0,20}usage limit"
    "|perdayper"
)
_BAD_KEY = re.compile("api_key_invalid|invalid_api_key|api key not valid|pass a valid api key")
_NO_MODEL = re.compile("model_not_found|model not exist|not a valid model")
_OVERFLOW = re.compile(
    "context[_ ](length|size|window|limit)|(prompt|input) is too long|maximum (model|prompt) length"
    "|exceeds the maximum number of tokens|max_model_len|`inputs` tokens \\+ `max_new_tokens`"
)
_MODERATED = re.compile("moderation|flagged")
_PER_MINUTE = re.compile(r"rate_limit_exceeded|tokens per min")
_POLICY_CODES = (
    "cyber_policy",
    "bio_policy",
    "misalignment_policy_violation",
    "content_filter",
    "content_policy_violation",
)
_FLAGGED_PROMPT = re.compile("(prompt|input) was flagged")
_BROKEN_CALL = re.compile("(failed to parse|error parsing) tool call|tool_use_failed|malformed_function_call")
_REPETITION = "token repeat limit reached"
_TRY_AGAIN = re.compile(r"(?:try again in|retry after) (?:(\d{1,4})m(?!s))?(\d{1,6}(?:\.\d{1,9})?) ?(ms|s)")
_RETRY_DELAY = re.compile(r'"retrydelay":\s?"(\d{1,6})[\d.]{0,12}s"')
# A gateway that gave up waiting says nothing of what the model behind it went on to write.
_GATEWAY_TIMEOUTS = (504, 524)


def classify(endpoint: Endpoint, status: int, headers: Mapping[str, str], body: str) -> Fault:
    """The fault that an error body stands for, whether it came with an error status or inside a 200."""
    # Only what is kept is redacted, since that can break the JSON or remove a word that decides the kind.
    raw = clip(endpoint.redactor.error(body), MAX_ERROR_BYTES)
    received = clip(body, MAX_ERROR_BYTES)
    error = _error_object(received)
    in_success = 200 <= status < 300
    code, text, prefix = status, received.lower(), f"HTTP {status}"
    if in_success:
        code, prefix = _embedded_status(error), "The server reported an error"
        # Beside an error, a 200 may hold the model's own words, which must not decide the kind of fault.
        text = json.dumps(error).lower()
    wait = _retry_after(headers, text)
    kind = _with_retry_header(_fault_kind(code, text, wait), headers.get("x-should-retry"))
    stated = endpoint.redactor.error(str(error.get("message") or raw))
    reason = clip(printable(" ".join(stated.split())), 600) or "no reason given"
    message = f"{prefix}: {reason}{_hint(endpoint, code, text)}"
    free = not in_success and status not in _GATEWAY_TIMEOUTS
    fault = Fault(endpoint.redactor.error(message), kind, retry_after=wait, free=free, raw=raw)
    failure = _model_failure(error, text)
    return ModelFailure(failure, fault) if failure else fault


def causes_of(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__


def _error_object(raw: str) -> Mapping[str, Any]:
    try:
        body = json.loads(raw)
    except (ValueError, RecursionError):
        return {}
    if isinstance(body, list) and body:
        body = body[0]
    if isinstance(body, dict):
        body = body.get("error") or body.get("detail") or body
    return body if isinstance(body, dict) else {"message": body}


def _embedded_status(error: Mapping[str, Any]) -> int:
    for name in ("code", "status", "type"):
        value = str(error.get(name))
        if re.fullmatch("[45][0-9][0-9]", value):
            return int(value)
        if value in _STATUS_OF_ERROR_TYPE:
            return _STATUS_OF_ERROR_TYPE[value]
    return 500


def _model_failure(error: Mapping[str, Any], text: str) -> Reason | None:
    if error.get("code") in _POLICY_CODES or _FLAGGED_PROMPT.search(text):
        return Reason.REFUSAL
    if _BROKEN_CALL.search(text):
        return Reason.BROKEN_CALL
    return Reason.REPETITION if _REPETITION in text else None


def _fault_kind(status: int, text: str, wait: float | None) -> FaultKind:
    if _NO_QUOTA.search(text) or _BAD_KEY.search(text) or _NO_MODEL.search(text):
        return FaultKind.FATAL
    if _exceeds_a_minute(status, text):
        return FaultKind.TOO_LARGE
    if status == 413 and _PER_MINUTE.search(text):
        return FaultKind.THROTTLED
    if status == 400 and "string_above_max_length" in text:
        return FaultKind.TOO_LARGE
    if status in (429, 529) or (status == 402 and wait is not None):
        return FaultKind.THROTTLED
    if status == 403 and _MODERATED.search(text):
        return FaultKind.REJECTED
    if status < 400 or status in (401, 402, 403, 404, 405, 407, 410):
        return FaultKind.FATAL
    if status in (400, 413, 422, 500) and _OVERFLOW.search(text):
        return FaultKind.OVERFLOW
    if status == 413:
        return FaultKind.TOO_LARGE
    if status in (408, 409) or status >= 500:
        return FaultKind.TRANSIENT
    return FaultKind.REJECTED


def _exceeds_a_minute(status: int, text: str) -> bool:
    """Whether one request has more tokens than a whole minute allows, so that waiting cannot help."""
    if status == 413 and not _PER_MINUTE.search(text):
        return False
    return status in (413, 429) and "request too large" in text


def _with_retry_header(kind: FaultKind, should_retry: str | None) -> FaultKind:
    if should_retry == "true" and kind is FaultKind.REJECTED:
        return FaultKind.TRANSIENT
    if should_retry == "false" and kind in (FaultKind.TRANSIENT, FaultKind.THROTTLED):
        return FaultKind.REJECTED
    return kind


def _retry_after(headers: Mapping[str, str], text: str) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        with suppress(KeyError, ValueError):
            seconds = float(headers[name]) * unit
            if math.isfinite(seconds):
                return max(seconds, 0.0)
    with suppress(KeyError, ValueError, OverflowError):
        return max(parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time(), 0.0)
    found = _RETRY_DELAY.search(text)
    if found:
        return float(found[1]) + 1
    found = _TRY_AGAIN.search(text)
    if found:
        return 60 * int(found[1] or 0) + float(found[2]) * {"ms": 0.001, "s": 1.0}[found[3]]
    return None


def _hint(endpoint: Endpoint, status: int, text: str) -> str:
    if status == 401 or _BAD_KEY.search(text):
        return f" (Check the key in {endpoint.key_variable or endpoint.preset.key_variables[0]}.)"
    if _exceeds_a_minute(status, text):
        return " (The token cap counts towards this rate limit. Lower --max-tokens, or raise the limit.)"
    if status == 404 and endpoint.preset.router and "no endpoints" in text:
        return " (No host takes this request. Lower --max-tokens, or change --upstream or another setting.)"
    if status in (404, 405) or _NO_MODEL.search(text):
        return f" (Check the model's name, and that {endpoint.public_url} serves {endpoint.route}.)"
    if status < 400:
        return " (Redirects are not followed, to protect the key. Give the final address as --base-url.)"
    return ""
