"""A row's facts in words, for every form of the card."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ogive.analysis.card import CardData
from ogive.analysis.card_parts import FamilyCard, Row
from ogive.analysis.curve_results import fall_text
from ogive.analysis.level_bins import Bin
from ogive.analysis.study import Study
from ogive.core.cases import Dial
from ogive.core.findings import Quantity, Table, Threshold, nearest_tried, surely_beyond
from ogive.core.number_format import (
    UNKNOWN,
    cell_text,
    dollars_text,
    estimate_parts,
    estimate_text,
    level_text,
    number_text,
    tokens_text,
)
from ogive.core.row_names import setting_text
from ogive.core.sampling import PRIVATE_SETTINGS
from ogive.core.study_records import Spending
from ogive.core.text import clip, counted
from ogive.core.transcripts import Outcome

_MAX_CELL_CHARS = 1_500
HARD_CUT = (
    "A trial with a reply longer than the cap counts as cut off, and fails. "
    "This is a hard cut: a model that is told to be brief may do better."
)


def levels_tried(row: Row, quantity: Quantity) -> tuple[float, float] | None:
    """The levels that the quantity's open ends refer to, if it is a threshold."""
    return row.fit.tried if row.fit and isinstance(quantity.estimate, Threshold) else None


def quantity_parts(row: Row, quantity: Quantity) -> tuple[str, str]:
    """One of the row's quantities, as its value and its interval."""
    if not row.trials:
        return "no scored trials", ""
    return estimate_parts(quantity.estimate, share=quantity.share, tried=levels_tried(row, quantity))


def quantity_text(row: Row, quantity: Quantity) -> str:
    return " ".join(quantity_parts(row, quantity)).strip()


def claim(row: Row, quantity: Quantity) -> str:
    """As in "breaks at 3.39 [3.21, 3.57]", "breaks above 5.6" or "mean score 61% [48%, 73%]"."""
    text, estimate = quantity_text(row, quantity), quantity.estimate
    if not row.trials:
        return text
    if isinstance(estimate, Threshold) and not estimate.beyond and row.fit and row.fit.flat_rate:
        return f"no threshold: passes {estimate_text(row.fit.flat_rate, share=True)} at any level"
    if quantity.label != "threshold" or not isinstance(estimate, Threshold):
        return f"{quantity.label} {text}"
    if estimate.value is not None:
        return f"breaks at {text}"
    if not estimate.beyond:
        return f"threshold {text}"
    if row.fit and not surely_beyond(estimate, row.fit.tried):
        _, interval = quantity_parts(row, quantity)
        edge = level_text(nearest_tried(estimate, row.fit.tried))
        return f"likely breaks {estimate.beyond} {edge} {interval}".strip()
    return f"breaks {text}"


def outcome_counts(outcomes: Mapping[Outcome, int], *, scored: bool) -> dict[Outcome, str]:
    """Each scored, or each unscored, outcome that occurred, as in "12 pass"."""
    return {o: f"{outcomes[o]:,} {o}" for o in Outcome if o.scored == scored and outcomes.get(o)}


def outcomes_text(outcomes: Mapping[Outcome, int], *, scored: bool) -> str:
    return ", ".join(outcome_counts(outcomes, scored=scored).values())


def cost_text(spending: Spending) -> str:
    """What was paid, and the most that it could be where some calls reported no usage."""
    cost, worst = dollars_text(spending.cost_usd), dollars_text(spending.at_most_usd)
    if spending.at_most_usd is not None:
        return cost if worst == cost else f"{cost} (at most {worst})"
    # Some call failed at a cost that nothing bounds.
    return f"at least {cost}" if spending.cost_usd else UNKNOWN


def cap_text(row: Row) -> str:
    cap = row.source.condition.max_tokens
    if cap is not None:
        return f"{cap:,}"
    return "none" if row.is_baseline else "not set by ogive"


def estimates(row: Row) -> Iterator[tuple[str, str]]:
    """The row's estimates other than its headline, by name."""
    fit = row.fit
    if row.at_best:
        yield "at best", f"{claim(row, row.at_best)}, with truncations as successes"
    if fit and fit.threshold != row.headline.estimate:
        yield "threshold", estimate_text(fit.threshold, tried=fit.tried)
    if fit and fit.threshold.value is not None:
        yield "sharpness", estimate_text(fit.sharpness)
        yield "pass rate", fall_text(fit.ceiling, fit.floor)


def at_smaller_caps(row: Row) -> list[tuple[int, Quantity]]:
    found = row.smaller_caps
    if found is None:
        return []
    return [(each.max_tokens, Quantity(found.label, each.estimate, found.of_scores)) for each in found.caps]


def smaller_caps(row: Row) -> Iterator[tuple[str, str]]:
    """A fact, where some cap would have changed the result or the user asked for some."""
    found, quantities = row.smaller_caps, at_smaller_caps(row)
    if found is None or (not found.asked and not any(each.cut for each in found.caps)):
        return
    results = "; ".join(f"at {cap:,}, {quantity_text(row, quantity)}" for cap, quantity in quantities)
    text = f"{found.label} by tokens a reply: {results}. This is a hard cut, not a model told to be brief."
    if found.left_out:
        text += f" Without {counted(found.left_out, 'trial')} of unknown length."
    yield "if capped", text


def configuration(row: Row) -> Iterator[tuple[str, str]]:
    """Who stands behind a label, and the start of whatever the user added to each request."""
    settings = row.source.condition.player_settings
    for name in ("played_by", *PRIVATE_SETTINGS, "headers"):
        if settings.get(name):
            yield name.replace("_", " "), clip(" ".join(setting_text(settings[name]).split()), 80)
    if row.source.plan.meta:
        yield (
            "meta",
            ", ".join(f"{name} {setting_text(value)}" for name, value in row.source.plan.meta.items()),
        )


def expenses(row: Row) -> Iterator[tuple[str, str]]:
    cost, usage = cost_text(row.source.spending), row.usage
    if row.is_baseline:
        yield "cost", f"{cost}, with no tokens and no token cap"
        return
    used = f"{tokens_text(usage.input_tokens)} in, {tokens_text(usage.output_tokens)} out"
    if usage.input_tokens is None and usage.output_tokens is None:
        used = UNKNOWN
    elif usage.reasoning_tokens:
        used += f" ({tokens_text(usage.reasoning_tokens)} reasoning)"
    yield "token cap", cap_text(row)
    yield "tokens", used
    yield "cost", cost
    yield from smaller_caps(row)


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
    if all(row.headline_is_threshold for row in rows):
        return threshold_text(family)
    return " or ".join(dict.fromkeys(row.headline.label for row in rows))


def bin_text(each: Bin) -> str:
    low, high = level_text(each.low), level_text(each.high)
    return low if each.low == each.high else f"{low}–{high}"


def dial_text(dial: Dial) -> str:
    return f"{dial.name}, {level_text(dial.low)} to {level_text(dial.high)}"


def abridged(table: Table, max_rows: int) -> Table:
    """A table that cannot grow with the study, and says so where it was cut."""
    kept, caption = table.rows[:max_rows], table.caption
    rows = [tuple(clip(c, _MAX_CELL_CHARS) if isinstance(c, str) else c for c in row) for row in kept]
    if len(table.rows) > max_rows:
        caption += f" These are the first {max_rows:,} of {len(table.rows):,} rows; "
        caption += "`ogive export` has every trial."
    return replace(table, rows=tuple(rows), caption=caption.strip())


def table_cells(table: Table) -> list[list[str]]:
    shares = [column in table.shares for column in table.columns]
    return [
        [cell_text(cell, share=share) for cell, share in zip(cells, shares, strict=False)]
        for cells in table.rows
    ]


def sentence(words: str) -> str:
    return words if not words or words.endswith((".", "?", "!")) else f"{words}."


def numeric_columns(table: Table) -> set[int]:
    """The positions of the columns that hold a number, even if some cells say "none"."""
    columns = enumerate(zip(*table.rows, strict=False))
    return {
        index for index, cells in columns if not all(isinstance(cell, str | bool | None) for cell in cells)
    }


def threshold_text(family: FamilyCard) -> str:
    at = "" if family.at is None else f" at {number_text(family.at, share=True)}"
    return f"threshold{at} ({family.dial.name})"


def headline_basis(family: FamilyCard, row: Row) -> list[str]:
    """What a headline rests on, such as "temperature=0", "60 trials", "cap 32,000" and "$1.34"."""
    source = row.source
    parts = list(source.qualifiers.values())
    if row.trials:
        parts.append(counted(row.trials, "trial"))
        if len(family.rows_by_headline) > 1:
            parts.insert(0, row.headline.label)
    if source.condition.max_tokens and "max_tokens" not in source.qualifiers:
        parts.append(f"cap {source.condition.max_tokens:,}")
    if source.spending.cost_usd:
        parts.append(dollars_text(source.spending.cost_usd))
    return parts


def players(families: Sequence[FamilyCard]) -> dict[str, Row]:
    """Each player, with one of its rows."""
    return {row.source.condition.player: row for family in families for row in family.rows}


def title(card: CardData) -> str:
    names = list(players(card.families))
    if not names:
        return "A study with no trials"
    question, verb = ("Where", "break") if any(f.has_levels for f in card.families) else ("How", "score")
    if len(names) == 1:
        return f"{question} {names[0]} {verb}s"
    noun = "baselines" if all(row.is_baseline for row in card.rows) else "players"
    return f"{question} {len(names)} {noun} {verb}"
