"""What `ogive choose` found: as text, as JSON and as a page."""

from collections.abc import Iterator
from typing import Any

from rich.console import Console
from rich.text import Text

from ogive.analysis.card import CardData
from ogive.analysis.choosing.choice import Candidate, Choice
from ogive.analysis.choosing.evidence import Evidence
from ogive.analysis.choosing.needs import Need
from ogive.core.findings import Estimate, Quantity
from ogive.core.number_format import UNKNOWN, dollars_text, level_text, number_text, tokens_text
from ogive.core.text import listed
from ogive.report import phrases
from ogive.report.card.row_styles import RowStyles
from ogive.report.card.tradeoffs import Mark, against_cost
from ogive.report.charts.canvas import Figure
from ogive.report.console import titled_table, wrapped
from ogive.report.markup import tag
from ogive.report.page import document, figures_html, finding_html, notes_html, slug, table_html

_IN_DOUBT = 0.2  # A chance that more trials might well raise.
_TITLE = "The rows, cheapest first"


def print_choice(choice: Choice, console: Console) -> None:
    width = max(console.width, 40)
    columns, cells = _table(choice)
    lines = [
        *wrapped(_verdict(choice), width, "", "bold"),
        *titled_table(_TITLE, columns, cells, numeric=range(1, len(columns) - 1), width=width),
        Text(),
        *(line for note in _notes(choice) for line in wrapped(note, width, "")),
    ]
    console.print(Text("\n").join(lines), soft_wrap=True)


def choice_json(choice: Choice) -> dict[str, Any]:
    chosen = choice.chosen
    return {
        "choice": chosen and _candidate_json(choice, chosen),
        "needs": [{"family": n.family.family, "measure": n.measure, "bar": n.bar} for n in choice.needs],
        "min_chance": choice.min_chance,
        "cost_unit": choice.unit,
        "rows": [_candidate_json(choice, each) for each in choice.candidates],
        "notes": list(_notes(choice)),
    }


def choice_html(choice: Choice, card: CardData) -> str:
    columns, cells = _table(choice)
    header = tag("header", tag("h1", "The cheapest row that meets the bar"), finding_html(_verdict(choice)))
    main = tag(
        "main",
        figures_html(list(choice_figures(choice, card).values())),
        table_html(_TITLE, columns, cells, numeric=range(1, len(columns) - 1)),
        notes_html(list(_notes(choice))),
    )
    return document("ogive: the cheapest row that meets the bar", header, main)


def choice_figures(choice: Choice, card: CardData) -> dict[str, Figure]:
    """One for each need, under a file name."""
    styles, figures = RowStyles(card), {}
    for number, need in enumerate(choice.needs):
        marks = []
        for candidate in choice.candidates:
            evidence = candidate.evidence[number]
            if evidence and candidate.cost:
                cost = candidate.cost.estimate
                marks.append(Mark(evidence.row, cost, _quantity(need, evidence), candidate is choice.chosen))
        caption = f"The dashed line is the bar: {_need_text(need)}."
        if any(mark.ringed for mark in marks):
            caption += " The chosen row is ringed."
        label = f"{'cost' if choice.unit == 'usd' else 'output tokens'} of {_work(choice)}"
        figure = against_cost(
            need.family,
            marks,
            styles,
            label,
            caption,
            rows=len(choice.candidates),
            bar=need.bar,
            dollars=choice.unit == "usd",
        )
        if figure:
            figures[slug(f"choice {number + 1} {need.family.family} {need.measure}")] = figure
    return figures


def _candidate_json(choice: Choice, candidate: Candidate) -> dict[str, Any]:
    source, cost = candidate.row.source, candidate.cost
    return {
        "player": source.condition.player,
        "label": source.label,
        "meets": choice.meets(candidate),
        "chance": candidate.chance,
        "cost": cost and cost.estimate,
        "cost_extrapolated": bool(cost and cost.extrapolated),
        "needs": [each and {"estimate": each.estimate, "chance": each.chance} for each in candidate.evidence],
        "flags": candidate.flags,
        "set_aside": candidate.set_aside or None,
    }


def _verdict(choice: Choice) -> str:
    needs, chosen = " and ".join(map(_need_text, choice.needs)), choice.chosen
    if chosen is None:
        verdict = f"No row meets {needs} with a chance of {_percent(choice.min_chance)}."
        eligible = [each for each in choice.candidates if not each.set_aside]
        closest = max(eligible, key=lambda each: each.chance or 0, default=None)
        if closest and (closest.chance or 0) >= 0.01:
            verdict += f" The closest is {closest.label}, at {_percent(closest.chance)}."
        return verdict
    chance = f"The chance that it really does is {_percent(chosen.chance)}."
    if chosen.cost is None:
        return (
            f"{chosen.label} meets {needs}, but its cost is unknown, so it may not be the cheapest. {chance}"
        )
    return f"{chosen.label} is the cheapest row that meets {needs}. {chance}"


def _notes(choice: Choice) -> Iterator[str]:
    chosen, candidates = choice.chosen, choice.candidates
    cheaper = [each for each in candidates if chosen is None or each.amount < chosen.amount]
    in_doubt = [each for each in cheaper if not each.set_aside and (each.chance or 0) >= _IN_DOUBT]
    if in_doubt:
        less = " at less cost" if chosen else ""
        yield f"{_names(in_doubt)} may meet the bar{less}: raise --trials to find out."
    if chosen:
        yield from _about_the_chosen(choice, chosen)
    for each in candidates:
        if each.set_aside:
            yield f"{each.label} is set aside: {each.set_aside}."
    if len(candidates) < len(choice.needs[0].family.rows):
        yield "Baselines are left out, since they are not models."
    yield from _about_costs(choice)
    if len(candidates) > 1:
        yield "Each chance allows for luck in picking among these rows."


def _about_the_chosen(choice: Choice, chosen: Candidate) -> Iterator[str]:
    others = [each for each in choice.candidates if each is not chosen and choice.meets(each)]
    if unpriced := [each for each in others if each.cost is None]:
        yield f"The bar is also met by {_names(unpriced)}, at an unknown cost that may be lower."
    highest = chosen.cost.estimate.high if chosen.cost else None
    close = [each for each in others if each.cost and (each.cost.estimate.low or 0) <= (highest or 0)]
    if close:
        yield f"The bar is also met by {_names(close)}, at a cost that these trials cannot tell from its own."
    if chosen.flags:
        yield f"{chosen.label} is flagged {' and '.join(chosen.flags)}: see `ogive report`."


def _about_costs(choice: Choice) -> Iterator[str]:
    if choice.unit != "usd":
        yield (
            "No row has a known cost above zero, so they are ranked by output tokens, "
            "which cost more from a larger model. Run with --price to rank by dollars."
        )
    like = ", and not at the levels that each row happened to play"
    searched = any(level is not None for level in choice.cost_levels.values())
    yield f"Costs are the mean for {_work(choice)}{like if searched else ''}."
    if any(each.row.source.condition.schedule == "bank" for each in choice.candidates) and not searched:
        yield "A bank picks other questions for each row, so those costs are not on quite the same work."
    if far := [each for each in choice.candidates if each.cost and each.cost.extrapolated]:
        yield f"For {_names(far)}, that is extrapolated from other levels."


def _work(choice: Choice) -> str:
    trials = []
    for family, level in choice.cost_levels.items():
        where = f" of {family}" if len(choice.cost_levels) > 1 else ""
        trials.append(f"a trial{where}" if level is None else f"a trial{where} at level {level_text(level)}")
    return " plus ".join(trials)


def _table(choice: Choice) -> tuple[list[str], list[list[str]]]:
    several = len(choice.cost_levels) > 1
    measures = [f"{need.family.family} {need.measure}" if several else need.measure for need in choice.needs]
    cells = [
        [
            each.label,
            *(_estimate_cell(*pair) for pair in zip(choice.needs, each.evidence, strict=True)),
            _percent(each.chance),
            _cost_text(choice, each.cost.estimate if each.cost else None),
            _status(choice, each),
        ]
        for each in choice.candidates
    ]
    return ["row", *measures, "chance", "cost" if choice.unit == "usd" else "tokens", "meets"], cells


def _status(choice: Choice, candidate: Candidate) -> str:
    if candidate is choice.chosen:
        return "chosen"
    if candidate.set_aside:
        return "set aside"
    if choice.meets(candidate):
        return "yes"
    return "in doubt" if (candidate.chance or 0) >= _IN_DOUBT else "no"


def _quantity(need: Need, evidence: Evidence) -> Quantity:
    return Quantity(need.measure, evidence.estimate, share=not need.on_threshold)


def _estimate_cell(need: Need, evidence: Evidence | None) -> str:
    return phrases.quantity_text(evidence.row, _quantity(need, evidence)) if evidence else "not run"


def _need_text(need: Need) -> str:
    family = need.family
    if not need.on_threshold:
        return f"score ≥ {level_text(need.bar * 100)}% on {family.family}"
    at = "" if family.at is None else f" at {number_text(family.at, share=True)}"
    return f"threshold{at} ≥ {level_text(need.bar)} on {family.family}"


def _cost_text(choice: Choice, cost: Estimate | None) -> str:
    value = cost.value if cost else None
    return dollars_text(value) if choice.unit == "usd" else tokens_text(value)


def _percent(chance: float | None) -> str:
    if chance is None:
        return UNKNOWN
    if chance > 0.99:
        return "over 99%"
    return "under 1%" if chance < 0.01 else f"{int(chance * 100 + 1e-9)}%"


def _names(candidates: list[Candidate]) -> str:
    return listed([each.label for each in candidates])
