"""One line of a batch job's results, in OpenAI's form or Anthropic's. The reply is read as a live one is."""

import json
from dataclasses import replace

from ogive.core.anomalies import ONLY_REASONING
from ogive.core.errors import Fault
from ogive.core.player import Reply
from ogive.core.text import clip
from ogive.providers.endpoint import Endpoint
from ogive.providers.json_fields import JsonObject
from ogive.providers.model_failures import ModelFailure
from ogive.providers.presets import PRESETS
from ogive.providers.redaction import Redactor
from ogive.providers.response_reader import ResponseReader

_NO_CAP = 10**9


def is_batch_result(record: JsonObject) -> bool:
    return "custom_id" in record and bool({"response", "result"} & record.keys() or record.get("error"))


def read_batch_result(record: JsonObject, cap: int | None) -> Reply:
    """Raises Fault for a request that failed, expired or was cancelled, and one of SHAPE_ERRORS."""
    if "result" in record:
        result = record["result"]
        if result["type"] != "succeeded":
            raise _failed(record, result["type"], result.get("error"))
        return _read("anthropic", result["message"], cap)
    response = record.get("response")
    if record.get("error") or not response:
        raise _failed(record, "failed", record.get("error"))
    status, body = response.get("status_code", 200), response.get("body")
    if status != 200:
        raise _failed(record, f"failed with HTTP {status}", body)
    if "output" in body:
        return _read("openai", body, cap)
    return _read("compatible", _as_chat(body), cap)


def error_text(error: object) -> str:
    """An error's message, however deep its provider nests it."""
    while isinstance(error, dict) and (error.get("error") or error.get("message")):
        error = error.get("message") or error["error"]
    return clip(" ".join(str(error).split()), 600) if error else ""


def _failed(record: JsonObject, how: str, error: object) -> Fault:
    return Fault(f"The batch's request {how}. {error_text(error)}".strip(), raw=json.dumps(record))


def _as_chat(body: JsonObject) -> JsonObject:
    """The older completions route has plain text where chat has a message."""
    choices = [
        {"message": {"content": choice["text"]}, **choice} if "text" in choice else choice
        for choice in body.get("choices") or ()
    ]
    return {**body, "choices": choices}


def _read(provider: str, body: JsonObject, cap: int | None) -> Reply:
    no_address = Endpoint(PRESETS[provider], "", "The batch", None, {}, {}, Redactor())
    reader = ResponseReader(no_address, cap or _NO_CAP)
    try:
        reader.feed(json.dumps(body).encode())
        reply = reader.reply()
    except ModelFailure as failure:
        return Reply(failure.move(()), failure.raw)
    anomalies = reply.move.anomalies
    if cap is None:  # The others say how a reply's length compares with the cap.
        anomalies = tuple(each for each in anomalies if each == ONLY_REASONING)
    return replace(reply, move=replace(reply.move, anomalies=anomalies, echo=None))
