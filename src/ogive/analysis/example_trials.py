"""The trials behind a card's numbers: which are most worth showing, and what to quote from each."""

import json
from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack
from itertools import zip_longest
from typing import Literal, NamedTuple

from ogive.analysis.card_parts import Row
from ogive.core.moves import Finish, Json
from ogive.core.text import counted, printable
from ogive.core.transcripts import STATED_LIMITS, Outcome, Transcript, Trial, Turn
from ogive.store.folder import reading
from ogive.store.reader import StoreReader

MAX_LISTED_REASON = 400  # The most characters of a reason that a list of trials holds.
_GOLDEN = 0.6180339887  # Its multiples fall evenly between whole numbers, however many are taken.
_PASSAGES = 6  # A long episode may take this many times the room of one passage.
_MAX_LAST_MOVE = 3  # In passages, since one move may hold any number of calls.
_LONG_FIELD = 200
_HEADING_CHARS = 40  # What even an empty passage takes, for its heading.


class ListedTrial(NamedTuple):
    row: int  # Its place in the card's rows.
    trial: Trial


class Passage(NamedTuple):
    kind: Literal["prompt", "reasoning", "reply", "call", "result", "key", "record", "gap"]
    heading: str
    text: str


class TrialExcerpt(NamedTuple):
    lead: Sequence[Passage]  # The task, the player's last move and the key.
    rest: Sequence[Passage]
    whole: bool


def interleaved_trials(rows: Sequence[Row]) -> list[ListedTrial]:
    """Every trial, so that any start of the list has each row's each outcome, from all over the study."""
    groups = defaultdict(list)
    for index, row in enumerate(rows):
        for trial in row.source.trials:
            groups[index, trial.outcome].append(ListedTrial(index, trial))
    spread = [sorted(group, key=lambda entry: entry.trial.id * _GOLDEN % 1) for group in groups.values()]
    return [entry for listed in zip_longest(*spread) for entry in listed if entry]


def excerpts(
    rows: Sequence[Row], listed: Sequence[ListedTrial], room: int
) -> Generator[TrialExcerpt, None, None]:
    """Transcripts, read one at a time, in which no passage is much over `room` characters."""
    with ExitStack() as stack:
        folders = dict.fromkeys(row.source.folder for row in rows)
        stores = {folder: stack.enter_context(reading(folder)) for folder in folders}
        for entry in listed:
            yield excerpt(stores[rows[entry.row].source.folder], entry.trial, room)


def excerpt(store: StoreReader, trial: Trial, room: int) -> TrialExcerpt:
    case, transcript = store.case_of(trial.id), store.transcript(trial.id)
    turns = [list(_turn(*pair, transcript)) for pair in enumerate(transcript.turns, 1)]
    last_move = [each for turn in turns[-1:] for each in turn if each.kind in ("reply", "call")]
    last_move = last_move[-_MAX_LAST_MOVE:]
    play = [each for turn in turns for each in turn]
    # An episode keeps its last move in its place too. A lone reply needs no second showing.
    if len(turns) == 1:
        play = [each for each in play if each.kind != "reply" or each not in last_move]
    records = list(_records(transcript, trial))
    if trial.outcome is Outcome.INVALID:
        verdict, _ = store.verdict(trial.id)
        if verdict.outcome.scored:
            text = f"{verdict.outcome}: {verdict.reason}"
            records.insert(0, Passage("record", "Verdict before the label", text))
    prompt = transcript.as_shown(case.brief).prompt
    lead = [Passage("prompt", "Task", prompt), *last_move]
    if case.key:
        lead.append(Passage("key", "Key", _record_text(case.key)))
    kept = _both_ends(play, room)
    rest = [*kept, *records]
    whole = kept == play and all(len(each.text) <= room for each in (*lead, *rest))
    return TrialExcerpt([_shortened(p, room) for p in lead], [_shortened(p, room) for p in rest], whole)


def _turn(number: int, turn: Turn, transcript: Transcript) -> Iterator[Passage]:
    move, results = turn.move, turn.observation.results
    when = f", turn {number}" if len(transcript.turns) > 1 else ""
    if move.reasoning:
        yield Passage("reasoning", f"Reasoning{when}", move.reasoning)
    if move.text or not move.calls:
        finish = "" if move.finish is Finish.COMPLETE else f" ({move.finish})"
        yield Passage("reply", f"Reply{when}{finish}", move.text)
    for index, call in enumerate(move.calls):
        yield Passage("call", f"Call of {printable(call.name[:80])}{when}", _arguments(call.arguments))
        if index < len(results):
            yield Passage("result", "Result", results[index])
    if turn.observation.text:
        yield Passage("result", "Message to the player", turn.observation.text)


def _arguments(written: str) -> str:
    """A lone string, such as a shell command, without its quoting. Anything else as it was written."""
    try:
        ((name, value),) = json.loads(written).items()
    except (ValueError, AttributeError, RecursionError):
        return written
    return f"{name}: {value}" if isinstance(value, str) else written


def _records(transcript: Transcript, trial: Trial) -> Iterator[Passage]:
    if len(trial.reason) > MAX_LISTED_REASON:
        yield Passage("record", "The reason in full", trial.reason)
    yield Passage("record", f"Ending: {transcript.ending}", transcript.why)
    left_behind = {name: value for name, value in transcript.evidence.items() if name != STATED_LIMITS}
    records: dict[str, Json] = {
        "Measures": {**trial.tags, **trial.measures},
        "What the player left behind": left_behind,
    }
    for heading, record in records.items():
        if record:
            yield Passage("record", heading, _record_text(record))


def _record_text(record: Json) -> str:
    """A line for each field, the long ones last: an answer is short, and what backs it is long."""
    lines = (f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in record.items())
    return "\n".join(sorted(lines, key=lambda line: len(line) > _LONG_FIELD))


def _both_ends(play: Sequence[Passage], room: int) -> Sequence[Passage]:
    """A long episode's opening and its close."""

    def fitting(passages: Sequence[Passage]) -> int:
        left = room * _PASSAGES // 2
        for count, passage in enumerate(passages):
            left -= min(len(passage.text), room) + _HEADING_CHARS
            if left < 0:
                return count
        return len(passages)

    first, last = fitting(play), len(play) - fitting(play[::-1])
    if first >= last:
        return play
    return [*play[:first], Passage("gap", f"{counted(last - first, 'passage')} left out", ""), *play[last:]]


def _shortened(passage: Passage, room: int) -> Passage:
    """The passage with its middle cut, since an answer comes last."""
    text, half = passage.text, room // 2
    if len(text) > room:
        text = f"{text[:half]}\n\n[… {len(text) - 2 * half:,} characters left out …]\n\n{text[-half:]}"
    return passage._replace(text=printable(text))
