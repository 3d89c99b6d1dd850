"""How the card's rows are drawn and linked to, the same all over the page."""

from urllib.parse import urlencode

from markupsafe import Markup

from ogive.analysis.card_data import CardData, Row
from ogive.report import phrases
from ogive.report.charts.series_style import SeriesStyle, styles_for
from ogive.report.markup import Content, tag


class RowStyles:
    def __init__(self, card: CardData) -> None:
        self._styles = styles_for(row.source.label for row in card.rows)
        self._numbers = {id(row): number for number, row in enumerate(card.rows)}

    def style(self, label: str) -> SeriesStyle:
        """A family may draw a series that is no player, such as a ceiling: it gets the next free pen."""
        return self._styles.setdefault(label, SeriesStyle(len(self._styles)))

    def address(self, row: Row, **filters: str | float) -> str:
        """Of the row's trials in the list: by `outcome`, by level from `low` to `high`, or one `trial`."""
        return f"#trials?{urlencode({'row': self._numbers[id(row)], **filters})}"

    def link(self, row: Row, *content: Content, **filters: str | float) -> Markup:
        return tag("a", content, href=self.address(row, **filters), class_="quiet")


def kind_badge(row: Row) -> Content:
    label = phrases.kind_label(row.source.condition.kind)
    return [" ", tag("span", label, class_="badge")] if label else None


def flag_badges(row: Row) -> Content:
    return [tag("span", flag, class_="badge flag") for flag in row.flags]
