"""What Terminal-Bench's and Harbor's trials have in common."""

from datetime import datetime


def agent_name(agent: str, model: str | None) -> str:
    """The player is both: one model scores differently under two agents."""
    return f"{model} ({agent})" if model else agent


def seconds_between(start: str | None, end: str | None) -> float | None:
    if not (start and end):
        return None
    return (datetime.fromisoformat(end) - datetime.fromisoformat(start)).total_seconds()
