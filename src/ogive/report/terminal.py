"""The card on a terminal."""

from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.text import Text

from ogive.analysis.card import CardData
from ogive.analysis.card_parts import FamilyCard, Row
from ogive.analysis.level_bins import Bin
from ogive.core.cases import has_levels
from ogive.core.findings import Table
from ogive.core.number_format import tokens_text
from ogive.core.transcripts import Outcome
from ogive.report import phrases
from ogive.report.console import INDENT, aligned, one_line, titled_table, words, wrapped
from ogive.report.player_kinds import KIND_LABELS

_FACT = " " * 16  # Where a fact starts, after its name.
_MAX_ROWS = 60
_MIN_WIDTH = 40


def print_card(card: CardData, console: Console) -> None:
    lines = _card(card, max(console.width, _MIN_WIDTH))
    console.print(Text("\n").join(lines), soft_wrap=True)


def _card(card: CardData, width: int) -> Iterator[Text]:
    if not card.families:
        yield words("This study has no trials yet.")
    for family in card.families:
        yield from _family(family, [*card.contrasts[family.family], *family.notes], width)
        yield Text()
    for notice in (notice for study in card.studies for notice in phrases.notices(study)):
        yield from wrapped(notice, width, "", "yellow")
    for decision in card.summary.get("Decision", ()):
        yield from wrapped(decision, width, "", "bold")


def _family(family: FamilyCard, sentences: Sequence[str], width: int) -> Iterator[Text]:
    dial = f"  {phrases.dial_text(family.dial)}" if family.has_levels else ""
    yield words(family.family, "bold") + words(dial, "dim")
    for row in family.rows:
        yield Text()
        yield from _headline(row, width)
        for name, fact in _facts(row, width - len(_FACT)):
            first, *rest = wrapped(fact, width, _FACT, "bold yellow" if name == "flags" else "")
            yield words(f"{INDENT * 2}{name}".ljust(len(_FACT)), "dim") + first[len(_FACT) :]
            yield from rest
    for block in family.blocks:
        if isinstance(block, Table) and block.terminal and block.rows:
            yield from _table(block, width)
    if sentences:
        yield Text()
        yield from (line for sentence in sentences for line in wrapped(sentence, width))


def _headline(row: Row, width: int) -> list[Text]:
    name = words(INDENT + one_line(row.source.label), "bold")
    kind = KIND_LABELS.get(row.source.condition.kind)
    if kind:
        name += words(f" ({kind})", "dim")
    claim = words(INDENT + phrases.claim(row, row.headline), "bold cyan")
    if name.cell_len + claim.cell_len <= width:
        return [name + claim]
    return [name, Text(INDENT) + claim]


def _facts(row: Row, width: int) -> list[tuple[str, str]]:
    facts, dial = list(phrases.estimates(row)), row.source.condition.dial
    if row.trials:
        facts.append(("trials", f"{row.trials:,} scored: {phrases.outcomes_text(row.outcomes, scored=True)}"))
    facts.append(("not scored", phrases.outcomes_text(row.outcomes, scored=False)))
    facts += [
        *(_by_level(row, width) if has_levels(dial) and not row.source.bank else ()),
        *phrases.configuration(row),
        *phrases.expenses(row),
        ("flags", ", ".join(row.flags)),
    ]
    facts += [("note", note) for note in row.notes]
    return [(name, fact) for name, fact in facts if fact.strip()]


def _by_level(row: Row, width: int) -> list[tuple[str, str]]:
    """A line for each count by level, in as many columns as fit."""
    for bins in row.binnings:
        counts = _level_counts(bins)
        lines = aligned(list(counts.values()), right=range(len(bins)))
        if len(lines[0]) <= width:
            break
    return list(zip(counts, lines, strict=True))


def _level_counts(bins: Sequence[Bin]) -> dict[str, list[str]]:
    lines = {
        "level": [phrases.bin_text(each) for each in bins],
        "passed": [f"{each.passes}/{each.trials}" for each in bins],
    }
    for name, outcome in (("truncated", Outcome.TRUNCATED), ("faults", Outcome.FAULT)):
        if any(each.outcomes.get(outcome) for each in bins):
            lines[name] = [str(each.outcomes.get(outcome, 0)) for each in bins]
    if any(each.output_tokens is not None for each in bins):
        lines["mean tokens"] = [tokens_text(each.output_tokens) for each in bins]
    return lines


def _table(table: Table, width: int) -> Iterator[Text]:
    table = phrases.abridged(table, _MAX_ROWS)
    cells, numeric = phrases.table_cells(table), phrases.numeric_columns(table)
    return titled_table(
        table.title, table.columns, cells, numeric=numeric, caption=table.caption, width=width
    )
