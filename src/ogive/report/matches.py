"""The trials that a search found, one to a line, with the trial's number first."""

from collections.abc import Iterator, Sequence

from ogive.analysis.transcript_search import Match
from ogive.core.number_format import level_text
from ogive.core.text import printable


def match_lines(matches: Sequence[Match]) -> Iterator[str]:
    rows = [(str(each.trial), each.player, each.family, _level(each), each.outcome.value) for each in matches]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for match, row in zip(matches, rows, strict=True):
        cells = [cell.ljust(width) for cell, width in zip(row, widths, strict=True)]
        if match.part:
            cells.append(f"{match.part}: {match.excerpt}")
        yield printable("  ".join(cells).rstrip())


def _level(match: Match) -> str:
    return "" if match.level is None else f"level {level_text(match.level)}"
