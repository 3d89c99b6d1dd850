"""One trial as text or JSON, from its prompt to its verdict."""

from collections.abc import Iterator
from typing import Any

from ogive.analysis.trial_record import TrialRecord
from ogive.core.cases import has_levels
from ogive.core.json_encoding import to_json
from ogive.core.number_format import dollars_text, level_text, number_text
from ogive.core.study_records import Receipt
from ogive.core.text import printable
from ogive.core.transcripts import Turn
from ogive.report.player_kinds import KIND_LABELS
from ogive.store.records import Attempt

_LOST = Receipt(fault="The run ended while this call was in flight.")


def transcript_text(record: TrialRecord, *, key: bool) -> str:
    lines = list(_lines(record))
    if key:
        lines += _part("key", to_json(record.case.key))
        lines += _part("evidence", to_json(record.transcript.evidence))
    return printable("\n".join(lines))


def transcript_json(record: TrialRecord, *, key: bool) -> dict[str, Any]:
    trial, transcript = record.trial, record.transcript
    fields = ("case", "level", "outcome", "score", "reason", "measures")
    found = {
        "player": record.condition.player,
        "family": record.condition.family,
        "trial": trial.id,
        **{name: getattr(trial, name) for name in fields},
        "system": record.condition.player_settings.get("system"),
        "template": record.condition.player_settings.get("template"),
        "prompt": transcript.as_shown(record.case.brief).prompt,
        "turns": [_turn_json(turn) for turn in transcript.turns],
        "ending": transcript.ending,
        "attempts": [_attempt_json(attempt) for attempt in record.attempts],
    }
    if key:
        found |= {"key": record.case.key, "evidence": transcript.evidence}
    return found


def _turn_json(turn: Turn) -> dict[str, Any]:
    fields = ("text", "reasoning", "calls", "finish", "usage", "model")
    return {
        **{name: getattr(turn.move, name) for name in fields},
        "results": turn.observation.results,
        "message": turn.observation.text,
        "facts": turn.facts,
        "seconds": turn.at,
    }


def _attempt_json(attempt: Attempt) -> dict[str, Any]:
    receipt = attempt.receipt or _LOST
    return {
        "turn": attempt.call.turn,
        "purpose": attempt.call.purpose,
        "fault": None if receipt.move else receipt.fault,
        "cost_usd": receipt.cost_usd,
        "raw": receipt.raw,
    }


def _lines(record: TrialRecord) -> Iterator[str]:
    condition, trial, transcript = record.condition, record.trial, record.transcript
    kind = KIND_LABELS.get(condition.kind)
    player = f"{condition.player} ({kind})" if kind else condition.player
    task = condition.family
    if has_levels(condition.dial):
        task += f", level {level_text(trial.level)}"
    yield f"Trial {trial.id}: {player} on {task}"
    for name in ("system", "template"):
        if condition.player_settings.get(name):
            yield from _part(name, condition.player_settings[name])
    yield from _part("prompt", transcript.as_shown(record.case.brief).prompt)
    for number, turn in enumerate(transcript.turns):
        yield from _failed_attempts(record, number)
        yield from _turn(turn)
    yield from _failed_attempts(record, len(transcript.turns))

    graded = record.verdict
    verdict = [f"{graded.outcome}, score {number_text(graded.score)}. {graded.reason}"]
    if trial.outcome is not graded.outcome:
        verdict.append(f"Labelled invalid, so it is not counted: {trial.reason}")
    took = "" if condition.kind == "imported" else f" after {transcript.seconds:.1f} s"
    verdict.append(f"Ended: {transcript.ending}{took}. {transcript.why}".strip())
    if condition.kind != "baseline":
        tokens = f"{number_text(trial.usage.input_tokens)} in, {number_text(trial.usage.output_tokens)} out"
        verdict.append(f"Tokens: {tokens}. Cost: {dollars_text(trial.cost_usd)}.")
    verdict += [f"{name}: {to_json(value)}" for name, value in trial.measures.items() if value is not None]
    yield from _part("verdict", "\n".join(verdict))


def _turn(turn: Turn) -> Iterator[str]:
    move = turn.move
    if move.reasoning:
        yield from _part("reasoning", move.reasoning)
    if move.text or not move.calls:
        yield from _part("reply", move.text or "(blank)")
    for number, call in enumerate(move.calls):
        yield from _part(f"call: {call.name}", call.arguments)
        for result in turn.observation.results[number : number + 1]:
            yield from _part("result", result)
    if turn.observation.text:
        yield from _part("message", turn.observation.text)


def _failed_attempts(record: TrialRecord, turn: int) -> Iterator[str]:
    for attempt in record.attempts:
        if attempt.call.turn == turn and not (attempt.receipt and attempt.receipt.move):
            yield from _part("failed attempt", (attempt.receipt or _LOST).fault)


def _part(title: str, body: str) -> Iterator[str]:
    yield f"\n--- {title} ---"
    # Indented, so that nothing a model wrote can pass for a heading.
    yield from (f"  {line}" for line in body.rstrip().split("\n"))
