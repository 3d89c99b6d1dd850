"""Arguments and flags that several commands take, under the same name and with the same meaning."""

from pathlib import Path
from typing import Annotated

import typer

from ogive.core.errors import UsageError

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The study's folder.")]
TrialNumber = Annotated[int, typer.Argument(metavar="TRIAL", help="A trial's number, from `ogive export`.")]
FamilySpec = Annotated[
    str, typer.Argument(metavar="FAMILY", help="A family, with any options: sat:variables=50.")
]
Level = Annotated[float | None, typer.Option(metavar="L", help="The setting of the family's dial.")]
Seed = Annotated[
    str | None, typer.Option(metavar="S", help="The secret that cases are drawn from. Random by default.")
]
Sandbox = Annotated[
    str | None, typer.Option(metavar="bubblewrap|docker", help="What isolates a player's commands.")
]
Minutes = Annotated[float | None, typer.Option(metavar="M", help="The time limit of each episode.")]
Model = Annotated[str | None, typer.Option(metavar="PROVIDER/MODEL", help="The model that an agent calls.")]
MaxTokens = Annotated[
    int | None,
    typer.Option(metavar="N", help="The cap on each reply: 32,000, or the model's maximum if lower."),
]
Temperature = Annotated[float | None, typer.Option(metavar="T", help="Sent only when given.")]
ReasoningEffort = Annotated[
    str | None, typer.Option(metavar="E", help="Such as low or high. Sent only when given.")
]
BaseUrl = Annotated[
    str | None, typer.Option(metavar="URL", help="The server to call, in place of the provider's.")
]
Upstream = Annotated[str | None, typer.Option(metavar="HOST", help="The one host that OpenRouter may use.")]


def numbers(flag: str, text: str | None, example: str) -> tuple[float, ...] | None:
    """A flag's comma-separated numbers."""
    try:
        return None if text is None else tuple(float(part) for part in text.split(","))
    except ValueError:
        raise UsageError(f"Cannot read {flag} {text!r}. Write numbers, as in {flag} {example}.") from None
