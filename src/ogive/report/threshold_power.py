"""What `ogive power` found for thresholds, as text and as JSON."""

from collections.abc import Iterator, Sequence
from typing import Any

from ogive.analysis.threshold_power import ThresholdPlan
from ogive.core.number_format import estimate_text, number_text


def threshold_plan_lines(plans: Sequence[ThresholdPlan]) -> Iterator[str]:
    first = plans[0]
    basis = first.basis
    if len(plans) == 1:
        yield _sentence(first)
    else:
        yield f"trials a side  loss of threshold found {_percent(first.power)} of the time"
        yield from (f"{plan.trials:>13,}  {_loss(plan)}" for plan in plans)
    unit = "natural-log unit" if basis.log else "level"
    yield (
        f"This is for two adaptive rows, compared at p < {first.alpha:.3g}, "
        f"with a sharpness of {estimate_text(basis.sharpness)} per {unit}."
    )
    if basis.row:
        yield f"That is the sharpness of {basis.row}, whose threshold is {number_text(basis.threshold)}."
    if len(plans) == 1 and first.if_shallow and first.if_sharp:
        yield f"At the low end of its interval: {_brief(first.if_shallow)}."
        yield f"At the high end: {_brief(first.if_sharp)}."
    if basis.guess:
        yield "Guessing earns passes here, which makes this answer somewhat optimistic."
    yield "Both thresholds must lie well inside the dial."


def threshold_plans_json(plans: Sequence[ThresholdPlan]) -> dict[str, Any]:
    rows = [
        {
            **_answer(plan),
            "alpha": plan.alpha,
            "log": plan.basis.log,
            "sharpness": vars(plan.basis.sharpness),
            "if_shallow": plan.if_shallow and _answer(plan.if_shallow),
            "if_sharp": plan.if_sharp and _answer(plan.if_sharp),
        }
        for plan in plans
    ]
    return rows[0] if len(rows) == 1 else {"rows": rows}


def _answer(plan: ThresholdPlan) -> dict[str, Any]:
    return {"trials": plan.trials, "effect": plan.effect, "power": plan.power}


def _sentence(plan: ThresholdPlan) -> str:
    if plan.trials is None:
        return f"Not even a billion trials would find a loss of {_loss(plan)} of threshold."
    return (
        f"With {plan.trials:,} trials a side, a true loss of {_loss(plan)} of threshold "
        f"is found {_percent(plan.power)} of the time."
    )


def _brief(plan: ThresholdPlan) -> str:
    if plan.trials is None:
        return "over a billion trials"
    return f"{plan.trials:,} trials find {_loss(plan)} in {_percent(plan.power)} of runs"


def _loss(plan: ThresholdPlan) -> str:
    if plan.basis.log:
        return f"{plan.effect * 100:.3g}%"
    return "1 level" if plan.effect == 1 else f"{number_text(plan.effect)} levels"


def _percent(chance: float) -> str:
    return "over 99%" if chance > 0.99 else f"{chance * 100:.0f}%"
