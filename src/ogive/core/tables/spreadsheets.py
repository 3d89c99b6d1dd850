"""Reads Excel and OpenDocument workbooks."""

from pathlib import Path
from typing import Any, NamedTuple

from ogive.core.caveats import Caveat
from ogive.core.errors import UsageError
from ogive.core.tables.rows import ROWS_SEARCHED, KnownNames, Row, ranked_headers
from ogive.core.tables.text import check_size
from ogive.core.user_code import import_extra

SPREADSHEET_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_MAX_EXACT = 10**15  # A spreadsheet keeps 15 digits.


class Sheet(NamedTuple):
    """Its cells are text ("" if blank), bool, int, float, or a date, time or duration."""

    header: Row
    rows: list[Row]
    caveats: list[Caveat]


def read_sheet(path: Path, known: KnownNames, name: str | None = None) -> Sheet:
    """The sheet of that name, or else the first of those whose header has the most known names."""
    sheets = _read_sheets(path)
    if name is not None:
        if name not in sheets:
            raise UsageError.unknown("sheet", name, list(sheets))
        sheets = {name: sheets[name]}
    headers = {}
    for title, rows in sheets.items():
        candidates = list(ranked_headers(rows[:ROWS_SEARCHED], known))
        if candidates:
            headers[title] = max(candidates, key=lambda candidate: candidate[1])
    if not headers:
        raise UsageError(f"{path} holds no table. Give a sheet with a header and at least one row.")
    chosen = max(headers, key=lambda title: headers[title][1][0])
    header, caveats = headers[chosen][0], []
    if len(headers) > 1:
        others = ", ".join(title for title in headers if title != chosen)
        sentence = f"{path.name}: only the sheet {chosen} was read, and not {others}."
        caveats.append(Caveat("other-sheets", sentence))
    return Sheet(header, [row for row in sheets[chosen] if row.line > header.line], caveats)


def _read_sheets(path: Path) -> dict[str, list[Row]]:
    calamine = import_extra("python_calamine", "tables")
    check_size(path, path.stat().st_size)
    try:
        with path.open("rb") as file:
            book = calamine.CalamineWorkbook.from_filelike(file)
        names = [each.name for each in book.sheets_metadata if each.typ == calamine.SheetTypeEnum.WorkSheet]
        merged = path.suffix.lower() != ".ods"  # The reader cannot see them there.
        return {
            name: _rows(_grid(book.get_sheet_by_name(name, load_merged_cells=merged), merged))
            for name in names
        }
    except (calamine.CalamineError, OSError) as error:
        raise UsageError(
            f"Cannot read {path} as a workbook: {error}. Save it again, with no password."
        ) from None


def _grid(sheet: Any, merged: bool) -> list[list[Any]]:
    """A cell that is merged down a column, such as a group's name, holds for each of its rows."""
    grid: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if merged else ():
        for row in grid[top + 1 : bottom + 1]:
            if left < len(row) and any(cell != "" for cell in row):
                row[left] = grid[top][left]
    return grid


def _rows(grid: list[list[Any]]) -> list[Row]:
    rows = []
    for line, values in enumerate(grid, 1):
        cells = [_cell(value) for value in values]
        while cells and cells[-1] == "":
            cells.pop()
        if cells:
            rows.append(Row(line, cells))
    return rows


def _cell(value: Any) -> Any:
    """The value as the spreadsheet shows it: 7 and not 7.0, and 0.3 and not 0.30000000000000004."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, float):
        shown = float(f"{value:.15g}")
        return int(shown) if shown.is_integer() and abs(shown) < _MAX_EXACT else shown
    return value
