"""The list of trials and their transcripts, as data that the page's script shows."""

import json
from collections.abc import Sequence
from contextlib import closing
from shlex import quote

from markupsafe import Markup

from ogive.analysis.card import CardData
from ogive.analysis.card_parts import Row
from ogive.analysis.example_trials import MAX_LISTED_REASON, ListedTrial, excerpts
from ogive.core.number_format import dollars_text
from ogive.core.text import clip, counted, printable
from ogive.core.transcripts import Outcome
from ogive.report.markup import Content, tag, tag_pieces

# Together these keep a card of any study small enough to send by mail.
_MAX_LISTED = 50_000
_REASON_BYTES = 1_200_000
_TRANSCRIPT_BYTES = 3_500_000
_MAX_TRANSCRIPTS = 2_000
_MIN_PASSAGE_CHARS, _MAX_PASSAGE_CHARS = 4_000, 60_000  # Fewer trials get more each.

_OUTCOMES = list(Outcome)
_COLUMNS = ("Trial", "Player", "Family", "Level", "Outcome", "Score", "Tokens out", "Cost")


class _StringTable:
    """Strings kept once each, and the bytes that they take on the page."""

    def __init__(self) -> None:
        self.numbers = {"": 0}
        self.size = 0

    def number(self, text: str) -> int:
        if text not in self.numbers:
            self.numbers[text] = len(self.numbers)
            self.size += len(_embedded(text).encode())
        return self.numbers[text]


def trials_section(card: CardData, *, public: bool) -> list[str] | None:
    entries = card.listed_trials
    if not entries:
        return None
    listed, reasons, texts = entries[:_MAX_LISTED], _StringTable(), _StringTable()
    trials = [_listing(entry, reasons) for entry in listed]
    transcripts: list[object] = []
    if public:
        omissions = _public_note(len(entries), len(listed))
    else:
        transcripts, cut = _transcripts(card.rows, listed, texts)
        omissions = _omissions(len(entries), len(listed), len(transcripts), cut, reasons.size > _REASON_BYTES)
    data = {
        "rows": [_row(row) for row in card.rows],
        "outcomes": _OUTCOMES,
        "trials": trials,
        "reasons": list(reasons.numbers),
        "transcripts": transcripts,  # Of the first so many trials.
        "texts": list(texts.numbers),
        "public": public,
    }
    return tag_pieces(
        "section",
        tag("h2", "Trials"),
        tag("p", omissions, class_="prose", id="omissions"),
        tag("noscript", tag("p", "The list needs JavaScript. Without it, use ogive export.")),
        _viewer(_COLUMNS if public else (*_COLUMNS, "Reason")),
        tag_pieces("script", _embedded(data), type="application/json", id="trial-data"),
        id="trials",
    )


def _embedded(value: object) -> Markup:
    """JSON that nothing in it can end or escape from, inside a script element."""
    return Markup(json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"))


def _row(row: Row) -> dict[str, str]:
    source = row.source
    names = {"player": source.label, "family": source.condition.family, "folder": quote(str(source.folder))}
    return {key: printable(name) for key, name in names.items()}


def _listing(entry: ListedTrial, reasons: _StringTable) -> tuple[object, ...]:
    trial = entry.trial
    reason = printable(clip(trial.reason, MAX_LISTED_REASON))
    kept = reasons.size <= _REASON_BYTES or reason in reasons.numbers
    return (
        entry.row,
        trial.id,
        trial.level,
        _OUTCOMES.index(trial.outcome),
        trial.score and round(trial.score, 6),
        trial.usage.output_tokens,
        dollars_text(trial.cost_usd),
        reasons.number(reason) if kept else None,
    )


def _transcripts(
    rows: Sequence[Row], entries: Sequence[ListedTrial], texts: _StringTable
) -> tuple[list[object], int]:
    """As many transcripts as there is room for, and how many of those are shortened."""
    room = min(max(_TRANSCRIPT_BYTES // (2 * len(entries)), _MIN_PASSAGE_CHARS), _MAX_PASSAGE_CHARS)
    transcripts: list[object] = []
    cut = overhead = 0
    with closing(excerpts(rows, entries[:_MAX_TRANSCRIPTS], room)) as found:
        for excerpt in found:
            passages = [[texts.number(part) for part in passage] for passage in excerpt.passages]
            transcripts.append([excerpt.whole, passages])
            if not excerpt.whole:
                cut += 1
            overhead += len(_embedded(transcripts[-1]))
            if texts.size + overhead > _TRANSCRIPT_BYTES:
                break
    return transcripts, cut


def _omissions(total: int, listed: int, transcripts: int, cut: int, reasons_cut: bool) -> Content:
    if transcripts == total and not cut:
        return "Every trial is here, with its transcript."
    left_out = []
    if listed < total:
        left_out.append(f"lists {listed:,} of the {total:,} trials")
    if reasons_cut:
        left_out.append("gives the reasons of only some verdicts")
    if transcripts < total:
        left_out.append(
            f"holds {transcripts:,} of the {total:,} transcripts, spread over players and outcomes"
        )
    if cut:
        left_out.append(f"shortens {counted(cut, 'transcript')}")
    return [
        f"To stay small, this card {', and '.join(left_out)}. Its figures use every trial. ",
        [tag("code", "ogive show DIR TRIAL"), " prints any transcript whole, and "],
        [tag("code", "ogive export DIR"), " lists every trial."],
    ]


def _public_note(total: int, listed: int) -> Content:
    note = "This public card leaves out the cases, their keys, the transcripts and the verdicts' reasons."
    if listed < total:
        note += f" To stay small, it lists {listed:,} of the {total:,} trials."
    return note


def _viewer(columns: Sequence[str]) -> Markup:
    """The empty filters, table and transcript view, which the script fills."""
    names = {
        "player": "Player",
        "family": "Family",
        "low": "Level from",
        "high": "Level to",
        "outcome": "Outcome",
    }
    filters = [tag("label", tag("span", label), tag("select", name=name)) for name, label in names.items()]
    head = tag("thead", tag("tr", (tag("th", column, scope="col") for column in columns)))
    pager = [tag("button", label, id=label.lower()) for label in ("Previous", "Next")]
    bar = tag("header", tag("h3", id="transcript-title"), tag("button", "Close", id="close"))
    return tag(
        "div",
        tag("form", filters, tag("button", "Clear", type="reset"), id="filters", class_="controls"),
        tag("p", id="matches", role="status"),
        tag("div", tag("table", head, tag("tbody"), id="list"), class_="scroll"),
        tag("p", pager, class_="controls pager"),
        tag("dialog", bar, tag("div", id="passages"), id="transcript", aria_labelledby="transcript-title"),
        hidden=True,
        data_needs_script=True,
    )
