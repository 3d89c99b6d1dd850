"""The methods section."""

from collections.abc import Iterator

from markupsafe import Markup

from ogive.analysis import methods
from ogive.analysis.card_data import CardData, Row
from ogive.analysis.study import Study
from ogive.core.number_format import dollars_text
from ogive.core.text import clip, counted
from ogive.report import phrases
from ogive.report.card.row_styles import RowStyles
from ogive.report.markup import Content, tag
from ogive.report.page import facts_html, notes_html, table_html

_MAX_REASONS = 5  # For one row.
_PARAGRAPHS = (
    "Each family has a dial that sets how hard its cases are, and a program grades each reply. A "
    "threshold is the level at which the fitted pass rate is halfway between what guessing earns and "
    "100%. It is never extrapolated: past the levels tried it is only “above” or “below”. Sharpness is "
    "the fall in the log-odds of a pass per unit of the dial, or per natural-log unit of a logarithmic "
    "one, so a larger one is a more sudden break. All intervals are at 95%.",
    "Wrong, unreadable, refused, exhausted and truncated trials are failures. A fault of the provider or "
    "the harness has no score, nor has a trial labelled invalid. Trials pool only within a condition. A "
    "difference that is not resolved is no evidence that two players are equal. Whether one is resolved "
    "allows for the number of pairs (Holm's method), so its own interval can miss zero and still leave it"
    " open.",
)


def methods_section(card: CardData, styles: RowStyles) -> Markup:
    paragraphs = (tag("p", paragraph, class_="prose") for paragraph in _PARAGRAPHS)
    return tag(
        "section",
        tag("h2", "Methods"),
        paragraphs,
        (_study(s, card, styles) for s in card.studies),
        id="methods",
    )


def _study(study: Study, card: CardData, styles: RowStyles) -> Iterator[Content]:
    rows = [row for row in card.rows if row.source.folder == study.folder]
    yield tag("h3", str(study.folder) if len(card.studies) > 1 else "The study")
    yield facts_html(_facts(study))
    yield notes_html(phrases.notices(study))
    if commands := methods.repeat_commands(study):
        cases = "on the same cases" if study.seed else "on fresh cases"
        yield tag("p", f"To repeat it {cases}:")
        yield tag("pre", "\n".join(commands), class_="commands")
    if any(row.source.condition.kind == "agent" for row in rows):
        yield tag("p", "An agent that a study file defined needs that definition too.")
    if others := methods.unrepeatable(study):
        yield tag("p", f"No command can name {', '.join(others)}, which played through Python or by hand.")
    if rows:
        yield _conditions(rows)
        yield _exclusions(rows, styles)


def _facts(study: Study) -> Iterator[tuple[str, Content]]:
    spending = study.spending
    yield "begun", study.created.replace("T", " ").replace("+00:00", " UTC")
    yield "seed", tag("code", study.seed) if study.seed else "left out of this public card"
    if spending.calls:
        calls = f"{counted(spending.calls, 'call')}, of which {spending.failed_calls:,} failed"
        yield "spent", f"{phrases.cost_text(spending)} on {calls}; this counts checks and judges too"
    if study.budget_usd is not None:
        yield "spend cap", dollars_text(study.budget_usd)


def _conditions(rows: list[Row]) -> Markup:
    columns = (
        "Player",
        "Family",
        "Schedule",
        "Token cap",
        "Price per million tokens",
        "Versions",
        "Other settings",
    )
    lines = [
        (
            row.source.label,
            row.source.condition.family,
            row.source.condition.schedule,
            phrases.cap_text(row),
            methods.price_text(row.source),
            methods.versions_text(row.source),
            methods.settings_text(row.source) or "none",
        )
        for row in rows
    ]
    return table_html("Conditions", columns, lines)


def _exclusions(rows: list[Row], styles: RowStyles) -> Markup:
    lines: list[tuple[Content, ...]] = []
    for row in rows:
        place, reasons = (row.source.label, row.source.condition.family), methods.exclusions(row.source)
        for outcome, reason, count in reasons[:_MAX_REASONS]:
            lines.append(
                (*place, outcome, styles.link(row, f"{count:,}", outcome=outcome), clip(reason, 300))
            )
        if rest := sum(count for *_, count in reasons[_MAX_REASONS:]):
            lines.append((*place, "", styles.link(row, f"{rest:,}"), "Other reasons."))
    if not lines:
        return tag("p", "No trial was excluded.", class_="after-table")
    columns = ("Player", "Family", "Outcome", "Trials", "Reason")
    return table_html("Exclusions", columns, lines, numeric={3}, caption="These trials have no score.")
