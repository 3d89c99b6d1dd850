"""How each Claude model is asked for a reasoning effort."""

import re

from ogive.core.errors import UsageError
from ogive.providers.json_fields import JsonObject

NO_THINKING = {"type": "disabled"}

_MIN_BUDGET = 1024  # The smallest that the Messages API takes.
_BUDGETS = {"minimal": _MIN_BUDGET, "low": 4_096, "medium": 10_000, "high": 24_000}

_NEVER_THINKS = re.compile(r"claude-3-(5-)?(haiku|sonnet|opus)")
_TAKES_A_BUDGET = re.compile(r"claude-3-7-|claude-(opus|sonnet|haiku)-4($|@|-[015]($|\D)|-2025)")
_ALWAYS_THINKS = re.compile(r"claude-(fable|mythos)-5|claude-opus-5-[5-9]($|\D)")
_THINKS_BETWEEN_TOOLS = re.compile(r"claude-sonnet-5-[5-9]($|\D)")


def effort_fields(model: str, effort: str | None) -> JsonObject:
    """The request's fields for an effort. Raises UsageError if the model cannot have it."""
    name = model.lower().replace(".", "-")
    if effort is None:
        return {}
    if effort == "none":
        return _no_thinking(model, name)
    if _NEVER_THINKS.search(name):
        raise UsageError(f"{model} has no thinking mode. Leave out --reasoning-effort.")
    if not _TAKES_A_BUDGET.search(name):
        return {"thinking": {"type": "adaptive"}, "output_config": {"effort": effort}}
    if effort not in _BUDGETS:
        raise UsageError(
            f"{model} takes a thinking budget, and the effort {effort!r} stands for none. "
            f"Choose from: none, {', '.join(_BUDGETS)}; or give `thinking` in --extra-body."
        )
    return {"thinking": {"type": "enabled", "budget_tokens": _BUDGETS[effort]}}


def thinking_budget(body: JsonObject) -> int | None:
    thinking = body.get("thinking")
    budget = thinking.get("budget_tokens") if isinstance(thinking, dict) else None
    return budget if isinstance(budget, int) else None


def fit_thinking(body: JsonObject, cap: int) -> None:
    """Keep a thinking budget below the cap of this request, which may be lower than it was chosen for."""
    budget = thinking_budget(body)
    if budget is None or budget < cap:
        return
    if cap > _MIN_BUDGET:
        body["thinking"] = {**body["thinking"], "budget_tokens": cap - 1}
    else:
        body["thinking"] = NO_THINKING


def _no_thinking(model: str, name: str) -> JsonObject:
    if _ALWAYS_THINKS.search(name):
        raise UsageError(f"{model} cannot have thinking turned off. The least is --reasoning-effort low.")
    if _THINKS_BETWEEN_TOOLS.search(name):
        return {"thinking": {"type": "between_tools"}}
    return {"thinking": NO_THINKING}
