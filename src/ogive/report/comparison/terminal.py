"""Comparisons on a terminal. The verdict comes last, where a long table cannot scroll it away."""

from collections.abc import Iterator, Sequence

from rich.console import Console, RenderableType
from rich.table import Table as Grid

from ogive.analysis.comparison.results import Comparison
from ogive.report.comparison import listings, sentences
from ogive.report.console import indented, titled_table, words

_GROUP_WIDTH = 26


def print_comparisons(
    comparisons: Sequence[Comparison], console: Console, *, all_pairs: bool = False
) -> None:
    for comparison in comparisons:
        for part in _parts(comparison, console.width, all_pairs):
            console.print(part)
        console.print()
        console.print(words(sentences.verdict(comparison), "bold"), soft_wrap=True)
        if comparison is not comparisons[-1]:
            console.print()


def _parts(comparison: Comparison, width: int, all_pairs: bool) -> Iterator[RenderableType]:
    if comparison.scores.family:
        yield words(comparison.scores.family, "bold")
    for each in (
        listings.players(comparison),
        *listings.pairs(comparison, every=all_pairs),
        *listings.details(comparison, max(2, width // _GROUP_WIDTH)),
    ):
        yield from titled_table(
            each.title, each.columns, each.rows, numeric=each.numeric, caption=each.caption
        )
    facts = Grid.grid(padding=(0, 2))
    facts.add_column(style="dim")
    for name, fact in sentences.health(comparison):
        facts.add_row(words(name), words(fact))
    if facts.rows:
        yield from ("", indented(words("The items", "bold")), indented(facts))
    if notes := sentences.notes(comparison):
        yield ""
        yield from (indented(words(note)) for note in notes)
