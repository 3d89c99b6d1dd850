"""`ogive calibrate`: an item bank from earlier results."""

from pathlib import Path
from typing import Annotated

import typer

from ogive.cli import table_options as options
from ogive.cli.output import JsonFlag, print_json, tell
from ogive.core.arguments import check_outputs
from ogive.core.errors import UsageError


def calibrate(
    sources: Annotated[
        list[Path], typer.Argument(metavar="SOURCE", help="Earlier results: whatever `compare` reads.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write the bank.")] = Path("bank.json"),
    score: options.Score = None,
    pass_words: options.PassWords = None,
    player: options.Player = None,
    item: options.Item = None,
    where: options.Where = None,
    pool: options.Pool = False,
    out_of: options.OutOf = None,
    decimal: options.Decimal = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a page.")] = None,
    json: JsonFlag = False,
) -> None:
    """Fit an item bank, and say how many of its items give what precision."""
    from rich.console import Console

    from ogive.analysis.bank_tables.calibration import calibrate_sources
    from ogive.analysis.importers.column_layout import Columns
    from ogive.report.bank.calibration import calibration_html, calibration_json, print_calibration
    from ogive.report.files import write_whole

    check_outputs(sources, [path for path in (out, html) if path])
    _check_replaceable(out)
    request = options.compare_request(
        Columns(player, item, score), where, pool, out_of, pass_words, decimal, json
    )
    calibration = calibrate_sources(sources, request)
    write_whole(out, calibration.record.to_text())
    if html:
        write_whole(html, calibration_html(calibration))
    if json:
        print_json(calibration_json(calibration))
    else:
        print_calibration(calibration, Console())
    tell(f"Wrote {out} and {html}" if html else f"Wrote {out}")


def _check_replaceable(out: Path) -> None:
    from ogive.core.bank_file import FORMAT

    if out.is_dir():
        raise UsageError(f"{out} is a folder. Give --out a file, as in {out / 'bank.json'}.")
    if out.is_file() and out.stat().st_size and FORMAT.encode() not in out.read_bytes():
        raise UsageError(f"{out} exists and is not a bank. Give --out another name.")
