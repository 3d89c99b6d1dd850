"""ogive's own trials, back from a table: as the study stored them, or as far as an export keeps them."""

import math
from collections.abc import Iterator

from ogive.analysis.importers.player_runs import PlayerRun
from ogive.core.moves import Json, Usage
from ogive.core.transcripts import Outcome, Trial

_OUTCOMES = {outcome.value: outcome for outcome in Outcome}
_BOOLEANS = {"true": True, "false": False}


def trials_of(run: PlayerRun) -> list[Trial]:
    """A study's trials, or those of an export that have a score or ended in a fault."""
    if run.study_row:
        chosen = {run.table.lines[row] for row in run.rows}
        return [trial for trial in run.study_row.trials if trial.id in chosen]
    return list(_exported(run))


def _exported(run: PlayerRun) -> Iterator[Trial]:
    table = run.table
    texts = {name: run.labels(column) for column, name in enumerate(table.headers)}
    names = ("level", "repeat", "score", "input_tokens", "output_tokens", "cost_usd", "seconds")
    numbers = [_numbers(run, name) for name in names]
    turns, lost_turns, lost_seconds = (
        _numbers(run, name) for name in ("turns", "lost_turns", "lost_seconds")
    )
    cases, contents = (run.labels(table.find(name)) for name in ("case", "content"))
    for place, outcome in enumerate(run.outcomes):
        level, repeat, score, read, written, cost, seconds = (column[place] for column in numbers)
        if outcome == Outcome.INVALID or (score is None and outcome != Outcome.FAULT):
            continue
        # An export does not say which columns were tags and which measures, so each is offered as both.
        tags = {name: column[place] for name, column in texts.items() if column[place]}
        yield Trial(
            id=table.lines[run.rows[place]],
            case=cases[place],
            level=level or 0,
            repeat=round(repeat or 0),
            outcome=_OUTCOMES.get(outcome, Outcome.PASS if score == 1 else Outcome.WRONG),
            score=score,
            measures=_measures(tags),
            tags=tags,
            usage=Usage(_count(read), _count(written)),
            cost_usd=cost,
            seconds=seconds or 0,
            turns=_count(turns[place]) or 0,
            lost_turns=_count(lost_turns[place]) or 0,
            lost_seconds=lost_seconds[place],
            content=contents[place],
        )


def _measures(tags: dict[str, str]) -> Json:
    return {name: _measure(text) for name, text in tags.items()}


def _measure(text: str) -> bool | float | str:
    if text.casefold() in _BOOLEANS:
        return _BOOLEANS[text.casefold()]
    try:
        return float(text)
    except ValueError:
        return text


def _numbers(run: PlayerRun, name: str) -> list[float | None]:
    column = run.table.find(name)
    if column is None:
        return [None] * len(run.rows)
    return [None if math.isnan(number) else number for number in run.table.numbers(column)[run.rows].tolist()]


def _count(number: float | None) -> int | None:
    return None if number is None else round(number)
