"""A family's part of the page: its figures, its tables, and each player in turn."""

from collections.abc import Iterator, Sequence

from markupsafe import Markup

from ogive.analysis.card_parts import FamilyCard, Row
from ogive.core.caveats import Caveat
from ogive.core.findings import Cell, Difference, Estimate, Table
from ogive.core.number_format import estimate_parts, estimate_text
from ogive.report import phrases
from ogive.report.card.figures import MAX_PAIRS, family_figures, outcomes
from ogive.report.card.findings import family_finding
from ogive.report.card.row_styles import RowStyles, kind_badge
from ogive.report.markup import Content, tag
from ogive.report.page import (
    bare_table,
    code_html,
    facts_html,
    figure_html,
    figures_html,
    finding_html,
    folded_html,
    notes_html,
    prose,
    table_html,
)
from ogive.report.terms import popover

_MAX_ROWS = 200
_MAX_LINES = 16  # A longer table starts folded.


def family_section(family: FamilyCard, anchor: str, styles: RowStyles) -> Markup:
    figures = family_figures(family, styles)
    about = phrases.sentence(family.summary)
    if family.has_levels:
        about += f" Dial: {phrases.dial_text(family.dial)}."
    tables = [
        _table(block, family, styles) for block in family.blocks if isinstance(block, Table) and block.rows
    ]
    return tag(
        "section",
        tag("h2", family.family),
        finding_html(family_finding(family), family.family),
        tag("p", prose(about, family.family), class_="prose soft"),
        notes_html(family.notes, family.family),
        _highlight_menu(family, styles),
        figures_html(figures, family.family) if figures else None,
        (
            _all_pairs(each, family)
            for each in family.differences_by_measure.values()
            if len(each) > MAX_PAIRS
        ),
        tag("div", (_player(family, row, styles) for row in family.rows), class_="players"),
        tag("div", tables, class_="tables"),
        id=anchor,
    )


def _highlight_menu(family: FamilyCard, styles: RowStyles) -> Markup | None:
    if len(family.rows) < 3:
        return None
    labels = (row.source.label for row in family.rows)
    options = [tag("option", label, value=label, data_series=styles.style(label).number) for label in labels]
    choice = tag("select", tag("option", "every player", value=""), options, name="pick")
    return tag("p", tag("label", "Pick out ", choice), class_="controls", hidden=True, data_needs_script=True)


def _all_pairs(differences: Sequence[Difference], family: FamilyCard) -> Markup:
    title = f"All {len(differences):,} differences in {differences[0].quantity.label}"
    rows = []
    for each in differences:
        size = estimate_text(each.quantity.estimate, share=each.quantity.share)
        unresolved = "not after correction" if each.lost_to_correction else "no"
        rows.append((each.a, each.b, size, "yes" if each.resolved else unresolved))
    table = bare_table(title, ("a", "b", "a − b", "resolved"), rows, numeric={2})
    return folded_html(title, f"{family.family} {title}", table)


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
                # Equal values give an interval of no width, which would claim too much.
                if cell.value is not None and (not interval or cell.low == cell.high):
                    interval = "[no interval]"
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
        topic=family.family,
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
        tag(
            "p",
            styles.link(row, phrases.claim(row, row.headline)),
            " ",
            styles.flag_badges(row),
            class_="claim",
        ),
        facts_html(facts),
        _notes(family, row),
        (_flag_note(row, flag, styles) for flag in row.flags),
    )
    figure = outcomes(family, row, styles)
    return tag("article", words, figure_html(figure, family.family) if figure else None, class_="player")


def _notes(family: FamilyCard, row: Row) -> Markup | None:
    lines = [
        tag("li", tag("b", f"{each.code}: ") if each.flagged else None, prose(each.text, family.family))
        for each in row.caveats
    ]
    return tag("ul", lines, class_="notes") if lines else None


def _flag_note(row: Row, flag: str, styles: RowStyles) -> Markup:
    """What a flag's badge shows when pressed."""

    def lines(caveat: Caveat) -> Content:
        cure = tag("p", tag("b", "What to do: "), code_html(caveat.cure)) if caveat.cure else None
        return [tag("p", code_html(caveat.sentence)), cure]

    return popover(styles.flag_name(row, flag), flag, [lines(c) for c in row.caveats if c.code == flag])


def _counts(row: Row, styles: RowStyles) -> Iterator[tuple[str, Content]]:
    for name, scored in ((f"{row.trials:,} scored", True), ("not scored", False)):
        counts = phrases.outcome_counts(row.outcomes, scored=scored)
        if counts:
            links = Markup(", ").join(styles.link(row, text, outcome=o) for o, text in counts.items())
            failures = [row.outcomes[outcome] for outcome in counts if outcome.failed]
            if len(failures) > 1:
                links += Markup("; {}").format(
                    styles.link(row, f"all {sum(failures):,} failures", outcome="failed")
                )
            yield name, links
