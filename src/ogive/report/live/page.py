"""The live card's page: the usual card, under a section on what the run is doing."""

from collections.abc import Iterator
from pathlib import Path

from markupsafe import Markup

from ogive.analysis.activity import MAX_SHOWN, Activity
from ogive.analysis.card import CardData
from ogive.analysis.card_parts import Row
from ogive.analysis.study import Study
from ogive.core.cases import has_levels
from ogive.core.number_format import dollars_text, level_text
from ogive.core.text import clip, counted
from ogive.report import phrases
from ogive.report.card.trials import transcript_dialog
from ogive.report.html import CARD_SCRIPTS, card_content
from ogive.report.markup import Content, tag
from ogive.report.page import document_pieces

_MAX_FAULT_CHARS = 240
_PROVISIONAL = (
    "The results below are provisional. Trials in flight count as unfinished, "
    "and any advice to run again is for when this run has ended."
)


def live_html(card: CardData, activity: Activity, *, running: bool, version: int) -> str:
    details = tag(
        "div",
        _listing("In flight" if running else "Left unfinished", "open-trials", _open(activity, running)),
        _listing("Latest transcripts", "latest", _latest(activity)),
        _listing("Latest failed calls", "failed-calls", _failed_calls(activity)),
        class_="live-lists",
    )
    provisional = tag("p", _PROVISIONAL, class_="soft provisional") if running else None
    section = _section(version, _totals(card.studies[0], activity, running), details, provisional)
    return _document(f"ogive: {phrases.title(card)}", card_content(card, live=section))


def waiting_html(folder: Path, version: int) -> str:
    note = f"There is no study to show in {folder} yet. This page will follow the run that starts there."
    header = tag("header", tag("h1", "Waiting for a study"))
    return _document("ogive: waiting", [header, tag("main", _section(version, tag("p", note)))])


def _document(title: str, content: Content) -> str:
    styles, scripts = ["card.css", "live.css"], [*CARD_SCRIPTS, "live.js"]
    dialog = transcript_dialog()
    return "".join(document_pieces(title, content, dialog, styles=styles, scripts=scripts, connects=True))


def _section(version: int, *content: Content) -> Markup:
    """The script fills in the state, which changes sooner than the page."""
    bar = tag(
        "div",
        tag("h2", "Live", id="run-state"),
        tag("p", id="live-note", role="status", class_="soft"),
        tag("button", "Pause", type="button", id="pause", class_="controls"),
        class_="live-bar",
    )
    no_script = tag("noscript", tag("p", "Without JavaScript, reload the page to update it."))
    return tag("section", bar, no_script, content, id="live", data_version=version)


def _totals(study: Study, activity: Activity, running: bool) -> Markup:
    spending = study.spending
    calls = f"{spending.failed_calls:,} of {counted(spending.calls, 'call')} failed"
    totals = {
        "scored": ("Scored trials", f"{activity.scored:,}", None),
        "in-flight": ("In flight" if running else "Left unfinished", f"{len(activity.open_trials):,}", None),
        "faults": ("Trials lost to faults", f"{activity.faults:,}", calls if spending.calls else None),
        "spend": ("Spent", *_spend(study)),
    }
    return tag(
        "dl",
        (
            tag("div", tag("dt", name), tag("dd", tag("b", value, id=key), tag("small", more)))
            for key, (name, value, more) in totals.items()
        ),
        class_="live-totals",
    )


def _spend(study: Study) -> tuple[str, Content]:
    spent, bound, cap = study.spending.cost_usd, study.spending.at_most_usd, study.budget_usd
    notes = []
    if bound is not None and dollars_text(bound) != dollars_text(spent):
        notes.append(f"at most {dollars_text(bound)}, with calls that have no bill yet")
    elif bound is None and spent is not None:
        notes.append("and calls of unknown cost")
    if cap is None:
        return dollars_text(spent), "; ".join([*notes, "no spend cap"])
    meter = None
    if cap and spent is not None:
        meter = tag("meter", value=str(spent), max=str(cap), aria_label="Spent, against the cap")
    return f"{dollars_text(spent)} of {dollars_text(cap)}", [meter, *notes]


def _listing(heading: str, name: str, lines: Iterator[Content]) -> Markup:
    items = [tag("li", line) for line in lines]
    return tag(
        "div", tag("h3", heading), tag("ul", items) if items else tag("p", "None.", class_="soft"), id=name
    )


def _open(activity: Activity, running: bool) -> Iterator[Content]:
    for row, trial in activity.open_trials[:MAX_SHOWN]:
        turn = f", turn {trial.turn + 1:,}" if trial.turn else ""
        age = [", ", _age(trial.started, "for {}")] if running else None
        yield tag("span", f"Trial {trial.id}{turn}", age), _place(row, trial.level)
    if len(activity.open_trials) > MAX_SHOWN:
        yield f"and {len(activity.open_trials) - MAX_SHOWN:,} more"


def _latest(activity: Activity) -> Iterator[Content]:
    for row, trial in activity.latest:
        link = tag("a", f"Trial {trial.id}", href=f"#live?trial={trial.id}")
        outcome = tag("i", class_=trial.outcome), trial.outcome
        yield tag("span", link, " ", outcome), _place(row, trial.level)


def _failed_calls(activity: Activity) -> Iterator[Content]:
    for call in activity.failed_calls:
        whose = f"Trial {call.trial}" if call.trial else "A check"
        fault = clip(call.fault, _MAX_FAULT_CHARS)
        yield (
            tag("span", f"{whose}, ", _age(call.sent, "sent {} ago")),
            tag("small", f"{call.player}: {fault}"),
        )


def _place(row: Row, level: float) -> Markup:
    condition = row.source.condition
    where = f", level {level_text(level)}" if has_levels(condition.dial) else ""
    return tag("small", f"{row.source.label} on {condition.family}{where}")


def _age(moment: str, form: str) -> Markup:
    """The script writes the time since then into `form`."""
    return tag("time", moment, datetime=moment, data_form=form)
