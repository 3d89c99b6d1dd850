"""The pages in a study's folder: their names, and keeping them true when the study changes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ogive.analysis.card import CardData, build_card
from ogive.analysis.study import load_study
from ogive.core.errors import UsageError
from ogive.report.files import write_whole
from ogive.report.html import PUBLIC_BADGE, card_pieces
from ogive.report.markup import tag

CHOICE_FILE = "choice.html"
_NAME = re.compile(r"card(?P<combined>-combined)?(?P<public>-public)?(?:-at-(?P<at>\d+(?:\.\d+)?))?\.html")
_STALE = tag(
    "p",
    "This page may be out of date: its study was changed. Run the command that wrote the page again.",
    class_="stale",
    role="alert",
    style="padding: 10px 12px; background: #8a3d00; color: #ffffff; font-weight: bold",
)


@dataclass(frozen=True)
class _Page:
    path: Path
    public: bool
    at: float | None


class Note(NamedTuple):
    text: str
    needs_attention: bool = True


def card_name(*, several: bool = False, public: bool = False, at: float | None = None) -> str:
    """Each kind of card has a name of its own, so that none is taken for another."""
    rate = "" if at is None else f"-at-{at * 100:g}"
    return f"card{'-combined' * several}{'-public' * public}{rate}.html"


def is_public(path: Path) -> bool:
    """Whether the file there was written as a public card, whatever it is called now."""
    try:
        return PUBLIC_BADGE.encode() in path.read_bytes()
    except OSError:
        return False


def refresh_cards(folder: Path, card: CardData | None = None, *, strict: bool = False) -> list[Note]:
    """Write the folder's cards again, each as the kind that it is, and say what was done.

    Given the study's `card`, it writes card.html even where there was none. If `strict`, a failure to write
    that one is raised.
    """
    paths = set(folder.glob("card*.html")) | ({folder / card_name()} if card else set())
    notes = []
    for page in _own_pages(sorted(paths, key=lambda path: (len(path.name), path))):
        try:
            shown = card if card and page.at is None else build_card([load_study(folder)], page.at)
            write_whole(page.path, card_pieces(shown, public=page.public))
        except OSError as error:
            if strict and page.path.name == card_name():
                raise
            cure = f"The study is stored: try `ogive report {folder}`."
            notes.append(Note(f"Could not write {page.path} ({error.strerror}). {cure}"))
        except UsageError as error:
            notes += [Note(f"Could not write {page.path}: {error}"), *_mark_stale(page.path)]
        else:
            notes.append(written_note(page.path, public=page.public))
    for path in (*sorted(folder.glob("card-combined*.html")), folder / CHOICE_FILE):
        notes += _mark_stale(path)
    return notes


def written_note(path: Path, *, public: bool) -> Note:
    if public and "-public" not in path.name:
        return Note(f"Wrote {path} as a public card, since it was one. For a private one, delete it first.")
    return Note(f"Wrote {path}", needs_attention=False)


def replaced_note(path: Path) -> str:
    """For a private card that the user had written, by name, over a public one."""
    return f"Warning: {path} was a public card, and is now a private one: it holds the seed and the keys."


def _own_pages(paths: list[Path]) -> Iterator[_Page]:
    """Those that are cards of this study alone."""
    for path in paths:
        name = _NAME.fullmatch(path.name)
        if name and not name["combined"]:
            at = float(name["at"]) / 100 if name["at"] else None
            if at is None or 0 < at < 1:
                yield _Page(path, bool(name["public"]) or is_public(path), at)


def _mark_stale(path: Path) -> list[Note]:
    """Put a warning on a page that only its own command can write again."""
    try:
        page = path.read_text(encoding="utf-8")
        if _STALE not in page:
            write_whole(path, page.replace("<body>", f"<body>{_STALE}", 1))
    except (OSError, UnicodeDecodeError):
        return [Note(f"{path} is out of date.")] if path.exists() else []
    return [Note(f"{path} is out of date, and now says so. Run the command that wrote it again.")]
