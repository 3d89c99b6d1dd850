"""Makes a table of results from a sheet of a workbook."""

from pathlib import Path

from ogive.analysis.importers import cell_values
from ogive.analysis.importers.delimited import known_names
from ogive.analysis.importers.json_records import scalar
from ogive.analysis.importers.table import SourceTable
from ogive.core.tables.spreadsheets import read_sheet


def read_workbook(path: Path) -> SourceTable:
    sheet = read_sheet(path, known_names)
    rows = [row for row in sheet.rows if row.cells != sheet.header.cells]
    width = max(len(row.cells) for row in (sheet.header, *rows))
    header, *padded = (
        [*map(scalar, row.cells), *[""] * (width - len(row.cells))] for row in (sheet.header, *rows)
    )
    columns = [[cells[place] for cells in padded] for place in range(width)]
    headers, lines = list(map(cell_values.label, header)), [row.line for row in rows]
    table = SourceTable(path, headers, columns, lines, unit="row", format="workbook", typed_in=True)
    return table.with_caveats(*sheet.caveats)
