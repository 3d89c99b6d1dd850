"""What `ogive power` found, as text and as JSON."""

from collections.abc import Iterator, Sequence
from typing import Any

from ogive.analysis.comparison.power import PowerPlan
from ogive.core.text import counted


def plan_lines(plans: Sequence[PowerPlan], *, assumed: bool) -> Iterator[str]:
    test = plans[0].test
    if len(plans) == 1:
        yield _sentence(plans[0])
    else:
        yield f"items  difference found {_percent(test.power)} of the time"
        yield from (f"{plan.items:>5,}  {_points(plan.effect) if plan.effect else 'none'}" for plan in plans)
    method = "McNemar's exact test" if test.exact else "a paired t test"
    discordance = plans[-1].discordance
    spread = f"disagree on {_percent(discordance)} of items"
    if not test.exact:
        spread = f"have a mean squared difference of {discordance:.3g}"
    yield f"This is for {method} at p < {test.alpha:.3g}, on players who {spread}."
    if test.design_effect > 1:
        yield f"In clusters like the pilot's, {test.design_effect:.2g} items are worth one independent item."
    if assumed:
        yield "That share is a guess: give --discordance, or a pilot's results."


def _sentence(plan: PowerPlan) -> str:
    if plan.effect is None:
        return f"No difference can be found that surely with {counted(plan.items or 0, 'item')}."
    if plan.items is None:
        return f"Not even a billion items would find a difference of {_points(plan.effect)}."
    return (
        f"With {counted(plan.items, 'shared item')}, a true difference of {_points(plan.effect)} "
        f"is found {_percent(plan.power)} of the time."
    )


def _points(effect: float) -> str:
    return f"{effect * 100:.3g} points"


def _percent(share: float) -> str:
    if 0.9999 < share < 1:
        return "over 99.99%"
    digits = 4 if share > 0.99 else 3
    return f"{share * 100:.{digits}g}%"


def plans_json(plans: Sequence[PowerPlan]) -> dict[str, Any]:
    rows = [
        {
            "items": plan.items,
            "effect": plan.effect,
            "power": plan.power,
            "alpha": plan.test.alpha,
            "discordance": plan.discordance,
            "design_effect": plan.test.design_effect,
        }
        for plan in plans
    ]
    return rows[0] if len(rows) == 1 else {"rows": rows}
