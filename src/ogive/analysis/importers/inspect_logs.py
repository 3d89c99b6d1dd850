"""Inspect's logs, in both of its formats, read without Inspect."""

import json
import sys
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ogive.analysis.importers.json_records import scalars, table_of
from ogive.analysis.importers.table import Origin, SourceTable
from ogive.analysis.importers.unanswered import column_for
from ogive.core.caveats import Caveat
from ogive.core.errors import UsageError
from ogive.core.tables.text import check_size

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

_LETTERS = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_CUT = ("max_tokens", "model_length", "token", "context")  # A reply's stop reasons, and a sample's limits.
_UNPARSED = ("invalid_response_format", "no_response")
_NO_MATCH = "Scoring pattern not matched"  # How logs say it that give a score no reason.
_MALFORMED = (AttributeError, KeyError, TypeError, ValueError, RecursionError)
_DAMAGED = (zipfile.BadZipFile, ZstdError, zlib.error, EOFError, RuntimeError)


def is_inspect_log(record: Mapping[str, Any]) -> bool:
    return isinstance(record.get("eval"), dict) and "status" in record


def read_eval_file(path: Path) -> SourceTable:
    try:
        with zipfile.ZipFile(path) as archive:
            # A sample that was run again is written again, and the last copy counts.
            members = {member.filename: member for member in archive.infolist()}

            def load(name: str) -> Any:
                check_size(f"{name} in {path}", members[name].file_size)
                return json.loads(archive.read(name))

            header = load("header.json" if "header.json" in members else "_journal/start.json")
            samples = (name for name in members if name.startswith("samples/") and name.endswith(".json"))
            return read_inspect_log(path, header, map(load, samples))
    except UsageError:
        raise
    except (*_DAMAGED, *_MALFORMED):
        raise _unreadable(path) from None


def read_inspect_log(path: Path, header: Mapping[str, Any], samples: Iterable[Any]) -> SourceTable:
    scorers: dict[str, None] = {}
    try:
        own = "ogive" in (header["eval"].get("metadata") or {})
        rows = list(_own_rows(samples) if own else _rows(header["eval"], samples, scorers))
        first = _main_scorer(header, list(scorers))
    except UsageError:
        raise
    except _MALFORMED:
        raise _unreadable(path) from None
    caveats = []
    status = header.get("status", "started")
    if status != "success":
        sentence = f"{path.name} is from a run that did not finish (status: {status})."
        caveats.append(Caveat("unfinished-run", sentence))
    if len(scorers) > 1:
        sentence = f"Inspect's scores are {', '.join(scorers)}."
        caveats.append(Caveat("several-scores", sentence, f"Unless --score names one, {first} is used."))
    origin = Origin.OGIVE
    if not own:
        origin = Origin.HARNESS
        for row in rows:
            row["score"], row[column_for("score")] = row.get(first), row.get(column_for(first))
    table = table_of(path, enumerate(rows, start=1))
    return replace(table, unit="sample", origin=origin, caveats=tuple(caveats))


def _unreadable(path: Path) -> UsageError:
    return UsageError(f"{path} is not a whole Inspect log. Check that `inspect log dump` can read it.")


def _main_scorer(header: Mapping[str, Any], scorers: list[str]) -> str:
    named = ((header.get("results") or {}).get("headline") or {}).get("scorer")
    if named in scorers:
        return str(named)
    return next(iter(scorers), "")


def _own_rows(samples: Iterable[Any]) -> Iterator[dict[str, Any]]:
    """The export record in each of ogive's own samples. It says whether the level was adaptive."""
    for sample in samples:
        record = sample.get("metadata") or {}
        if "outcome" in record:
            yield {**record, "outcome": _unscored_outcome(sample) or record["outcome"]}


def _unscored_outcome(sample: Mapping[str, Any]) -> str | None:
    if sample.get("invalidation"):
        return "invalid"
    return "fault" if sample.get("error") else None


def _rows(
    spec: Mapping[str, Any], samples: Iterable[Any], scorers: dict[str, None]
) -> Iterator[dict[str, Any]]:
    """One row for each sample and epoch. The names of its scores are added to `scorers`."""
    arguments = ",".join(f"{name}={value}" for name, value in sorted(spec.get("task_args", {}).items()))
    run = {
        "player": spec["model"],
        "family": f"{spec['task']}:{arguments}" if arguments else spec["task"],
        "condition": spec["created"],
    }
    for sample in samples:
        scores: dict[str, Any] = {}
        unanswered: dict[str, bool] = {}
        for scorer, score in (sample.get("scores") or {}).items():
            values = scalars({scorer: score["value"]})
            scores |= values
            unanswered |= dict.fromkeys(map(column_for, values), _was_cut(sample) or _was_unparsed(score))
        scorers.update(dict.fromkeys(scores))
        yield {
            **scalars(sample.get("metadata") or {}),
            **_measures(sample, spec["model"]),
            **{name: _LETTERS.get(str(value), value) for name, value in scores.items()},
            **unanswered,
            **run,
            "item": sample["id"],
            "epoch": sample.get("epoch"),
            "outcome": _unscored_outcome(sample),
        }


def _was_cut(sample: Mapping[str, Any]) -> bool:
    choices = (sample.get("output") or {}).get("choices") or [{}]
    return choices[0].get("stop_reason") in _CUT or (sample.get("limit") or {}).get("type") in _CUT


def _was_unparsed(score: Mapping[str, Any]) -> bool:
    no_match = str(score.get("explanation")).startswith(_NO_MATCH)
    return no_match or score["value"] == "N" or score.get("reason") in _UNPARSED or score.get("answer") == ""


def _measures(sample: Mapping[str, Any], model: str) -> dict[str, Any]:
    usage = (sample.get("model_usage") or {}).get(model, {})
    completion = (sample.get("output") or {}).get("completion")
    return {
        **{name: usage.get(name) for name in ("input_tokens", "output_tokens", "reasoning_tokens")},
        "cost_usd": usage.get("total_cost"),
        "seconds": sample.get("working_time"),
        "tool_calls": sum(len(message.get("tool_calls") or ()) for message in sample.get("messages", ())),
        "reply_chars": None if completion is None else len(completion),
    }
