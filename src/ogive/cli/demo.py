"""`ogive demo`: a whole study with no key and no network."""

from pathlib import Path
from typing import Annotated

import typer

from ogive.cli.output import JsonFlag

_PLAYERS = ("baseline/weak", "baseline/medium", "baseline/strong")
_FAMILIES = ("sat", "sat-size", "arithmetic", "constraints")


def demo(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The study's folder.")] = Path("runs/demo"),
    json: JsonFlag = False,
) -> None:
    """Measure the built-in baselines and write the card. No key, no network."""
    from ogive.cli.running import measure
    from ogive.engine.study_spec import make_spec

    measure(make_spec(_PLAYERS, _FAMILIES, {"out": out, "seed": "demo"}), json=json)
