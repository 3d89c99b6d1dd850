"""`ogive sdt`."""

from typing import Annotated

import typer

from ogive.cli.output import JsonFlag, print_result, tell


def sdt(
    hits: Annotated[int, typer.Option(help="Signal present, and the answer was yes.")],
    misses: Annotated[int, typer.Option(help="Signal present, and the answer was no.")],
    false_alarms: Annotated[int, typer.Option(help="Signal absent, and the answer was yes.")],
    correct_rejections: Annotated[int, typer.Option(help="Signal absent, and the answer was no.")],
    as_json: JsonFlag = False,
) -> None:
    """Sensitivity (d') and bias (c) from four counts, with 95% intervals."""
    from ogive._statistics.detection import sdt_results

    print_result(sdt_results(tell, hits, misses, false_alarms, correct_rejections), as_json)
