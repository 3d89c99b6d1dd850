"""A transcript as Inspect's viewer shows one."""

from dataclasses import replace

from inspect_ai.model import ChatMessage, ChatMessageSystem, ChatMessageUser, ModelOutput, StopReason

from ogive.core.cases import Brief
from ogive.core.moves import Finish, Json, Move
from ogive.core.sampling import Sampling
from ogive.core.study_records import Condition
from ogive.core.transcripts import Transcript
from ogive.providers.conversation import history_of
from ogive.providers.inspect import exchange_messages

_STOP_REASONS: dict[Finish, StopReason] = {
    Finish.COMPLETE: "stop",
    Finish.TRUNCATED: "max_tokens",
    Finish.REFUSED: "content_filter",
}


def shown_messages(brief: Brief, transcript: Transcript, condition: Condition) -> list[ChatMessage]:
    system, template = condition.player_settings.get("system"), condition.player_settings.get("template")
    messages: list[ChatMessage] = [ChatMessageSystem(content=system)] if system else []
    prompt = Sampling(template=template).wrapped(transcript.as_shown(brief).prompt)
    messages.append(ChatMessageUser(content=prompt))
    for turn, exchange in zip(transcript.turns, history_of(transcript.turns), strict=True):
        echo = {"inspect": _assistant_message(turn.move)}
        messages.extend(exchange_messages(replace(exchange, echo=echo, user_text=turn.observation.text)))
    return messages


def last_output(model: str, transcript: Transcript) -> ModelOutput:
    if not transcript.turns:
        return ModelOutput(model=model)
    move = transcript.turns[-1].move
    return ModelOutput.from_content(model, move.text, _STOP_REASONS[move.finish])


def _assistant_message(move: Move) -> Json:
    thought = [{"type": "reasoning", "reasoning": move.reasoning}] if move.reasoning else []
    return {"content": [*thought, {"type": "text", "text": move.text}], "source": "generate"}
