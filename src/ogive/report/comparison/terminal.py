"""Comparisons on a terminal. The verdict comes last, where a long table cannot scroll it away."""

from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.text import Text

from ogive.analysis.comparison.results import Comparison
from ogive.report.comparison import sentences, tables
from ogive.report.console import INDENT, titled_table, words, wrapped

_POOLING = "Each family is compared apart. --pool would make them one set of items."


def print_comparisons(
    comparisons: Sequence[Comparison], console: Console, *, all_pairs: bool = False
) -> None:
    # A file or a pipe has no width to keep to, and is searched by line.
    width = console.width if console.is_terminal else max(console.width, 160)
    parts = [Text("\n").join(_lines(comparison, width, all_pairs)) for comparison in comparisons]
    if len(comparisons) > 1 and all(each.on == "score" for each in comparisons):
        parts.append(words(_POOLING, "dim"))
    console.print(Text("\n\n").join(parts), soft_wrap=True)


def _lines(comparison: Comparison, width: int, all_pairs: bool) -> Iterator[Text]:
    yield words(sentences.heading(comparison), "bold")
    for title, columns, rows, numeric, caption in tables.all_tables(comparison, all_pairs=all_pairs):
        yield from titled_table(
            title, columns, rows, numeric=numeric, caption=caption, width=width, keys=numeric.start
        )
    facts = [fact for _, fact in sentences.item_facts(comparison)]
    if facts:
        yield from (Text(), words(f"{INDENT}The items", "bold"))
        yield from (line for fact in facts for line in wrapped(fact, width))
    if comparison.caveats:
        yield Text()
        yield from (line for caveat in comparison.caveats for line in wrapped(caveat.text, width))
    yield Text()
    yield words(sentences.verdict(comparison), "bold")
