"""The card on a terminal."""

from collections.abc import Iterator, Sequence

from rich import box
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table as Grid
from rich.text import Text

from ogive.analysis.bins import Bin, level_bins
from ogive.analysis.card_data import CardData, FamilyCard, Row
from ogive.core.findings import Table
from ogive.core.numbers import estimate_text, tokens_text
from ogive.core.text import printable
from ogive.core.transcripts import Outcome
from ogive.report import phrases

_MARGIN = 4
_NAMES = 11  # The width of the column that names each fact.
_MOST_BINS = 10


def print_card(card: CardData, console: Console) -> None:
    if not card.families:
        console.print(_text("This study has no trials yet."))
    for family in card.families:
        for part in _family(family, console.width):
            console.print(part)
        console.print()
    for study in card.studies:
        for notice in study.notices:
            if notice.kind != "preflight-passed":
                console.print(_text(f"{notice.kind.capitalize()}, {notice.player}: {notice.text}", "yellow"))


def _text(words: str, style: str = "") -> Text:
    """Words that rich takes neither for markup nor for control codes, and never cuts short."""
    return Text(printable(words), style, overflow="fold")


def _indented(part: RenderableType, depth: int = 2) -> Padding:
    return Padding(part, (0, 0, 0, depth), expand=False)


def _family(family: FamilyCard, width: int) -> Iterator[RenderableType]:
    yield _text("") + _text(family.family, "bold") + _text(f"  {phrases.dial_text(family.dial)}", "dim")
    for row in family.rows:
        yield ""
        yield _indented(_headline(row))
        facts = Grid.grid()
        facts.add_column(width=_NAMES, style="dim")
        facts.add_column(overflow="fold")
        for name, fact in _facts(row, width - _MARGIN - _NAMES):
            facts.add_row(name, fact)
        yield _indented(facts, _MARGIN)
    for block in family.blocks:
        if isinstance(block, Table) and block.terminal and block.rows:
            yield from _table(block)
    for note in family.notes:
        yield ""
        yield _indented(_text(note))


def _headline(row: Row) -> Text:
    line = _text("") + _text(row.source.label, "bold")
    if phrases.is_baseline(row):
        line += _text(" (a baseline, not a model)", "dim")
    return line + _text("  ") + _text(phrases.claim(row, row.headline), "bold cyan")


def _facts(row: Row, width: int) -> Iterator[tuple[str, Text]]:
    fit = row.fit
    if fit and fit.threshold != row.headline.estimate:
        yield "threshold", _text(estimate_text(fit.threshold, tried=fit.tried))
    if row.untruncated:
        yield "", _text(f"with truncations as successes: {phrases.claim(row, row.untruncated)}")
    if fit and fit.sharpness.value is not None:
        yield "sharpness", _text(estimate_text(fit.sharpness))
    if row.trials:
        yield "trials", _text(f"{row.trials:,} scored: {phrases.outcomes_text(row.outcomes, scored=True)}")
    if unscored := phrases.outcomes_text(row.outcomes, scored=False):
        yield "not scored", _text(unscored)
    yield from _by_level(row, width)
    if phrases.is_baseline(row):
        yield "cost", _text(f"{phrases.cost_text(row.source.spending)}, no tokens and no token cap")
    else:
        yield "tokens", _text(f"cap {phrases.cap_text(row)}; {phrases.usage_text(row)}")
        yield "cost", _text(phrases.cost_text(row.source.spending))
    if row.flags:
        yield "flags", _text(", ".join(row.flags), "bold yellow")
    for note in row.notes:
        yield "note", _text(note)


def _by_level(row: Row, width: int) -> Iterator[tuple[str, Text]]:
    """A line for each count by level, in as many columns as fit."""
    if not row.source.trials:
        return
    for most in range(_MOST_BINS, 0, -1):
        lines = _level_lines(level_bins(row, most))
        widths = [max(map(len, column)) for column in zip(*lines.values(), strict=True)]
        if sum(widths) + 2 * (len(widths) - 1) <= width:
            break
    for name, cells in lines.items():
        yield name, _text("  ".join(map(str.rjust, cells, widths)))


def _level_lines(bins: Sequence[Bin]) -> dict[str, list[str]]:
    lines = {
        "level": [phrases.bin_text(each) for each in bins],
        "passed": [f"{each.outcomes.get(Outcome.PASS, 0)}/{each.trials}" for each in bins],
    }
    for name, outcome in (("truncated", Outcome.TRUNCATED), ("faults", Outcome.FAULT)):
        if any(each.outcomes.get(outcome) for each in bins):
            lines[name] = [str(each.outcomes.get(outcome, 0)) for each in bins]
    if any(each.output_tokens is not None for each in bins):
        lines["mean out"] = [tokens_text(each.output_tokens) for each in bins]
    return lines


def _table(table: Table) -> Iterator[RenderableType]:
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column in table.columns:
        grid.add_column(_text(column), overflow="fold")
    for cells in phrases.table_cells(table):
        grid.add_row(*map(_text, cells))
    yield ""
    yield _indented(_text(table.title, "bold"))
    yield _indented(grid)
    if table.caption:
        yield _indented(_text(table.caption, "dim"))
