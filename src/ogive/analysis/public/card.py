"""A card that is calculated from the public parts of its studies alone, so that no form of it can leak."""

from ogive.analysis.card import CardData, build_card
from ogive.analysis.public.studies import public_studies


def public_card(card: CardData) -> CardData:
    """The same results, without seeds, cases, prompts, addresses, paths or any other text of the user's."""
    if card.studies and all(study.public for study in card.studies):
        return card
    return build_card(public_studies(card.studies), card.at, card.caps)
