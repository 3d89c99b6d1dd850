"""A study as Inspect's logs, one for each row."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from inspect_ai.log import (
    EvalConfig,
    EvalDataset,
    EvalError,
    EvalLog,
    EvalMetric,
    EvalResults,
    EvalSample,
    EvalScore,
    EvalSpec,
    EvalStats,
    write_eval_log,
)
from inspect_ai.model import ModelUsage

from ogive.adapters.inspect.messages import last_output, shown_messages
from ogive.adapters.inspect.scoring import headline_values, score_of, stored_trial
from ogive.analysis.export import trial_record
from ogive.analysis.study import Study, StudyRow
from ogive.core.transcripts import Outcome, Trial
from ogive.store.folder import reading
from ogive.store.reader import StoreReader

_SCORER = "verdict"


def eval_files(study: Study) -> Iterator[tuple[str, bytes]]:
    """The name and content of a log for each row that has trials. A row's name never changes."""
    with reading(study.folder) as store, TemporaryDirectory() as scratch:
        for row in (row for row in study.rows if row.trials):
            parts = row.condition.family, row.condition.player, row.id
            name = "_".join(re.sub(r"[^A-Za-z0-9.]+", "-", part)[:60] for part in parts) + ".eval"
            write_eval_log(_log(study, row, store), Path(scratch, name))
            yield name, Path(scratch, name).read_bytes()


def _log(study: Study, row: StudyRow, store: StoreReader) -> EvalLog:
    condition, samples = row.condition, [_sample(row, trial, store) for trial in row.trials]
    spec = EvalSpec(
        created=study.created,
        task=f"ogive/{condition.family.partition(':')[0]}",
        task_id=row.id,
        task_display_name=condition.family,
        task_version=condition.family_version,
        task_args=dict(condition.options),
        dataset=EvalDataset(samples=len(samples), sample_ids=[trial.id for trial in row.trials]),
        model=row.label,
        config=EvalConfig(),
        metadata={"ogive": row.plan.version, **condition.distinctions()},
    )
    usages = [usage for sample in samples for usage in sample.model_usage.values()]
    total = {row.label: sum(usages[1:], usages[0])} if len(usages) == len(samples) else {}
    # A study may be resumed days later, so the duration shown is that of its trials, end to end.
    played = timedelta(seconds=sum(trial.seconds for trial in row.trials))
    completed = (datetime.fromisoformat(study.created) + played).isoformat()
    return EvalLog(
        status="success",
        eval=spec,
        results=_results(row),
        stats=EvalStats(started_at=study.created, completed_at=completed, model_usage=total),
        samples=samples,
    )


def _results(row: StudyRow) -> EvalResults:
    scored = row.played().trials
    values = headline_values(row.condition, row.family, scored)
    metrics = {name: EvalMetric(name=name, value=value) for name, value in values.items()}
    score = EvalScore(name=_SCORER, scorer=_SCORER, scored_samples=len(scored), metrics=metrics)
    return EvalResults(total_samples=len(row.trials), completed_samples=len(scored), scores=[score])


def _sample(row: StudyRow, trial: Trial, store: StoreReader) -> EvalSample:
    """A trial as a sample, without the case's world or key."""
    brief, transcript = store.case_of(trial.id).brief, store.transcript(trial.id)
    scores, error = None, None
    if trial.outcome is Outcome.FAULT:
        error = EvalError(message=trial.reason, traceback="", traceback_ansi=trial.reason)
    else:
        scores = {_SCORER: score_of(stored_trial(row.condition, trial))}
    return EvalSample(
        id=trial.id,
        epoch=1,
        input=transcript.as_shown(brief).prompt,
        target="",
        messages=shown_messages(brief, transcript, row.condition),
        output=last_output(row.label, transcript),
        scores=scores,
        error=error,
        metadata=trial_record(row, trial),
        model_usage=_usage(row.label, trial),
        total_time=trial.seconds,
        working_time=trial.seconds,
    )


def _usage(model: str, trial: Trial) -> dict[str, ModelUsage]:
    """A trial's usage by model. Inspect has no unknown count, and keeps cached tokens out of the input."""
    usage = trial.usage
    if usage.input_tokens is None or usage.output_tokens is None:
        return {}
    counted = ModelUsage(
        input_tokens=usage.input_tokens - (usage.cached_tokens or 0) - (usage.cache_write_tokens or 0),
        output_tokens=usage.output_tokens,
        total_tokens=usage.input_tokens + usage.output_tokens,
        input_tokens_cache_read=usage.cached_tokens,
        input_tokens_cache_write=usage.cache_write_tokens,
        reasoning_tokens=usage.reasoning_tokens,
        total_cost=trial.cost_usd,
    )
    return {model: counted}
