"""What `promptfoo eval --output` writes, as JSON or as JSON Lines."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from ogive.analysis.importers.harness_logs import (
    Result,
    by_run,
    counted_errors,
    descriptions,
    differing_total,
    harness_table,
)
from ogive.analysis.importers.table import SourceTable
from ogive.analysis.importers.unanswered import column_for
from ogive.core.text import clip

TOOL = "promptfoo"

_SCORE = "success"
_ERROR = 2  # A `failureReason`. A failed assertion is 1.
_MAX_NAME = 40


class _Column(NamedTuple):
    """A column of promptfoo's own table: one provider, with one prompt."""

    place: int
    provider: str
    prompt: str


def is_results(record: Mapping[str, Any]) -> bool:
    summary = _summary(record)
    is_summary = "version" in summary and "stats" in summary and isinstance(summary.get("results"), list)
    return is_summary or {"promptIdx", "testIdx", "success"} <= record.keys()


def is_csv(headers: Sequence[str]) -> bool:
    """Each provider has a `[provider] prompt` column there, and then a set of columns with the same names."""
    return "Grader Reason" in headers and any(header.startswith("[") for header in headers)


def read_results(path: Path, records: Iterable[tuple[int, Mapping[str, Any]]]) -> SourceTable:
    rows: list[Result] = []
    lines, caveats = [], []
    scores = dict.fromkeys([_SCORE, "score"])
    summaries = []
    for _, record in records:
        if "promptIdx" in record:
            lines.append(record)
        else:
            summaries.append((record.get("evalId"), _summary(record)))
    if lines:
        summaries.append((None, {"results": lines}))
    for run, summary in summaries:
        results, prompts = summary["results"], summary.get("prompts") or []
        columns = [_column(result, prompts) for result in results]
        players = _players(sorted(set(columns)))
        own = [
            {**_row(result), "player": players[column], "condition": run or path.stem, "column": column.place}
            for result, column in zip(results, columns, strict=True)
        ]
        own.sort(key=lambda row: row["column"])
        for each in by_run(own):
            why = "It averages results, and here tests that are alike count as one item."
            caveats += differing_total(TOOL, each, _SCORE, _pass_rate(prompts, each[0]["column"]), why)
        scores |= dict.fromkeys(name for result in results for name in result.get("namedScores") or ())
        rows += own
    table = harness_table(path, TOOL, enumerate(rows, 1), scores, _SCORE)
    return replace(table, unit="result").with_caveats(*counted_errors(TOOL, rows), *caveats)


def _summary(record: Mapping[str, Any]) -> Mapping[str, Any]:
    """An output file wraps the summary that the library returns."""
    inner = record.get("results")
    return inner if isinstance(inner, dict) else record


def _column(result: Mapping[str, Any], prompts: Sequence[Mapping[str, Any]]) -> _Column:
    place, prompt = int(result.get("promptIdx", -1)), result.get("prompt") or {}
    provider = result["provider"].get("label") or result["provider"]["id"]
    if 0 <= place < len(prompts):
        return _Column(place, prompts[place].get("provider") or provider, prompts[place]["label"])
    return _Column(place, provider, prompt.get("label") or prompt.get("display") or "")


def _players(columns: Sequence[_Column]) -> dict[_Column, str]:
    """Each column's name: its provider, and its prompt if there are several."""
    prompts = list(dict.fromkeys(column.prompt for column in columns))
    names = {}
    for column in columns:
        prompt = column.prompt
        if len(prompt) > _MAX_NAME or "{{" in prompt:  # With no label of its own, it is the whole template.
            prompt = f"prompt {prompts.index(prompt) + 1}"
        names[column] = f"{column.provider} ({prompt})" if len(prompts) > 1 else column.provider
    # One provider may be listed twice, with other settings and no label.
    uses = Counter(names.values())
    return {
        column: name if uses[name] == 1 else f"{name} #{column.place + 1}" for column, name in names.items()
    }


def _row(result: Mapping[str, Any]) -> Result:
    test, response = result.get("testCase") or {}, result.get("response") or {}
    given = test.get("vars") or result.get("vars") or {}
    variables = {name: value for name, value in given.items() if not name.startswith("__")}
    is_stripped = "testIdx" in result and not given and "vars" not in test  # By PROMPTFOO_STRIP_TEST_VARS.
    errored = result.get("failureReason") == _ERROR
    if "failureReason" not in result:
        errored = bool(result.get("error")) and not result.get("gradingResult")
    usage, output, latency = response.get("tokenUsage") or {}, response.get("output"), result.get("latencyMs")
    if response.get("cached"):  # Its tokens are written as 0, and its time may be that of the cache.
        usage, latency = {name: count or None for name, count in usage.items()}, response.get("latencyMs")
    scores = {**(result.get("namedScores") or {}), _SCORE: result[_SCORE], "score": result.get("score")}
    return {
        **descriptions({**variables, **(test.get("metadata") or {})}),
        **scores,
        **dict.fromkeys(map(column_for, scores), response.get("finishReason") == "length"),
        "item": f"test {result['testIdx']}" if is_stripped else _item(test, variables),
        "errored": errored,
        "error": str(result.get("error")).partition("\n")[0] if errored else None,
        "input_tokens": usage.get("prompt"),
        "output_tokens": usage.get("completion"),
        "cost_usd": result.get("cost"),
        "seconds": None if latency is None else latency / 1000,
        "reply_chars": len(output) if isinstance(output, str) else None,
    }


def _item(test: Mapping[str, Any], variables: Mapping[str, Any]) -> str:
    """By its content: `--repeat` gives each repeat a new number, and two files may number tests apart."""
    content = json.dumps([test.get("description"), variables, test.get("assert")], sort_keys=True)
    name = test.get("description") or ", ".join(str(variables[name]) for name in sorted(variables))
    return f"{clip(name, _MAX_NAME)} {hashlib.sha256(content.encode()).hexdigest()[:8]}"


def _pass_rate(prompts: Sequence[Mapping[str, Any]], place: int) -> float | None:
    if not 0 <= place < len(prompts):
        return None
    metrics = prompts[place].get("metrics") or {}
    counts: list[int] = [metrics.get(f"test{kind}Count", 0) for kind in ("Pass", "Fail", "Error")]
    return counts[0] / sum(counts) if any(counts) else None
