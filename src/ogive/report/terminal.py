"""The card on a terminal."""

import textwrap
from collections.abc import Iterator, Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from ogive.analysis.bins import Bin, level_bins
from ogive.analysis.card_data import CardData, FamilyCard, Row
from ogive.analysis.sentences import contrasts
from ogive.core.findings import Table
from ogive.core.numbers import tokens_text
from ogive.core.text import printable
from ogive.core.transcripts import Outcome
from ogive.report import phrases

_INDENT = "  "
_FACT = " " * 16  # Where a fact starts, after its name.
_GUTTER = "  "
_MOST_BINS = 10
_NARROWEST = 40


def print_card(card: CardData, console: Console) -> None:
    lines = _card(card, max(console.width, _NARROWEST))
    console.print(Text("\n").join(lines), soft_wrap=True)


def _card(card: CardData, width: int) -> Iterator[Text]:
    if not card.families:
        yield _text("This study has no trials yet.")
    for family in card.families:
        yield from _family(family, width)
        yield Text()
    for notice in (notice for study in card.studies for notice in phrases.notices(study)):
        yield from _wrapped(notice, width, "", "yellow")


def _text(words: str, style: str = "") -> Text:
    """One line, which rich takes neither for markup nor for control codes."""
    return Text.assemble((_plain(words), style))


def _plain(words: str) -> str:
    return printable(words).replace("\n", " ").replace("\t", " ")


def _wrapped(words: str, width: int, indent: str, style: str = "") -> list[Text]:
    lines = textwrap.wrap(_plain(words), width - len(indent), break_on_hyphens=False)
    return [Text(indent) + _text(line, style) for line in lines]


def _family(family: FamilyCard, width: int) -> Iterator[Text]:
    yield _text(family.family, "bold") + _text(f"  {phrases.dial_text(family.dial)}", "dim")
    for row in family.rows:
        yield Text()
        yield from _headline(row, width)
        for name, fact, style in _facts(row, width - len(_FACT)):
            first, *rest = _wrapped(fact, width, _FACT, style)
            yield _text(f"{_INDENT * 2}{name}".ljust(len(_FACT)), "dim") + first[len(_FACT) :]
            yield from rest
    for block in family.blocks:
        if isinstance(block, Table) and block.terminal and block.rows:
            yield from _table(block, width)
    if sentences := [*contrasts(family), *family.notes]:
        yield Text()
        yield from (line for sentence in sentences for line in _wrapped(sentence, width, _INDENT))


def _headline(row: Row, width: int) -> list[Text]:
    name = _text(_INDENT + row.source.label, "bold")
    if phrases.is_baseline(row):
        name += _text(" (not a model)", "dim")
    claim = _text(_INDENT + phrases.claim(row, row.headline), "bold cyan")
    return [name + claim] if name.cell_len + claim.cell_len <= width else [name, Text(_INDENT) + claim]


def _facts(row: Row, width: int) -> Iterator[tuple[str, str, str]]:
    """Each with its name and its style."""
    facts = list(phrases.estimates(row))
    if row.trials:
        facts.append(("trials", f"{row.trials:,} scored: {phrases.outcomes_text(row.outcomes, scored=True)}"))
    facts.append(("not scored", phrases.outcomes_text(row.outcomes, scored=False)))
    facts += [*_by_level(row, width), *phrases.expenses(row), ("flags", ", ".join(row.flags))]
    facts += [("note", note) for note in row.notes]
    return ((name, fact, "bold yellow" if name == "flags" else "") for name, fact in facts if fact.strip())


def _by_level(row: Row, width: int) -> list[tuple[str, str]]:
    """A line for each count by level, in as many columns as fit."""
    for most in range(_MOST_BINS, 0, -1):
        counts = _level_counts(level_bins(row, most))
        lines = _aligned(list(counts.values()), right=range(most))
        if len(lines[0]) <= width:
            break
    return list(zip(counts, lines, strict=True))


def _level_counts(bins: Sequence[Bin]) -> dict[str, list[str]]:
    lines = {
        "level": [phrases.bin_text(each) for each in bins],
        "passed": [f"{each.outcomes.get(Outcome.PASS, 0)}/{each.trials}" for each in bins],
    }
    for name, outcome in (("truncated", Outcome.TRUNCATED), ("faults", Outcome.FAULT)):
        if any(each.outcomes.get(outcome) for each in bins):
            lines[name] = [str(each.outcomes.get(outcome, 0)) for each in bins]
    if any(each.output_tokens is not None for each in bins):
        lines["mean tokens"] = [tokens_text(each.output_tokens) for each in bins]
    return lines


def _aligned(rows: Sequence[Sequence[str]], right: Sequence[int]) -> list[str]:
    """Cells in columns, of which those at the positions `right` align to the right."""
    columns = []
    for index, column in enumerate(zip(*rows, strict=False)):
        width = max(map(cell_len, column))
        pads = [(cell, " " * (width - cell_len(cell))) for cell in column]
        columns.append([pad + cell if index in right else cell + pad for cell, pad in pads])
    return [_GUTTER.join(column[line] for column in columns).rstrip() for line in range(len(rows))]


def _table(table: Table, width: int) -> Iterator[Text]:
    """A table too wide for the terminal goes on below, each part starting with the first column."""
    rows = [[_plain(cell) for cell in row] for row in (table.columns, *phrases.table_cells(table))]
    numeric = phrases.numeric_columns(table)

    def lines(columns: Sequence[int]) -> list[str]:
        right = [place for place, column in enumerate(columns) if column in numeric]
        return [_INDENT + line for line in _aligned([[row[c] for c in columns] for row in rows], right)]

    parts = [[0]]
    for column in range(1, len(table.columns)):
        if len(parts[-1]) > 1 and max(map(cell_len, lines([*parts[-1], column]))) > width:
            parts.append([0])
        parts[-1].append(column)
    yield Text()
    yield _text(_INDENT + table.title, "bold")
    for head, *body in map(lines, parts):
        yield _text(head, "dim")
        yield from map(_text, body)
    yield from _wrapped(table.caption, width, _INDENT, "dim")
