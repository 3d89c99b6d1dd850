"""Each trial's conversation, as chat messages in OpenAI's form."""

from collections.abc import Iterator
from typing import Any

from ogive.analysis.export import COLUMNS, in_order, trial_record
from ogive.analysis.study import Study, StudyRow
from ogive.core.cases import Brief
from ogive.core.json_encoding import as_stored
from ogive.core.sampling import Sampling
from ogive.core.text_moves import typing_help
from ogive.core.transcripts import TYPING_HELP, Transcript, Trial, Turn
from ogive.providers.conversation import Exchange, history_of
from ogive.store.folder import reading
from ogive.store.reader import StoreReader

# An export's other columns, such as the grader's reason, may give the answer away.
_COLUMNS = (*COLUMNS, "label", "repeat")


def chat_transcripts(study: Study, *, key: bool = False) -> Iterator[dict[str, Any]]:
    with reading(study.folder) as store:
        for row, trial in in_order(study):
            yield chat_transcript(store, row, trial, key=key)


def chat_transcript(store: StoreReader, row: StudyRow, trial: Trial, *, key: bool = False) -> dict[str, Any]:
    case, transcript, flat = store.case_of(trial.id), store.transcript(trial.id), trial_record(row, trial)
    record = {name: flat[name] for name in _COLUMNS}
    record["messages"] = list(_messages(row, transcript.as_shown(case.brief), transcript))
    record["tools"] = [{"type": "function", "function": as_stored(tool)} for tool in case.brief.tools]
    if key:
        record |= {"key": case.key, "reason": trial.reason}
    return record


def _messages(row: StudyRow, brief: Brief, transcript: Transcript) -> Iterator[dict[str, Any]]:
    settings, task = row.condition.player_settings, brief.prompt
    if settings.get("system"):
        yield {"role": "system", "content": settings["system"]}
    if row.condition.kind == "function":  # It types its calls, and is told how.
        how = transcript.evidence.get(TYPING_HELP)
        if how is None:  # The first release did not store it.
            how = row.family.typing_help(brief) if row.family else typing_help(brief)
        task = f"{task}\n\n{how}".strip()
    yield {"role": "user", "content": Sampling(template=settings.get("template")).wrapped(task)}
    for turn, sent in zip(transcript.turns, history_of(transcript.turns), strict=True):
        yield from _turn_messages(turn, sent, last=turn is transcript.turns[-1])


def _turn_messages(turn: Turn, sent: Exchange, *, last: bool) -> Iterator[dict[str, Any]]:
    """`sent` is the turn as later requests held it. A call keeps the arguments that the player wrote."""
    message: dict[str, Any] = {"role": "assistant", "content": turn.move.text}
    if turn.move.reasoning:
        message["reasoning_content"] = turn.move.reasoning
    if sent.calls:
        message["tool_calls"] = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": own.arguments}}
            for call, own in zip(sent.calls, turn.move.calls, strict=True)
        ]
    yield message
    # A last call that was cut off never ran, and has no result.
    results = turn.observation.results if last else sent.results
    for call, result in zip(sent.calls, results, strict=False):
        yield {"role": "tool", "tool_call_id": call.id, "content": result}
    if sent.user_text and not last:
        yield {"role": "user", "content": sent.user_text}
