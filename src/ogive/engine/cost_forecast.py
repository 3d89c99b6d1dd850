"""What a plan will play, and the most that it could cost."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ogive.core.json_encoding import to_json
from ogive.core.player import Player
from ogive.core.sampling import Sampling
from ogive.engine.duel.remaining import duel_counts
from ogive.engine.plan import RowPlan, StudyPlan, players_of
from ogive.engine.row_runner import resumed_queue
from ogive.players.preflight import probe_caps
from ogive.store.folder import holds_study, reading
from ogive.store.reader import StoreReader

# A token is at least a byte, so bytes bound tokens. These cover what one case cannot show.
_PROMPT_MARGIN = 1.25
_FRAMING_TOKENS = 1_000
_TOOL_PROBE_TOKENS = 5_000
_LAST_RESULT_TOKENS = 100_000


@dataclass(frozen=True)
class RowForecast:
    player: str
    family: str
    schedule: str
    trials: int  # Still to play.
    trials_done: int
    max_tokens: int | None
    episode_tokens: int | None
    worst_case_usd: float | None
    label: str  # The player, and whatever sets this row apart from its others.


@dataclass(frozen=True)
class Forecast:
    out: str
    budget_usd: float | None
    worst_case_usd: float | None  # With preflights, if every call reaches its cap and none is retried.
    rows: list[RowForecast]
    # The same for ogive's own calls alone: a function or an outside player spends what ogive cannot foresee.
    worst_case_of_calls_usd: float | None


def forecast(plan: StudyPlan) -> Forecast:
    counts = [(row.target, 0) for row in plan.rows]
    if holds_study(plan.folder):
        with reading(plan.folder) as store:
            counts = [_counts(plan, row, store) for row in plan.rows]
    rows = [_row_forecast(row, *count) for row, count in zip(plan.rows, counts, strict=True)]
    unfinished = [row for row, (trials, _) in zip(plan.rows, counts, strict=True) if trials]
    of_calls = _total([*(row.worst_case_usd for row in rows), *_worst_preflights(unfinished)])
    for number, row in enumerate(plan.rows):
        if row.player.kind in ("function", "outside") and rows[number].trials:
            rows[number] = replace(rows[number], worst_case_usd=None)
    worst = of_calls if all(row.worst_case_usd is not None for row in rows) else None
    return Forecast(str(plan.folder), plan.budget, worst, rows, of_calls)


def _counts(plan: StudyPlan, row: RowPlan, store: StoreReader) -> tuple[int, int]:
    """The trials still to play, and those done."""
    if plan.duels:
        return duel_counts(plan, row, store)
    schedule, _ = resumed_queue(row, store)
    return schedule.remaining, schedule.scored


def _worst_preflights(rows: list[RowPlan]) -> Iterator[float]:
    for player in players_of(rows):
        tools = any(row.player is player and row.family.design.multi_turn for row in rows)
        prompt = _TOOL_PROBE_TOKENS if tools else _FRAMING_TOKENS
        prompt += max(
            (_added_tokens(row.settings.sampling) for row in rows if row.player is player), default=0
        )
        if player.tariff:
            caps = probe_caps(player.max_tokens or 0, tools=tools)
            yield sum(player.tariff.worst(prompt, cap) for cap in caps)


def _row_forecast(row: RowPlan, trials: int, done: int) -> RowForecast:
    each = _worst_trial(row) if trials else 0.0
    condition = row.condition
    return RowForecast(
        condition.player,
        condition.family,
        condition.schedule,
        trials,
        done,
        condition.max_tokens,
        condition.episode_tokens,
        None if each is None else each * trials,
        row.player.row_name,
    )


def _worst_trial(row: RowPlan) -> float | None:
    if not (row.player.paid or row.judges):
        return 0.0
    brief = row.largest_case.brief
    brief = replace(brief, prompt=row.settings.sampling.wrapped(brief.prompt))
    prompt = (
        round(len(to_json(brief)) * _PROMPT_MARGIN) + _FRAMING_TOKENS + _added_tokens(row.settings.sampling)
    )
    reply = row.player.max_tokens or _FRAMING_TOKENS
    costs = [_worst_call(judge, prompt + reply) for judge in row.judges.values()]
    allowance, tariff = row.condition.episode_tokens, row.player.tariff
    if allowance is None or tariff is None:
        return _total([*costs, _worst_call(row.player, prompt)])
    # The allowance at the higher price, then the call that passes it, which sends all of that again.
    earlier = max(tariff.worst(allowance, 0), tariff.worst(0, allowance))
    return _total([*costs, earlier, _worst_call(row.player, max(prompt, allowance) + _LAST_RESULT_TOKENS)])


def _added_tokens(sampling: Sampling) -> int:
    """What the user's own text adds to each request."""
    return sum(len(to_json(text)) for text in (sampling.system, sampling.extra_body) if text)


def _worst_call(player: Player, input_tokens: int) -> float | None:
    if not player.paid:
        return 0.0
    return player.tariff.worst(input_tokens, player.max_tokens or 0) if player.tariff else None


def _total(costs: list[float | None]) -> float | None:
    known = [cost for cost in costs if cost is not None]
    return sum(known) if len(known) == len(costs) else None
