"""How the card's rows are drawn and linked to, the same all over the page."""

from urllib.parse import urlencode

from markupsafe import Markup

from ogive.analysis.card import CardData
from ogive.analysis.card_parts import Row
from ogive.report.charts.series_style import SeriesStyle
from ogive.report.markup import Content, tag
from ogive.report.player_kinds import KIND_LABELS


class RowStyles:
    def __init__(self, card: CardData) -> None:
        labels = dict.fromkeys(row.source.label for row in card.rows)
        self._styles = {label: SeriesStyle(number) for number, label in enumerate(labels)}
        self._numbers = {id(row): number for number, row in enumerate(card.rows)}

    def style(self, label: str) -> SeriesStyle:
        """A series' style. One that is no player, such as a ceiling, gets the next free style."""
        return self._styles.setdefault(label, SeriesStyle(len(self._styles)))

    def address(self, row: Row, **filters: str | float) -> str:
        """A link target for the row's trials: by `outcome`, by level from `low` to `high`, or one `trial`."""
        return f"#trials?{urlencode({'row': self._numbers[id(row)], **filters})}"

    def link(self, row: Row, *content: Content, **filters: str | float) -> Markup:
        return tag("a", content, href=self.address(row, **filters), class_="quiet")


def kind_badge(row: Row) -> Content:
    label = KIND_LABELS.get(row.source.condition.kind)
    return [" ", tag("span", label, class_="badge")] if label else None


def flag_badges(row: Row) -> Content:
    return [tag("span", flag, class_="badge flag") for flag in row.flags]
