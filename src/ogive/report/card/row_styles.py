"""How the card's rows are drawn and linked to, the same all over the page."""

from urllib.parse import urlencode

from markupsafe import Markup

from ogive.analysis.card import CardData
from ogive.analysis.card_parts import Row
from ogive.core.text import printable
from ogive.report.charts.series_style import SeriesStyle
from ogive.report.markup import Content, tag
from ogive.report.player_kinds import KIND_LABELS


class RowStyles:
    def __init__(self, card: CardData) -> None:
        labels = dict.fromkeys(row.source.label for row in card.rows)
        self._styles = {label: SeriesStyle(number) for number, label in enumerate(labels)}
        self._numbers = {id(row): number for number, row in enumerate(card.rows)}
        self._families = {id(row): family.family for family in card.families for row in family.rows}
        self._studies = {study.folder: number for number, study in enumerate(card.studies, 1)}

    def style(self, label: str) -> SeriesStyle:
        """A series' style. One that is no player, such as a ceiling, gets the next free style."""
        return self._styles.setdefault(label, SeriesStyle(len(self._styles)))

    def names(self, row: Row) -> dict[str, str]:
        """What an address calls the row. Names still hold when the study gains rows, as places would not."""
        return {"player": printable(row.source.label), "family": printable(self._families[id(row)])}

    def study_number(self, row: Row) -> int:
        return self._studies[row.source.folder]

    def address(self, row: Row, **filters: str | float) -> str:
        """A link target for the row's trials: by `outcome`, by level from `low` to `high`, or one `trial`."""
        settings: dict[str, str | float] = {**self.names(row), **filters}
        if "trial" in filters and self.study_number(row) > 1:
            settings["study"] = self.study_number(row)
        return f"#trials?{urlencode(settings, safe='/:')}"

    def link(self, row: Row, *content: Content, **filters: str | float) -> Markup:
        return tag("a", content, href=self.address(row, **filters), class_="quiet")

    def flag_name(self, row: Row, flag: str) -> str:
        """The id of the note that gives the flag's cause and cure."""
        return f"flag-{self._numbers[id(row)]}-{row.flags.index(flag)}"

    def flag_badges(self, row: Row) -> Content:
        return [
            tag("button", flag, type="button", class_="badge flag", popovertarget=self.flag_name(row, flag))
            for flag in row.flags
        ]


def kind_badge(row: Row) -> Content:
    label = KIND_LABELS.get(row.source.condition.kind)
    return [" ", tag("span", label, class_="badge")] if label else None
