"""What `ogive calibrate` found: for a terminal, as JSON, and as a page."""

from collections.abc import Iterator
from typing import Any

from rich.console import Console
from rich.text import Text

from ogive.analysis.bank_tables.calibration import Calibration
from ogive.core.bank_file import Checkpoint
from ogive.core.findings import Table
from ogive.core.text import counted
from ogive.report import phrases
from ogive.report.bank.figures import bank_figures
from ogive.report.console import titled_table, wrapped
from ogive.report.markup import tag
from ogive.report.page import document, figures_html, finding_html, notes_html, table_html

_SHOWN_COUNTS = (10, 25, 50, 100, 200, 500)
_SUSPECTS_ON_A_TERMINAL = 15


def calibration_json(calibration: Calibration) -> dict[str, Any]:
    record = calibration.record
    validation = [
        {"items": each.items, "width": 2 * each.margin, "saving": each.saving}
        | each.model_dump(include={"error", "subset_error", "random_error"})
        for each in record.validation
    ]
    return {
        "players": len(record.players),
        "items": len(record.items),
        "helps": record.helps,
        "validation": validation,
        "precision": calibration.needs,
        "suspect_items": calibration.suspects,
        "flags": calibration.flags,
        "notes": calibration.notes,
    }


def print_calibration(calibration: Calibration, console: Console) -> None:
    width = max(console.width, 40)
    lines = [*wrapped(_title(calibration), width, "", "bold"), *wrapped(_finding(calibration), width)]
    for table in _tables(calibration):
        table = phrases.abridged(table, _SUSPECTS_ON_A_TERMINAL)
        cells, numeric = phrases.table_cells(table), _numeric(table)
        lines += titled_table(
            table.title, table.columns, cells, numeric=numeric, caption=table.caption, width=width
        )
    for caveat in calibration.caveats:
        lines += [Text(), *wrapped(caveat.text, width, style="yellow" if caveat.flagged else "")]
    console.print(Text("\n").join(lines), soft_wrap=True)


def calibration_html(calibration: Calibration) -> str:
    tables = (
        table_html(
            each.title, each.columns, phrases.table_cells(each), numeric=_numeric(each), caption=each.caption
        )
        for each in _tables(calibration)
    )
    section = tag(
        "section",
        finding_html(_finding(calibration)),
        notes_html(calibration.notes),
        figures_html(bank_figures(calibration.summary), "bank"),
        tables,
    )
    return document(_title(calibration), tag("header", tag("h1", _title(calibration))), tag("main", section))


def _title(calibration: Calibration) -> str:
    record = calibration.record
    return f"A bank of {counted(len(record.items), 'item')}, from {counted(len(record.players), 'player')}"


def _finding(calibration: Calibration) -> str:
    record, scores = calibration.record, calibration.summary.scores
    finding = f"Its players score from {scores[0]:.0%} to {scores[-1]:.0%}."
    usual = [each for each in record.validation if each.items <= min(50, len(record.items) / 2)]
    if record.helps and usual:
        each = usual[-1]
        finding += (
            f" From {counted(each.items, 'item')}, a new player's score is known to about "
            f"{_points(each.margin)} points either way, "
            f"against {_points(each.random_margin)} from random ones."
        )
    return finding


def _tables(calibration: Calibration) -> Iterator[Table]:
    validation = calibration.record.validation
    shown = [each for each in validation if each.items in _SHOWN_COUNTS] or validation[-1:]
    if shown:
        yield Table(
            "Error of the score, in points",
            ("items", "run --bank", "fixed subset", "random items", "saving"),
            tuple(map(_errors, shown)),
            "Root mean square, over players held out of the bank. "
            "The saving is the squared error of random items over that of run --bank.",
        )
    if calibration.needs:
        yield Table(
            "Items needed",
            ("--precision", "run --bank", "random items"),
            tuple((f"{each.width:g}", each.items, each.random_items) for each in calibration.needs),
            "For a 95% interval of that width, on average.",
        )
    if calibration.suspects:
        yield Table(
            "Suspect items",
            ("item", "stronger half", "weaker half", "correlation"),
            tuple(
                (each.item, f"{each.stronger_half:.0%}", f"{each.weaker_half:.0%}", f"{each.correlation:.2f}")
                for each in calibration.suspects
            ),
            "Stronger players fail these more often. Check their keys.",
        )


def _errors(each: Checkpoint) -> tuple[int | str, ...]:
    errors = map(_points, (each.error, each.subset_error, each.random_error))
    return each.items, *errors, "" if each.saving is None else f"{each.saving:.1f}×"


def _numeric(table: Table) -> set[int]:
    return {place for place, column in enumerate(table.columns) if column != "item"}


def _points(share: float) -> str:
    return f"{100 * share:.1f}"
