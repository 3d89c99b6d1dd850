"""The card's methods section: how each study was made, in enough detail to repeat it."""

from collections.abc import Iterator

from markupsafe import Markup

from ogive.analysis.card import CardData
from ogive.analysis.card_parts import Row
from ogive.analysis.study import Study, StudyRow
from ogive.core.moves import Json
from ogive.core.number_format import dollars_text, level_text
from ogive.core.row_names import setting_text
from ogive.core.sampling import PRIVATE_SETTINGS
from ogive.core.text import clip, counted
from ogive.report import phrases
from ogive.report.card.findings import methods_finding
from ogive.report.card.row_styles import RowStyles
from ogive.report.markup import Content, tag
from ogive.report.page import facts_html, finding_html, notes_html, table_html

_MAX_REASONS = 5  # For one row.
_PARAGRAPHS = (
    "Each family has a dial that sets how hard its cases are, and a program grades each reply. The fitted "
    "pass rate falls from a ceiling to a floor. Unless another rate is named, a threshold is the level at "
    "which it is halfway between what guessing earns and 100%. It is never extrapolated: past the levels "
    "tried it is only “above” or “below”. Sharpness is the fall in the log-odds of a pass per unit of the "
    "dial, or per natural-log unit of a logarithmic one, so a larger one is a more sudden break. All "
    "intervals are at 95%.",
    "Wrong, unreadable, refused, exhausted and truncated trials are failures. A fault of the provider or "
    "the harness has no score, nor has a trial labelled invalid. Trials pool only within a condition. A "
    "difference that is not resolved is no evidence that two players are equal. Whether one is resolved "
    "allows for the number of pairs (Holm's method), so its own interval can miss zero and still leave it"
    " open. Sweeps that share their cases are compared by score on those cases, and other runs by threshold, "
    "unless the family has a measure of its own.",
)


def methods_section(card: CardData, styles: RowStyles) -> Markup:
    paragraphs = (tag("p", paragraph, class_="prose") for paragraph in _PARAGRAPHS)
    studies = (_study(study, card, styles) for study in card.studies)
    return tag(
        "section",
        tag("h2", "Methods"),
        finding_html(methods_finding(card)),
        paragraphs,
        studies,
        id="methods",
    )


def _study(study: Study, card: CardData, styles: RowStyles) -> Iterator[Content]:
    rows = [row for row in card.rows if row.source.folder == study.folder]
    yield tag("h3", str(study.folder) if len(card.studies) > 1 else "The study")
    yield facts_html(_facts(study))
    yield notes_html(phrases.notices(study))
    if commands := card.repeat_commands[study.folder]:
        cases = "on the same cases" if study.seed else "on fresh cases"
        yield tag("p", f"To repeat it {cases}:")
        yield tag("pre", "\n".join(commands), class_="commands")
    if any(row.plan.settings.get("headers") for row in study.rows):
        yield tag("p", "The values of headers are never stored. Set each $HEADER_ variable first.")
    if any(row.source.condition.kind == "agent" for row in rows):
        yield tag("p", "An agent that a study file defined needs that definition too.")
    others = dict.fromkeys(row.condition.player for row in study.rows if not row.repeatable)
    if others:
        yield tag("p", f"No command can name {', '.join(others)}, which played through Python or by hand.")
    if rows:
        yield _conditions(rows)
        yield from _prompts(rows)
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
    records = [
        {
            "Player": row.source.label,
            "Family": row.source.condition.family,
            "Schedule": row.source.condition.schedule,
            "Token cap": phrases.cap_text(row),
            "Price per million tokens": _price_text(row.source),
            "Versions": _versions_text(row.source),
            "Other settings": _settings_text(row.source) or "none",
        }
        for row in rows
    ]
    return table_html("Conditions", list(records[0]), [list(record.values()) for record in records])


def _prompts(rows: list[Row]) -> Iterator[Markup]:
    """Each player's system prompt, template and extra body, in full."""
    texts = {}
    for row in rows:
        for name in PRIVATE_SETTINGS:
            value = row.source.condition.player_settings.get(name)
            if value is not None:
                texts[row.source.label, name] = setting_text(value)
    for (label, name), text in texts.items():
        yield tag("p", f"{label}, {name.replace('_', ' ')}:", class_="after-table")
        yield tag("pre", text, class_="commands")


def _price_text(row: StudyRow) -> str:
    """Dollars per million tokens, and where the figures came from."""
    tariff = row.plan.tariff
    if not tariff:
        return "free" if row.condition.kind == "baseline" else "unknown"
    tiers = [f"above {tier['above']:,} tokens, {_rates(tier)}" for tier in tariff.get("tiers", ())]
    return f"{'; '.join([_rates(tariff), *tiers])} (from {tariff['source']})"


def _rates(tariff: Json) -> str:
    names = {"input": "in", "output": "out", "cache_read": "cache read", "cache_write": "cache write"}
    same_as_input = [key for key in ("cache_read", "cache_write") if tariff.get(key) == tariff.get("input")]
    shown = [key for key in names if key in tariff and key not in same_as_input]
    return ", ".join(f"${level_text(tariff[key])} {names[key]}" for key in shown)


def _versions_text(row: StudyRow) -> str:
    graders = f", grader {setting_text(list(row.grader_versions))}" if row.grader_versions else ""
    return f"ogive {row.plan.version}, family {row.condition.family_version}{graders}"


def _settings_text(row: StudyRow) -> str:
    """The row's condition beyond its cap, version and schedule, and who answered."""
    # A model is named by its player, unless that is an agent, whose packages would fill the page.
    omitted = ["max_tokens", "version", "schedule"]
    omitted.append("agent_packages" if row.condition.kind == "agent" else "model")
    settings = {k: v for k, v in row.condition.distinctions().items() if k not in omitted}
    for name in PRIVATE_SETTINGS:  # In full below the table.
        if name in settings:
            settings[name] = clip(setting_text(settings[name]), 40)
    served = {"served_as": row.models, "served_by": row.upstreams}
    settings |= {name: list(seen) for name, seen in served.items() if seen}
    return "; ".join(f"{name.replace('_', ' ')}: {setting_text(value)}" for name, value in settings.items())


def _exclusions(rows: list[Row], styles: RowStyles) -> Markup:
    lines: list[tuple[Content, ...]] = []
    for row in rows:
        place, reasons = (row.source.label, row.source.condition.family), row.source.exclusions
        for outcome, reason, count in reasons[:_MAX_REASONS]:
            link = styles.link(row, f"{count:,}", outcome=outcome)
            lines.append((*place, outcome, link, clip(reason, 300)))
        rest = sum(count for *_, count in reasons[_MAX_REASONS:])
        if rest:
            lines.append((*place, "", styles.link(row, f"{rest:,}"), "Other reasons."))
    if not lines:
        return tag("p", "No trial was excluded.", class_="after-table")
    columns = ("Player", "Family", "Outcome", "Trials", "Reason")
    return table_html("Exclusions", columns, lines, numeric={3}, caption="These trials have no score.")
