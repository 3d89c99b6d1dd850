"""Reads files of replies: plain lines with `id` and `reply`, or the results of a batch job."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ogive.core.errors import Fault, UsageError
from ogive.core.moves import Finish, Move, Usage
from ogive.core.player import Reply
from ogive.core.tables.json_records import read_records
from ogive.core.tables.text import read_text
from ogive.core.text import listed_briefly
from ogive.players.function_reply import Reply as StatedReply
from ogive.players.function_reply import finish_of
from ogive.providers.batch_results import error_text, is_batch_result, read_batch_result
from ogive.providers.json_fields import SHAPE_ERRORS, JsonObject, text_of
from ogive.providers.response_reader import WIRE_FORMATS

_FORMS = "Give lines with `id` and `reply`, or the results of an OpenAI or Anthropic batch."
_FINISH_FIELDS = ("finish_reason", "stop_reason", "done_reason", "finish", "stop")
_ERROR_FINISHES = ("error", "abort", "aborted", "cancelled", "failed", "timeout")


@dataclass(frozen=True)
class ImportedReply:
    case: str  # The id that `ogive sample` gave it.
    where: str  # The file and the line.
    result: Reply | Fault


def read_replies(paths: Sequence[Path], cap: int | None) -> dict[str, ImportedReply]:
    """By case. A reply takes the place of an error, as when the failed requests were sent again."""
    replies: dict[str, ImportedReply] = {}
    for found in (each for path in paths for each in _read_file(path, cap)):
        earlier = replies.get(found.case)
        if earlier is None or isinstance(earlier.result, Fault):
            replies[found.case] = found
        elif isinstance(found.result, Reply) and not same_reply(found.result.move, earlier.result.move):
            raise UsageError(
                f"{earlier.where} and {found.where} give different replies to the case {found.case}. "
                "Keep one, or import each set of replies under a --player of its own."
            )
    return replies


def same_reply(first: Move, second: Move) -> bool:
    return (first.text, first.finish) == (second.text, second.finish)


def records_in(path: Path, cure: str) -> list[tuple[str, JsonObject]]:
    """The JSON objects in a file, each after its place. `cure` says what the file should hold."""
    if path.is_dir():
        raise UsageError(f"{path} is a folder. {cure}")
    try:
        text, _ = read_text(path)
    except UsageError as error:  # Its own cure is for a table.
        raise UsageError(f"{str(error).rpartition('. ')[0]}. {cure}") from None
    records = [(f"{path}, line {line}", record) for line, record in read_records(path, text)]
    if not records:
        raise UsageError(f"{path} holds no records. {cure}")
    return records


def _read_file(path: Path, cap: int | None) -> Iterator[ImportedReply]:
    if path.is_file() and not path.stat().st_size:  # As a batch's file of errors may be.
        return
    records = records_in(path, _FORMS)
    for where, record in records:
        batch = is_batch_result(record) and "reply" not in record
        case = record.get("custom_id", record.get("id"))
        plain = "reply" in record or _plain_value(record.get("error"))
        if not isinstance(case, str | int) or not (batch or plain):
            raise UsageError(f"{where} is not a reply. Its fields are: {listed_briefly(record)}. {_FORMS}")
        result: Reply | Fault
        try:
            result = read_batch_result(record, cap) if batch else _plain_reply(record, cap)
        except Fault as fault:
            result = fault
        except UsageError as error:
            raise UsageError(f"{where}: {error}") from None
        except SHAPE_ERRORS:
            raise UsageError(
                f"{where} does not hold its reply in a form that ogive knows. {_FORMS}"
            ) from None
        yield ImportedReply(str(case).strip(), where, result)


def _plain_reply(record: JsonObject, cap: int | None) -> Reply:
    raw = json.dumps(record)
    fields = {name: _plain_value(value) for name, value in record.items()}
    # vLLM's `stop_reason` is a token, beside a `finish_reason`.
    stop = next((str(fields[name]).strip() for name in _FINISH_FIELDS if fields.get(name)), None)
    if fields.get("truncated") in (True, "true", "True"):
        stop = "truncated"
    if fields.get("error") or str(stop).lower() in _ERROR_FINISHES:
        raise Fault(f"The request failed. {error_text(fields.get('error'))}".strip(), raw=raw)
    text, finish = fields.get("reply"), finish_of(stop)
    if text is None and finish is Finish.COMPLETE:
        raise Fault("The reply is null.", raw=raw)
    if not isinstance(text, str | None):
        raise UsageError(f"the reply is a {type(text).__name__}. Give the model's text, in quotes.")
    stated = StatedReply(text or "", *map(fields.get, ("input_tokens", "output_tokens", "cost_usd")))
    usage = (
        _usage(fields["usage"]) if fields.get("usage") else Usage(stated.input_tokens, stated.output_tokens)
    )
    if cap and finish is Finish.COMPLETE and (usage.output_tokens or 0) >= cap:
        finish = Finish.TRUNCATED
    reasoning, model = text_of(fields.get("reasoning")), text_of(fields.get("model"))
    # A script often writes "" where its request failed.
    if not (stated.text or stop or usage.output_tokens or reasoning):
        raise Fault("The reply is empty. If the model ended it so, give its finish_reason.", raw=raw)
    return Reply(Move(stated.text, (), reasoning, finish, usage, model=model), raw, stated.cost_usd)


def _plain_value(value: Any) -> Any:
    """A data frame writes a gap as NaN, and the whole numbers around it as 12.0."""
    if not isinstance(value, float):
        return value
    if value != value:
        return None
    return int(value) if value.is_integer() else value


def _usage(usage: JsonObject) -> Usage:
    """In the form of any of the three protocols."""
    if "prompt_tokens" in usage or "completion_tokens" in usage:
        return WIRE_FORMATS["chat"].usage({"usage": usage})
    cached_apart = "cache_read_input_tokens" in usage or "cache_creation_input_tokens" in usage
    return WIRE_FORMATS["messages" if cached_apart else "responses"].usage({"usage": usage})
