"""One flat record for each trial."""

from collections.abc import Iterator
from typing import Any

from ogive.analysis.study import Study, StudyRow
from ogive.core.study_records import Condition
from ogive.core.transcripts import Trial
from ogive.families.registry import is_question_file

COLUMNS = (
    *("player", "family", "trial", "case", "level", "outcome", "score"),
    *("input_tokens", "output_tokens", "reasoning_tokens", "cost_usd"),
)


def trial_records(study: Study) -> Iterator[dict[str, Any]]:
    return (trial_record(*pair) for pair in in_order(study))


def in_order(study: Study) -> list[tuple[StudyRow, Trial]]:
    pairs = [(row, trial) for row in study.rows for trial in row.trials]
    return sorted(pairs, key=lambda pair: pair[1].id)


def trial_record(row: StudyRow, trial: Trial) -> dict[str, Any]:
    return flat_record(row.condition, row.id, row.label, trial)


def flat_record(condition: Condition, condition_id: str, label: str, trial: Trial) -> dict[str, Any]:
    """The columns that every family has, then the scalars among this one's tags and measures."""
    usage = trial.usage
    record: dict[str, Any] = {
        "player": condition.player,
        "family": condition.family,
        "trial": trial.id,
        "case": trial.case,
        "level": trial.level,
        "outcome": trial.outcome.value,
        "score": trial.score,
        "input_tokens": usage.input_tokens,
        "output_tokens": usage.output_tokens,
        "reasoning_tokens": usage.reasoning_tokens,
        "cost_usd": trial.cost_usd,
        "cached_tokens": usage.cached_tokens,
        "label": label,
        "condition": condition_id,
        "schedule": condition.schedule,
        "repeat": trial.repeat,
        "seconds": None if condition.kind == "imported" else round(trial.seconds, 3),
        "turns": trial.turns,
        "tool_calls": trial.tool_calls,
        "reply_chars": trial.reply_chars,
        "reason": trial.reason,
        "family_version": condition.family_version,
        "content": trial.content,
        "lost_turns": trial.lost_turns,
        "lost_seconds": trial.lost_seconds,
    }
    if is_question_file(condition.family_name):  # Other families can say it themselves.
        record["guess_rate"] = condition.design.guess
    for name, value in {**trial.tags, **trial.measures}.items():
        if value is None or isinstance(value, str | int | float):
            record.setdefault(name, value)
    return record
