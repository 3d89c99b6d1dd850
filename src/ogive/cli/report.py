"""`ogive report`: print the card and write its page."""

from pathlib import Path
from typing import Annotated

import typer

from ogive.cli import options, table_options
from ogive.cli.output import JsonFlag, print_json, tell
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
    from ogive.analysis.public_card import public_card
    from ogive.analysis.study import load_studies
    from ogive.report.figure_files import card_figures, save_figures
    from ogive.report.html import write_card
    from ogive.report.json import card_json
    from ogive.report.markdown import card_markdown
    from ogive.report.terminal import print_card

    if json and markdown:
        raise UsageError("--json and --markdown both want standard output. Give one of them.")
    if figures and figures.exists() and not figures.is_dir():
        raise UsageError(f"{figures} is a file. Give --figures a folder.")
    rate = table_options.pass_rate(at)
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
        write_card(card, page, public=public)
        notes.append(f"Wrote {page}")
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
    """Each kind of card has a name of its own, so that none is taken for another."""
    from ogive.report.html import CARD_FILE

    if out is None:
        rate = "" if at is None else f"-at-{at * 100:g}"
        return folder / CARD_FILE.replace(".", f"{'-combined' * several}{'-public' * public}{rate}.")
    if out.suffix.lower() not in (".html", ".htm") or out.is_dir():
        raise UsageError(
            f"The card is a web page, and {out} is not. Give --out a file name that ends in .html."
        )
    return out
