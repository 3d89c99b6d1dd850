"""The card's first screen as Markdown."""

import re
from collections.abc import Iterable

from ogive.analysis.card import CardData
from ogive.analysis.card_parts import FamilyCard, Row
from ogive.core.text import printable
from ogive.report import phrases

# A bracket starts a link only when a parenthesis follows its partner, so intervals stay readable.
_MARKUP = re.compile(r"[\\`*_<|&~$]|(?<=\])\(")


def card_markdown(card: CardData) -> str:
    blocks = [f"# {_text(phrases.title(card))}", f"{phrases.scope(card)}. Brackets hold 95% intervals."]
    if card.families:
        head = ["Player", *(f"{f.family}: {phrases.measure_text(f)}" for f in card.families)]
        lines = [
            _line([player, *(_cell(family, player) for family in card.families)])
            for player in phrases.players(card.families)
        ]
        blocks.append("\n".join([_line(head), _line(["---"] * len(head)), *lines]))
    for heading, sentences in card.summary.items():
        blocks += [f"**{heading}**", "\n".join(f"- {_text(sentence)}" for sentence in sentences)]
    return "\n\n".join(blocks) + "\n"


def _cell(family: FamilyCard, player: str) -> str:
    rows = [row for row in family.rows if row.source.condition.player == player]
    return "; ".join(_result(family, row) for row in rows) or "not run"


def _result(family: FamilyCard, row: Row) -> str:
    text = phrases.quantity_text(row, row.headline)
    details = [*phrases.headline_basis(family, row), *row.flags]
    return f"{text} ({', '.join(details)})" if details else text


def _line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(map(_text, cells))} |"


def _text(words: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(printable(words).split()))
