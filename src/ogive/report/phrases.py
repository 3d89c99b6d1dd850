"""A row's facts in words, for every form of the card."""

from collections.abc import Mapping

from ogive.analysis.bins import Bin
from ogive.analysis.card_data import Row
from ogive.core.cases import Dial
from ogive.core.findings import Quantity, Table, Threshold
from ogive.core.numbers import cell_text, dollars_text, estimate_parts, level_text, tokens_text
from ogive.core.studies import Spending
from ogive.core.transcripts import Outcome

NO_TRIALS = "no scored trials"


def is_baseline(row: Row) -> bool:
    return row.source.condition.kind == "baseline"


def quantity_parts(row: Row, quantity: Quantity) -> tuple[str, str]:
    """One of the row's quantities, as its value and its interval."""
    if not row.trials:
        return NO_TRIALS, ""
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
    return "none" if cap is None else f"{cap:,}"


def usage_text(row: Row) -> str:
    usage = row.usage
    if usage.input_tokens is None and usage.output_tokens is None:
        return "none used" if is_baseline(row) else "use unknown"
    reasoning = f" ({tokens_text(usage.reasoning_tokens)} reasoning)" if usage.reasoning_tokens else ""
    return f"{tokens_text(usage.input_tokens)} in, {tokens_text(usage.output_tokens)} out{reasoning}"


def bin_text(each: Bin) -> str:
    return (
        level_text(each.low) if each.low == each.high else f"{level_text(each.low)}–{level_text(each.high)}"
    )


def dial_text(dial: Dial) -> str:
    return f"{dial.name}, {level_text(dial.low)} to {level_text(dial.high)}"


def table_cells(table: Table) -> list[list[str]]:
    shares = [column in table.shares for column in table.columns]
    return [
        [cell_text(cell, share=share) for cell, share in zip(cells, shares, strict=False)]
        for cells in table.rows
    ]
