"""Arguments and flags that several commands take, under the same name and with the same meaning."""

import inspect
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Annotated

import typer

from ogive.core.errors import UsageError
from ogive.core.sampling import Sampling

MAX_TRIAL = 2**63 - 1  # SQLite's largest integer.
_SANDBOXES = ("bubblewrap", "docker")


def given_seed(seed: str | None) -> str | None:
    """An empty seed is most likely a shell variable that was never set."""
    if seed == "":
        raise UsageError("The seed is empty. Give it some text, or leave the flag out.")
    return seed


def _known_sandbox(name: str | None) -> str | None:
    if name is not None and name not in _SANDBOXES:
        raise UsageError.unknown("sandbox", name, _SANDBOXES)
    return name


Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The study's folder.")]
TrialNumber = Annotated[int, typer.Argument(metavar="TRIAL", help="A trial's number, from `ogive export`.")]
FamilySpec = Annotated[
    str,
    typer.Argument(
        metavar="FAMILY", help="A family or a file of questions, with any options: sat:variables=50."
    ),
]
Level = Annotated[float | None, typer.Option(metavar="L", help="The setting of the family's dial.")]
Seed = Annotated[
    str | None,
    typer.Option(
        metavar="S", callback=given_seed, help="The secret that cases are drawn from. Random by default."
    ),
]
Sandbox = Annotated[
    str | None,
    typer.Option(
        metavar="|".join(_SANDBOXES),
        callback=_known_sandbox,
        help="What isolates commands. By default bubblewrap; Docker only when named.",
    ),
]
Minutes = Annotated[float | None, typer.Option(metavar="M", help="The time limit of each episode.")]
Model = Annotated[str | None, typer.Option(metavar="PROVIDER/MODEL", help="The model that an agent calls.")]
BaseUrl = Annotated[
    str | None, typer.Option(metavar="URL", help="The server to call, in place of the provider's.")
]
Headers = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME:VALUE", help="Sent with each request; repeatable. The value is never stored."),
]
ApiKeyEnv = Annotated[
    str | None,
    typer.Option(metavar="VAR", help="The variable that holds the key, in place of the usual one."),
]
Debug = Annotated[bool, typer.Option("--debug", help="Log in detail, and show tracebacks.")]


def numbers(flag: str, text: str | None, example: str) -> tuple[float, ...] | None:
    """A flag's comma-separated numbers."""
    try:
        return None if text is None else tuple(float(part) for part in text.split(","))
    except ValueError:
        raise UsageError(f"Cannot read {flag} {text!r}. Write numbers, as in {flag} {example}.") from None


def with_sampling_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command a flag for each sampling setting. Their values arrive in its `**sampling`."""
    signature = inspect.signature(command)
    parameters = [each for each in signature.parameters.values() if each.kind is not each.VAR_KEYWORD]
    for setting in fields(Sampling):
        flag = typer.Option(metavar=setting.metadata["metavar"], help=setting.metadata["description"])
        kind = str | None if setting.name == "extra_body" else setting.type  # Typed as JSON.
        annotation = Annotated[kind, flag]  # type: ignore[valid-type]
        parameters.append(
            inspect.Parameter(
                setting.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
            )
        )
    command.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    return command
