"""The card as one HTML file."""

from html import escape
from io import StringIO
from pathlib import Path

from rich.console import Console

from ogive.analysis.card_data import CardData
from ogive.report.files import write_whole
from ogive.report.terminal import print_card

CARD_FILE = "card.html"


def write_card(card: CardData, path: Path, *, public: bool = False) -> None:
    write_whole(path, card_html(card, public=public))


def card_html(card: CardData, *, public: bool = False) -> str:
    text = StringIO()
    print_card(card, Console(file=text, width=100))
    return f'<!doctype html><meta charset="utf-8"><title>ogive</title><pre>{escape(text.getvalue())}</pre>'
