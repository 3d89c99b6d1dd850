"""ogive's own trials, back from a table: as the study stored them, or as far as an export keeps them."""

import math
from collections.abc import Iterator

from ogive.analysis.importers.player_runs import PlayerRun
from ogive.core.moves import Json, Usage
from ogive.core.transcripts import Outcome, Trial

_SCORED = {outcome.value: outcome for outcome in Outcome if outcome.scored}
_BOOLEANS = {"true": True, "false": False}


def trials_of(run: PlayerRun) -> list[Trial]:
    """A study's trials, unscored ones too, or an export's scored ones."""
    if run.study_row:
        chosen = {run.table.lines[row] for row in run.rows}
        return [trial for trial in run.study_row.trials if trial.id in chosen]
    return list(_exported(run))


def _exported(run: PlayerRun) -> Iterator[Trial]:
    table = run.table
    texts = {name: run.labels(column) for column, name in enumerate(table.headers)}
    names = ("level", "repeat", "score", "input_tokens", "output_tokens", "cost_usd", "seconds")
    numbers = [run.numbers(table.find(name)).tolist() for name in names]
    cases, contents = (run.labels(table.find(name)) for name in ("case", "content"))
    for place, outcome in enumerate(run.outcomes):
        level, repeat, score, read, written, cost, seconds = (_known(column[place]) for column in numbers)
        if score is None:
            continue
        # An export does not say which columns were tags and which measures, so each is offered as both.
        tags = {name: column[place] for name, column in texts.items() if column[place]}
        yield Trial(
            id=table.lines[run.rows[place]],
            case=cases[place],
            level=level or 0,
            repeat=round(repeat or 0),
            outcome=_SCORED.get(outcome, Outcome.PASS if score == 1 else Outcome.WRONG),
            score=score,
            measures=_measures(tags),
            tags=tags,
            usage=Usage(_count(read), _count(written)),
            cost_usd=cost,
            seconds=seconds or 0,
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


def _known(number: float) -> float | None:
    return None if math.isnan(number) else number


def _count(number: float | None) -> int | None:
    return None if number is None else round(number)
