"""The move of a player that has only text."""

from ogive.core.cases import Brief
from ogive.core.family import Family
from ogive.core.moves import Move
from ogive.families.answers import visible_text


def text_move(family: Family, brief: Brief, text: str) -> Move:
    """The move that some text means. An action inside a reasoning block is not carried out."""
    move = family.read_typed(brief, visible_text(text))
    return move if move.calls else Move(text)
