"""`ogive report`: print the card and write its page."""

from pathlib import Path
from typing import Annotated

import typer

from ogive.cli import options, table_options
from ogive.cli.output import JsonFlag, print_json, tell
from ogive.core.arguments import pass_rate
from ogive.core.errors import UsageError


def report(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR", help="One study's folder, or several.")],
    json: JsonFlag = False,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print the summary as Markdown.")] = False,
    public: Annotated[
        bool,
        typer.Option(
            "--public",
            help="Leave out the seed, keys, transcripts, addresses and paths. Writes card-public.html.",
        ),
    ] = False,
    at: table_options.At = None,
    caps: Annotated[
        str | None, typer.Option(metavar="A,B,C", help="Give the results at these smaller token caps.")
    ] = None,
    figures: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also save each figure here, as SVG and PNG.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the page here instead.")] = None,
) -> None:
    """Print a study's card and write DIR/card.html. Several studies go on one card."""
    from rich.console import Console

    from ogive.analysis.card import build_card
    from ogive.analysis.public.card import public_card
    from ogive.analysis.study import load_studies
    from ogive.report.card_files import is_public, replaced_note, written_note
    from ogive.report.figure_files import card_figures, save_figures
    from ogive.report.files import write_whole
    from ogive.report.html import card_html, write_card
    from ogive.report.json import card_json
    from ogive.report.markdown import card_markdown
    from ogive.report.terminal import print_card

    if json and markdown:
        raise UsageError("--json and --markdown both want standard output. Give one of them.")
    if figures and figures.exists() and not figures.is_dir():
        raise UsageError(f"{figures} is a file. Give --figures a folder.")
    rate = pass_rate(at)
    studies = load_studies(folders)
    page = _page(out, folders[0], several=len(studies) > 1, public=public, at=rate)
    card = build_card(studies, rate, _token_caps(caps))
    shown = public_card(card) if public else card
    # Files first, so that a failure to write them prints no result.
    notes = []
    if figures:
        named = card_figures(shown)
        save_figures(named, figures)
        notes.append(
            f"Saved {len(named)} figures in {figures}" if named else "There are no figures to save yet."
        )
    try:
        was_public = not public and is_public(page)
        if was_public and not out:
            write_whole(page, card_html(card, public=True))
            notes.append(written_note(page, public=True).text)
        else:
            write_card(shown, page, public=public)
            notes.append(replaced_note(page) if was_public else f"Wrote {page}")
    except OSError as error:
        if out:
            raise
        notes.append(f"Could not write {page} ({error.strerror}). For the page, name a file with --out.")
    if json:
        print_json(card_json(shown))
    elif markdown:
        print(card_markdown(shown), end="")
    else:
        print_card(shown, Console())
    tell("\n".join(notes))


def _token_caps(text: str | None) -> list[int] | None:
    caps = options.numbers("--caps", text, "1000,4000")
    if caps is None:
        return None
    if not all(1 <= cap <= 10**9 and cap == int(cap) for cap in caps):
        raise UsageError(f"Cannot use {text!r} for --caps. Give whole numbers of tokens, as in 1000,4000.")
    return [int(cap) for cap in caps]


def _page(out: Path | None, folder: Path, *, several: bool, public: bool, at: float | None) -> Path:
    from ogive.report.card_files import card_name

    if out is None:
        return folder / card_name(several=several, public=public, at=at)
    if out.suffix.lower() not in (".html", ".htm") or out.is_dir():
        raise UsageError(
            f"The card is a web page, and {out} is not. Give --out a file name that ends in .html."
        )
    return out
