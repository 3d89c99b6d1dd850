"""The card as one HTML file."""

from pathlib import Path

from markupsafe import Markup

from ogive.analysis.card import CardData
from ogive.analysis.public.card import public_card
from ogive.core.errors import UsageError
from ogive.report import phrases
from ogive.report.card.families import family_section
from ogive.report.card.methods import methods_section
from ogive.report.card.overview import anchor, overview
from ogive.report.card.row_styles import RowStyles
from ogive.report.card.trials import transcript_dialog, trials_section
from ogive.report.files import write_whole
from ogive.report.markdown import card_markdown
from ogive.report.markup import Content, tag, tag_pieces
from ogive.report.page import document_pieces
from ogive.store.folder import STORE_FILE

CARD_FILE = "card.html"
CARD_SCRIPTS = ("trials.js", "transcript.js")
# Every release has written it so, and no text from a study can: it is how a public card is recognised.
PUBLIC_BADGE = tag("span", "public card", class_="badge")


def write_card(card: CardData, path: Path, *, public: bool = False) -> None:
    if public and path.name == CARD_FILE and (path.parent / STORE_FILE).exists():
        raise UsageError(
            f"{path} is that study's private card, which each run writes again. Name another file."
        )
    write_whole(path, card_pieces(card, public=public))


def card_html(card: CardData, *, public: bool = False) -> str:
    return "".join(card_pieces(card, public=public))


def card_pieces(card: CardData, *, public: bool = False) -> list[str]:
    """The whole page. A private card quotes transcripts, which it reads from the studies' folders."""
    if public:
        card = public_card(card)
    title, content = f"ogive: {phrases.title(card)}", card_content(card, public=public)
    return document_pieces(title, content, transcript_dialog(), styles=["card.css"], scripts=CARD_SCRIPTS)


def card_content(card: CardData, *, public: bool = False, live: Markup | None = None) -> Content:
    """With a `live` section to come first, it leaves the transcripts to be fetched."""
    styles = RowStyles(card)
    trials = trials_section(card, styles, public=public, on_demand=live is not None)
    main = tag_pieces(
        "main",
        live,
        overview(card, styles),
        (family_section(family, anchor(card, family), styles) for family in card.families),
        trials,
        methods_section(card, styles),
    )
    return [_header(card, public=public, trials=trials is not None), main]


def _header(card: CardData, *, public: bool, trials: bool) -> Markup:
    places = {anchor(card, family): family.family for family in card.families}
    if trials:
        places["trials"] = "Trials"
    links = [tag("a", name, href=f"#{place}") for place, name in {**places, "methods": "Methods"}.items()]
    save = tag(
        "button",
        "Save as Markdown",
        class_="plain",
        data_file="card.md",
        data_text=card_markdown(card),
        hidden=True,
        data_needs_script=True,
    )
    private = tag("span", "private card: it holds the seed and the keys", class_="badge")
    badge = PUBLIC_BADGE if public else private
    about = tag("p", f"{phrases.scope(card)}. Measured with ogive. ", badge, class_="soft")
    contents = tag("nav", links, save, aria_label="Contents")
    return tag("header", tag("h1", phrases.title(card)), about, contents)
