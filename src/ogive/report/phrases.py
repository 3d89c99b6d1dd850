"""A row's facts in words, for every form of the card."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ogive.analysis.card_data import CardData, FamilyCard, Row
from ogive.analysis.level_bins import Bin
from ogive.analysis.study import Study
from ogive.core.cases import Dial
from ogive.core.findings import Quantity, Table, Threshold
from ogive.core.number_format import (
    UNKNOWN,
    cell_text,
    dollars_text,
    estimate_parts,
    estimate_text,
    level_text,
    tokens_text,
)
from ogive.core.player import PlayerKind
from ogive.core.study_records import Spending
from ogive.core.text import clip, counted
from ogive.core.transcripts import Outcome

_LONGEST_CELL = 1_500


def is_baseline(row: Row) -> bool:
    return row.source.condition.kind == "baseline"


def kind_label(kind: PlayerKind) -> str:
    """What stands beside the name of a player that a reader could take for a model that ogive called."""
    return {"baseline": "not a model", "outside": "played from outside"}.get(kind, "")


def quantity_parts(row: Row, quantity: Quantity) -> tuple[str, str]:
    """One of the row's quantities, as its value and its interval."""
    if not row.trials:
        return "no scored trials", ""
    tried = row.fit.tried if row.fit and isinstance(quantity.estimate, Threshold) else None
    return estimate_parts(quantity.estimate, share=quantity.share, tried=tried)


def quantity_text(row: Row, quantity: Quantity) -> str:
    return " ".join(filter(None, quantity_parts(row, quantity)))


def claim(row: Row, quantity: Quantity) -> str:
    """As in "breaks at 3.39 [3.21, 3.57]", "breaks above 5.6" or "mean score 61% [48%, 73%]"."""
    text, estimate = quantity_text(row, quantity), quantity.estimate
    if not row.trials:
        return text
    if not isinstance(estimate, Threshold):
        return f"{quantity.label} {text}"
    if estimate.value is not None:
        return f"breaks at {text}"
    if text.startswith("likely "):
        return f"likely breaks {text.removeprefix('likely ')}"
    return f"breaks {text}" if estimate.beyond else f"threshold {text}"


def outcomes_text(outcomes: Mapping[Outcome, int], *, scored: bool) -> str:
    return ", ".join(
        f"{n:,} {each}" for each in Outcome if each.scored == scored and (n := outcomes.get(each))
    )


def cost_text(spending: Spending) -> str:
    """What was paid, and the most that it could be where some calls reported no usage."""
    cost, most = dollars_text(spending.cost_usd), dollars_text(spending.at_most_usd)
    return cost if spending.at_most_usd is None or most == cost else f"{cost} (at most {most})"


def cap_text(row: Row) -> str:
    cap = row.source.condition.max_tokens
    return ("none" if is_baseline(row) else "not set by ogive") if cap is None else f"{cap:,}"


def estimates(row: Row) -> Iterator[tuple[str, str]]:
    """The row's estimates other than its headline, by name."""
    fit = row.fit
    if row.untruncated:
        yield "at best", f"{claim(row, row.untruncated)}, with truncations as successes"
    if fit and fit.threshold != row.headline.estimate:
        yield "threshold", estimate_text(fit.threshold, tried=fit.tried)
    if fit and fit.threshold.value is not None:
        yield "sharpness", estimate_text(fit.sharpness)


def expenses(row: Row) -> Iterator[tuple[str, str]]:
    cost, usage = cost_text(row.source.spending), row.usage
    if is_baseline(row):
        yield "cost", f"{cost}, with no tokens and no token cap"
        return
    used = f"{tokens_text(usage.input_tokens)} in, {tokens_text(usage.output_tokens)} out"
    reasoning = f" ({tokens_text(usage.reasoning_tokens)} reasoning)" if usage.reasoning_tokens else ""
    unknown = usage.input_tokens is None and usage.output_tokens is None
    yield "token cap", cap_text(row)
    yield "tokens", UNKNOWN if unknown else used + reasoning
    yield "cost", cost


def notices(study: Study) -> list[str]:
    return [f"{each.caveat.code.capitalize()} ({each.player}): {each.caveat.text}" for each in study.notices]


def scope(card: CardData) -> str:
    """As in "3 players, 2 families, 360 scored trials"."""
    counts = (
        counted(len({row.source.condition.player for row in card.rows}), "player"),
        counted(len(card.families), "family", "families"),
        counted(sum(row.trials for row in card.rows), "scored trial"),
    )
    return ", ".join(counts)


def measure_text(family: FamilyCard) -> str:
    """What the family's headline is."""
    rows = [row for row in family.rows if row.trials] or family.rows
    if all(isinstance(row.headline.estimate, Threshold) for row in rows):
        return threshold_text(family)
    return " or ".join(dict.fromkeys(row.headline.label for row in rows))


def bin_text(each: Bin) -> str:
    return (
        level_text(each.low) if each.low == each.high else f"{level_text(each.low)}–{level_text(each.high)}"
    )


def dial_text(dial: Dial) -> str:
    return f"{dial.name}, {level_text(dial.low)} to {level_text(dial.high)}"


def abridged(table: Table, most: int) -> Table:
    """A table that cannot grow with the study, and says so where it was cut."""
    rows = [
        tuple(clip(c, _LONGEST_CELL) if isinstance(c, str) else c for c in row) for row in table.rows[:most]
    ]
    cut = f" These are the first {most:,} of {len(table.rows):,} rows; `ogive export` has every trial."
    return replace(table, rows=tuple(rows), caption=(table.caption + cut * (len(table.rows) > most)).strip())


def table_cells(table: Table) -> list[list[str]]:
    shares = [column in table.shares for column in table.columns]
    return [
        [cell_text(cell, share=share) for cell, share in zip(cells, shares, strict=False)]
        for cells in table.rows
    ]


def sentence(words: str) -> str:
    return words if not words or words.endswith((".", "?", "!")) else f"{words}."


def numeric_columns(table: Table) -> set[int]:
    """Those with a number in them, even if some cells say "none"."""
    columns = enumerate(zip(*table.rows, strict=False))
    return {
        index for index, cells in columns if not all(isinstance(cell, str | bool | None) for cell in cells)
    }


def threshold_text(family: FamilyCard) -> str:
    return f"threshold ({family.dial.name})"


def terms(family: FamilyCard, row: Row) -> str:
    """What a headline rests on, as in "temperature=0, 60 trials, cap 32,000, $1.34"."""
    source = row.source
    marks = source.label.removeprefix(source.condition.player).strip().removeprefix("[").removesuffix("]")
    cap, cost = source.condition.max_tokens, source.spending.cost_usd
    mixed = len({each.headline.label for each in family.rows if each.trials}) > 1
    parts = [
        row.headline.label if mixed and row.trials else "",
        marks,
        counted(row.trials, "trial") if row.trials else "",
        f"cap {cap:,}" if cap and "max-tokens=" not in marks else "",
        dollars_text(cost) if cost else "",
    ]
    return ", ".join(filter(None, parts))


def players(families: Sequence[FamilyCard]) -> dict[str, Row]:
    """Each player, with one of its rows."""
    return {row.source.condition.player: row for family in families for row in family.rows}


def title(card: CardData) -> str:
    names = list(players(card.families))
    if not names:
        return "A study with no trials"
    who = names[0] if len(names) == 1 else f"{len(names)} players"
    if all(map(is_baseline, card.rows)) and len(names) > 1:
        who = f"{len(names)} baselines"
    return f"Where {who} {'breaks' if len(names) == 1 else 'break'}"
