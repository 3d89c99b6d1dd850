"""Inspect's logs, in both of its formats, read without Inspect."""

import json
import sys
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ogive.analysis.importers.harness_logs import MALFORMED, Result, differing_total, harness_table
from ogive.analysis.importers.inspect_epochs import MEAN, Reduced, one_row_a_sample
from ogive.analysis.importers.json_records import scalars, table_of
from ogive.analysis.importers.table import Origin, SourceTable
from ogive.analysis.importers.unanswered import column_for
from ogive.core.caveats import Caveat
from ogive.core.errors import UsageError
from ogive.core.tables.text import check_size
from ogive.core.text import counted

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

TOOL = "Inspect"

_LETTERS = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_CUT = ("max_tokens", "model_length", "token", "context")  # A reply's stop reasons, and a sample's limits.
_UNPARSED = ("invalid_response_format", "no_response")
_NO_MATCH = "Scoring pattern not matched"  # How logs say it that give a score no reason.
_INPUT_TOKENS = (
    "input_tokens",
    "input_tokens_cache_read",
    "input_tokens_cache_write",
)  # They do not overlap.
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
            if "reductions.json" in members:
                header["reductions"] = load("reductions.json")
            samples = (name for name in members if name.startswith("samples/") and name.endswith(".json"))
            return _read_log(path, header, map(load, samples))
    except UsageError:
        raise
    except (*_DAMAGED, *MALFORMED):
        raise _unreadable(path) from None


def read_json_log(path: Path, records: Iterable[tuple[int, Mapping[str, Any]]]) -> SourceTable:
    (_, log), *others = records
    if others:
        raise UsageError(f"{path} holds several Inspect logs. Give each a file of its own.")
    try:
        return _read_log(path, log, log.get("samples") or ())
    except UsageError:
        raise
    except MALFORMED:
        raise _unreadable(path) from None


def _read_log(path: Path, header: Mapping[str, Any], samples: Iterable[Any]) -> SourceTable:
    if "ogive" in (header["eval"].get("metadata") or {}):
        table = replace(table_of(path, enumerate(_own_rows(samples), start=1)), origin=Origin.OGIVE)
    else:
        table = _foreign_table(path, header, samples)
    status = header.get("status", "started")
    if status != "success":
        sentence = f"{path.name} is from a run that did not finish (status: {status})."
        table = table.with_caveats(Caveat("unfinished-run", sentence))
    return replace(table, unit="sample")


def _foreign_table(path: Path, header: Mapping[str, Any], samples: Iterable[Any]) -> SourceTable:
    found: dict[str, None] = {}
    rows = list(_rows(header["eval"], samples, found))
    scores, reducers, caveats = list(found), _reducers(header), []
    first = main = _main_score(header, scores)
    if reducers != [MEAN] and scores:
        caveats.append(_reduced_caveat(rows, reducers[0], first))
        rows = one_row_a_sample(
            rows, scores, list(dict.fromkeys([*reducers, MEAN])), _logged_reductions(header)
        )
        scores, main = (
            [f"{score},{reducer}" for score in scores for reducer in reducers],
            f"{first},{reducers[0]}",
        )
    why = "Check for samples that were invalidated or removed, and for a metric of the task's own."
    caveats += differing_total(TOOL, rows, main, _reported(header, first, reducers[0]), why)
    return harness_table(path, TOOL, enumerate(rows, start=1), scores, main).with_caveats(*caveats)


def _unreadable(path: Path) -> UsageError:
    return UsageError(f"{path} is not a whole Inspect log. Check that `inspect log dump` can read it.")


def _headline(header: Mapping[str, Any]) -> Mapping[str, Any]:
    """Older logs name none, and Inspect then shows their first score."""
    results = header.get("results") or {}
    first: Mapping[str, Any] = next(iter(results.get("scores") or ()), {})
    return results.get("headline") or {"scorer": first.get("scorer"), "score": first.get("name")}


def _main_score(header: Mapping[str, Any], scores: Sequence[str]) -> str:
    headline = _headline(header)
    named = (f"{headline.get('scorer')}.{headline.get('score')}", headline.get("scorer"), *scores)
    return next((str(name) for name in named if name in scores), "")


def _reducers(header: Mapping[str, Any]) -> list[str]:
    """The headline's comes first. `collect` only lists the epochs' scores."""
    names = (header["eval"].get("config") or {}).get("epochs_reducer") or ()
    main = _headline(header).get("reducer")
    return sorted((name for name in names if name != "collect"), key=lambda name: name != main) or [MEAN]


def _reduced_caveat(epochs: Sequence[Result], reducer: str, score: str) -> Caveat:
    sentence = f"As in Inspect, each sample's epochs make one score, by {reducer}."
    lost = sum(1 for epoch in epochs if epoch["outcome"])
    if lost:
        sentence += f" Left out of that: {counted(lost, 'epoch')} with no score."
    cure = "" if reducer == MEAN else f"For their mean, add --score {score},{MEAN}."
    return Caveat("reduced-epochs", sentence, cure)


def _logged_reductions(header: Mapping[str, Any]) -> Reduced:
    older = (header.get("results") or {}).get("sample_reductions")
    return {
        (name, reduction.get("reducer") or MEAN, str(sample["sample_id"])): value
        for reduction in header.get("reductions") or older or ()
        for sample in reduction["samples"]
        for name, value in _values(reduction["scorer"], sample).items()
    }


def _reported(header: Mapping[str, Any], score: str, reducer: str) -> Any:
    for total in (header.get("results") or {}).get("scores") or ():
        names = total.get("scorer"), f"{total.get('scorer')}.{total.get('name')}"
        if score in names and (total.get("reducer") or MEAN) == reducer:
            metrics = total.get("metrics") or {}
            return (metrics.get("accuracy") or metrics.get(MEAN) or {}).get("value")
    return None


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
            values = _values(scorer, score)
            scores |= values
            unanswered |= dict.fromkeys(map(column_for, values), _was_cut(sample) or _was_unparsed(score))
        scorers.update(dict.fromkeys(scores))
        outcome = _unscored_outcome(sample)
        if outcome == "fault" and scores and (spec.get("config") or {}).get("score_on_error"):
            outcome = None
        yield {
            **scalars(sample.get("metadata") or {}),
            **_measures(sample, spec["model"]),
            **scores,
            **unanswered,
            **run,
            "item": sample["id"],
            "epoch": sample.get("epoch"),
            "outcome": outcome,
        }


def _values(scorer: str, score: Mapping[str, Any]) -> dict[str, Any]:
    """A score's value, or each of its several, with letters as numbers."""
    return {
        name: _LETTERS.get(str(value), value) for name, value in scalars({scorer: score["value"]}).items()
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
    read = [usage[name] for name in _INPUT_TOKENS if usage.get(name) is not None]
    return {
        "input_tokens": sum(read) if read else None,
        **{name: usage.get(name) for name in ("output_tokens", "reasoning_tokens")},
        "cost_usd": usage.get("total_cost"),
        "seconds": sample.get("working_time"),
        "tool_calls": sum(len(message.get("tool_calls") or ()) for message in sample.get("messages", ())),
        "reply_chars": None if completion is None else len(completion),
    }
