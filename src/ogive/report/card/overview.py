"""The first screen: players by families, and what the data say."""

from collections.abc import Sequence
from math import ceil

from markupsafe import Markup

from ogive.analysis.card import CardData
from ogive.analysis.card_parts import FamilyCard, Row
from ogive.report import phrases
from ogive.report.card.curves import sparkline
from ogive.report.card.row_styles import RowStyles, kind_badge
from ogive.report.markup import Content, tag
from ogive.report.page import facts_html, prose
from ogive.report.terms import Term, explained

_MAX_COLUMNS = 4


def overview(card: CardData, styles: RowStyles) -> Content:
    tables = ceil(len(card.families) / _MAX_COLUMNS)
    size = ceil(len(card.families) / tables) if tables else 1
    matrices = [
        _matrix(card, card.families[at : at + size], styles) for at in range(0, len(card.families), size)
    ]
    curves = "Curves show success from easy to hard. " if any(f.has_levels for f in card.families) else ""
    legend = prose(
        f"Brackets hold 95% intervals. {curves}An underlined number leads to its trials. "
        "Press a dotted word or a flag for what it means."
    )
    seen: set[Term] = set()
    sentences = (
        (heading, [tag("p", prose(line, seen=seen)) for line in lines])
        for heading, lines in card.summary.items()
    )
    return tag(
        "div",
        tag("div", matrices, tag("p", legend, class_="soft legend")) if matrices else None,
        tag("div", facts_html(sentences), class_="summary"),
        class_="overview beside" if len(card.families) == 1 else "overview",
    )


def anchor(card: CardData, family: FamilyCard) -> str:
    return f"family-{[id(each) for each in card.families].index(id(family)) + 1}"


def _matrix(card: CardData, families: Sequence[FamilyCard], styles: RowStyles) -> Markup:
    head = [
        tag(
            "th",
            tag("a", family.family, href=f"#{anchor(card, family)}"),
            tag("small", explained(phrases.measure_text(family), family.family)),
            scope="col",
        )
        for family in families
    ]
    lines = [
        tag(
            "tr",
            tag("th", player, kind_badge(first), scope="row"),
            (_cell(f, player, styles) for f in families),
        )
        for player, first in phrases.players(families).items()
    ]
    heading = tag("thead", tag("tr", tag("th", "Player", scope="col"), head))
    return tag("table", heading, tag("tbody", lines), class_=f"matrix of-{len(families)}")


def _cell(family: FamilyCard, player: str, styles: RowStyles) -> Markup:
    rows = [row for row in family.rows if row.source.condition.player == player]
    if not rows:
        return tag("td", "not run", class_="soft absent")
    # A phone has no room for a row of headings, so there each cell carries its own.
    measure = explained(phrases.measure_text(family), family.family)
    heading = tag("small", tag("b", family.family), " ", measure, class_="own-heading")
    return tag("td", heading, (_result(family, row, styles) for row in rows))


def _result(family: FamilyCard, row: Row, styles: RowStyles) -> Markup:
    value, interval = phrases.quantity_parts(row, row.headline)
    words = tag(
        "div",
        styles.link(row, tag("b", value)),
        " ",
        tag("span", interval, class_="soft range"),
        tag("small", ", ".join(phrases.headline_basis(family, row))),
        tag("div", styles.flag_badges(row)) if row.flags else None,
    )
    curve = sparkline(family, row, styles.style(row.source.label)) if row.trials else None
    return tag("div", curve, words, class_="reading")
