"""A family's part of the page: its figures, its tables, and each player in turn."""

from collections.abc import Iterator, Sequence

from markupsafe import Markup

from ogive.analysis.card_parts import FamilyCard, Row
from ogive.core.findings import Cell, Difference, Estimate, Table
from ogive.core.number_format import estimate_parts, estimate_text
from ogive.report import phrases
from ogive.report.card.figures import MAX_PAIRS, family_figures, outcomes
from ogive.report.card.row_styles import RowStyles, flag_badges, kind_badge
from ogive.report.markup import Content, tag
from ogive.report.page import bare_table, facts_html, figure_html, figures_html, notes_html, table_html

_MAX_ROWS = 200
_MAX_LINES = 16  # A longer table starts folded.


def family_section(family: FamilyCard, anchor: str, styles: RowStyles) -> Markup:
    figures = family_figures(family, styles)
    about = phrases.sentence(family.summary)
    if family.dial.low < family.dial.high:
        about += f" Dial: {phrases.dial_text(family.dial)}."
    tables = [
        _table(block, family, styles) for block in family.blocks if isinstance(block, Table) and block.rows
    ]
    return tag(
        "section",
        tag("h2", family.family),
        tag("p", about, class_="prose soft"),
        notes_html(family.notes),
        _highlight_menu(family, styles),
        figures_html(figures, family.family) if figures else None,
        (_all_pairs(each) for each in family.differences_by_measure.values() if len(each) > MAX_PAIRS),
        tag("div", (_player(family, row, styles) for row in family.rows), class_="players"),
        tag("div", tables, class_="tables"),
        id=anchor,
    )


def _highlight_menu(family: FamilyCard, styles: RowStyles) -> Markup | None:
    if len(family.rows) < 3:
        return None
    labels = (row.source.label for row in family.rows)
    options = [tag("option", label, value=styles.style(label).number) for label in labels]
    choice = tag("select", tag("option", "every player", value=""), options, class_="highlight")
    return tag("p", tag("label", "Pick out ", choice), class_="controls", hidden=True, data_needs_script=True)


def _all_pairs(differences: Sequence[Difference]) -> Markup:
    title = f"All {len(differences):,} differences in {differences[0].quantity.label}"
    rows = []
    for each in differences:
        size = estimate_text(each.quantity.estimate, share=each.quantity.share)
        unresolved = "not after correction" if each.lost_to_correction else "no"
        rows.append((each.a, each.b, size, "yes" if each.resolved else unresolved))
    table = bare_table(title, ("a", "b", "a − b", "resolved"), rows, numeric={2})
    return tag("details", tag("summary", title), table)


def _table(table: Table, family: FamilyCard, styles: RowStyles) -> Markup:
    table = phrases.abridged(table, _MAX_ROWS)
    players = {row.source.label: row for row in family.rows}

    def linked(cells: Sequence[Cell], texts: Sequence[str]) -> Iterator[Content]:
        """The cells, in which a player's name leads to its trials and a trial's number to its transcript."""
        row = next((players[cell] for cell in cells if isinstance(cell, str) and cell in players), None)
        for column, cell, text in zip(table.columns, cells, texts, strict=False):
            if row and column.lower() == "trial" and isinstance(cell, int):
                yield styles.link(row, str(cell), trial=cell)
            elif isinstance(cell, Estimate):
                value, interval = estimate_parts(cell, share=column in table.shares)
                yield [value, " ", tag("span", interval, class_="soft")] if interval else value
            elif "\n" in text:
                yield tag("pre", text)
            elif text in players:
                yield styles.link(players[text], text)
            else:
                yield text

    rows = [list(linked(*pair)) for pair in zip(table.rows, phrases.table_cells(table), strict=True)]
    return table_html(
        table.title,
        table.columns,
        rows,
        numeric=phrases.numeric_columns(table),
        caption=table.caption,
        folded=len(rows) > _MAX_LINES,
    )


def _player(family: FamilyCard, row: Row, styles: RowStyles) -> Markup:
    label = row.source.label
    facts = [
        *phrases.estimates(row),
        *_counts(row, styles),
        *phrases.configuration(row),
        *phrases.expenses(row),
    ]
    words = tag(
        "div",
        tag("h3", styles.style(label).swatch(), label, kind_badge(row)),
        tag("p", styles.link(row, phrases.claim(row, row.headline)), " ", flag_badges(row), class_="claim"),
        facts_html(facts),
        notes_html(row.notes),
    )
    figure = outcomes(family, row, styles)
    return tag("article", words, figure_html(figure, family.family) if figure else None, class_="player")


def _counts(row: Row, styles: RowStyles) -> Iterator[tuple[str, Content]]:
    for name, scored in ((f"{row.trials:,} scored", True), ("not scored", False)):
        counts = phrases.outcome_counts(row.outcomes, scored=scored)
        if counts:
            yield name, Markup(", ").join(styles.link(row, text, outcome=o) for o, text in counts.items())
