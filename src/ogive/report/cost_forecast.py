"""A plan and its worst-case cost, as text."""

from ogive.core.number_format import dollars_text
from ogive.core.text import counted, printable
from ogive.engine.cost_forecast import Forecast, RowForecast


def forecast_text(forecast: Forecast) -> str:
    lines = [f"Study: {forecast.out}", *(f"  {_row(row)}" for row in forecast.rows)]
    if forecast.worst_case_of_calls_usd is None:
        lines.append("Worst-case cost: unknown. Give --price IN,OUT in dollars per million tokens.")
    elif forecast.worst_case_usd is None:
        lines.append("Worst-case cost: unknown, since ogive cannot see what a player spends itself.")
        if forecast.worst_case_of_calls_usd:
            lines.append(
                f"The calls that ogive makes cost at most {dollars_text(forecast.worst_case_of_calls_usd)}."
            )
    else:
        worst = dollars_text(forecast.worst_case_usd)
        lines.append(
            f"Worst-case cost: {worst}, preflight included, "
            "if every call reaches its token cap and none is billed twice."
        )
    if forecast.budget_usd is not None:
        lines.append(f"The study stops before it has spent {dollars_text(forecast.budget_usd)} in all.")
    return printable("\n".join(lines))


def _row(row: RowForecast) -> str:
    parts = [counted(row.trials, "trial"), row.schedule]
    if row.trials_done:
        parts[0] += f" after {row.trials_done:,} done"
    if row.max_tokens:
        parts.append(f"{row.max_tokens:,} tokens a reply")
    if row.episode_tokens:
        parts.append(f"{row.episode_tokens:,} tokens an episode")
    if row.worst_case_usd is None:
        parts.append("price unknown")
    else:
        parts.append(f"at most {dollars_text(row.worst_case_usd)}")
    return f"{row.label} on {row.family}: {', '.join(parts)}"
