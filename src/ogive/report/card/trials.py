"""The list of trials and their transcripts, as data that the page's script shows."""

from collections.abc import Sequence
from contextlib import closing
from shlex import quote

from markupsafe import Markup

from ogive.analysis.card import CardData
from ogive.analysis.card_parts import Row
from ogive.analysis.example_trials import MAX_LISTED_REASON, ListedTrial, Passage, excerpts
from ogive.core.number_format import dollars_text
from ogive.core.text import clip, counted, printable
from ogive.core.transcripts import Outcome
from ogive.report.card.findings import trials_finding
from ogive.report.card.row_styles import RowStyles
from ogive.report.markup import Content, embedded_json, tag, tag_pieces
from ogive.report.page import finding_html
from ogive.report.terms import explained

# Together these keep a card of any study small enough to send by mail.
_MAX_LISTED = 50_000
_REASON_BYTES = 1_200_000
_TRANSCRIPT_BYTES = 3_500_000
_MAX_TRANSCRIPTS = 2_000
_MIN_PASSAGE_CHARS, _MAX_PASSAGE_CHARS = 4_000, 60_000  # Fewer trials get more each.

_OUTCOMES = list(Outcome)
_GROUPS = {
    "failed": [outcome for outcome in Outcome if outcome.failed],
    "unscored": [outcome for outcome in Outcome if not outcome.scored],
}
# Each column's name in the script, its heading, and its class.
_COLUMNS = (
    ("trial", "Trial", None),
    ("player", "Player", "name"),
    ("family", "Family", "name"),
    ("level", "Level", "number"),
    ("item", "Item", "name"),
    ("outcome", "Outcome", "outcome"),
    ("score", "Score", "number"),
    ("tokens", "Tokens out", "number"),
    ("cost", "Cost", "number"),
    ("reason", "Reason", "long"),
)
_MAX_ITEM_CHARS = 60
_COMMA = Markup(",")


class _StringTable:
    """Strings kept once each, as JSON, and the bytes that they take on the page."""

    def __init__(self) -> None:
        self._numbers = {embedded_json(""): 0}
        self.size = 0

    def __contains__(self, text: str) -> bool:
        return embedded_json(text) in self._numbers

    def number(self, text: str) -> int:
        encoded = embedded_json(text)
        if encoded not in self._numbers:
            self._numbers[encoded] = len(self._numbers)
            self.size += len(encoded.encode())
        return self._numbers[encoded]

    def as_field(self, name: str) -> list[Markup]:
        """A JSON object's field and its comma, in pieces: each join would copy megabytes."""
        pieces = [piece for text in self._numbers for piece in (_COMMA, text)]
        return [Markup('"%s":[') % name, *pieces[1:], Markup("],")]

    def passages(self, passages: Sequence[Passage]) -> list[list[int]]:
        return [[self.number(part) for part in passage] for passage in passages]


def trials_section(
    card: CardData, styles: RowStyles, *, public: bool, on_demand: bool = False
) -> list[str] | None:
    entries = card.listed_trials
    if on_demand:
        entries = sorted(entries, key=lambda entry: -entry.trial.id)
    if not entries:
        return None
    listed, reasons, texts = entries[:_MAX_LISTED], _StringTable(), _StringTable()
    has_levels = [family.has_levels for family in card.families for _ in family.rows]
    trials = [_listing(entry, reasons, has_level=has_levels[entry.row]) for entry in listed]
    shown = {"level": any(has_levels), "item": any(trial[-1] for trial in trials), "reason": not public}
    transcripts: list[object] = []
    if public:
        omissions = _public_note(len(entries), len(listed))
    elif on_demand:
        omissions = _on_demand_note(len(entries), len(listed))
    else:
        transcripts, cut = _transcripts(card.rows, listed, texts)
        omissions = _omissions(len(entries), len(listed), len(transcripts), cut, reasons.size > _REASON_BYTES)
    data = {
        "rows": [_row(row, styles) for row in card.rows],
        "outcomes": _OUTCOMES,
        "groups": _GROUPS,
        "trials": trials,
        "transcripts": transcripts,  # Of the first so many trials.
        "public": public,
    }
    fields = [Markup("{"), reasons.as_field("reasons"), texts.as_field("texts"), embedded_json(data)[1:]]
    return tag_pieces(
        "section",
        tag("h2", "Trials"),
        finding_html(trials_finding(card)),
        tag("p", omissions, class_="prose soft", id="omissions"),
        tag("noscript", tag("p", "The list needs JavaScript. Without it, use ogive export.")),
        _viewer([column for column in _COLUMNS if shown.get(column[0], True)]),
        tag_pieces("script", fields, type="application/json", id="trial-data"),
        id="trials",
    )


def _row(row: Row, styles: RowStyles) -> dict[str, object]:
    folder = printable(quote(str(row.source.folder)))
    return {**styles.names(row), "study": styles.study_number(row), "folder": folder}


def _listing(entry: ListedTrial, reasons: _StringTable, *, has_level: bool) -> tuple[object, ...]:
    trial = entry.trial
    reason = printable(clip(trial.reason, MAX_LISTED_REASON))
    item = trial.tags.get("item")
    kept = reasons.size <= _REASON_BYTES or reason in reasons
    return (
        entry.row,
        trial.id,
        trial.level if has_level else None,
        _OUTCOMES.index(trial.outcome),
        trial.score and round(trial.score, 6),
        trial.usage.output_tokens,
        dollars_text(trial.cost_usd),
        reasons.number(reason) if kept else None,
        None if item is None else printable(clip(str(item), _MAX_ITEM_CHARS)),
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
            transcripts.append([excerpt.whole, texts.passages(excerpt.lead), texts.passages(excerpt.rest)])
            if not excerpt.whole:
                cut += 1
            overhead += len(embedded_json(transcripts[-1]))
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


def _on_demand_note(total: int, listed: int) -> Content:
    note = "Each transcript is read from the study when you open it."
    if listed < total:
        note += f" This page lists the latest {listed:,} of the {total:,} trials."
    return note


def _viewer(columns: Sequence[tuple[str, str, str | None]]) -> Markup:
    """The empty filters and table, which the script fills."""
    names = {
        "player": "Player",
        "family": "Family",
        "low": "Level from",
        "high": "Level to",
        "outcome": "Outcome",
    }
    filters = [tag("label", tag("span", label), tag("select", name=name)) for name, label in names.items()]
    clear = tag("button", "Clear", type="button", id="clear")
    headings = (
        tag("th", explained(heading), scope="col", class_=kind, data_field=name)
        for name, heading, kind in columns
    )
    table = tag("table", tag("thead", tag("tr", headings)), tag("tbody"), id="list", class_="stacked")
    pager = [tag("button", label, id=label.lower()) for label in ("Previous", "Next")]
    return tag(
        "div",
        tag("form", filters, clear, id="filters", class_="controls filters"),
        tag("p", id="matches", role="status"),
        tag("div", table, class_="scroll", role="group", aria_label="Trials", tabindex=0),
        tag("p", pager, class_="controls pager"),
        hidden=True,
        data_needs_script=True,
    )


def transcript_dialog() -> Markup:
    """It stands outside the page's content, so that it stays open when that is replaced."""
    buttons = (
        tag("button", "←", id="earlier", aria_label="The trial before"),
        tag("button", "→", id="later", aria_label="The trial after"),
        tag("button", "Close", id="close"),
    )
    bar = tag("div", tag("h3", id="transcript-title"), tag("div", buttons), class_="bar")
    passages = tag("div", id="passages", tabindex=0, role="group", aria_label="Transcript")
    return tag("dialog", bar, passages, id="transcript", aria_labelledby="transcript-title")
