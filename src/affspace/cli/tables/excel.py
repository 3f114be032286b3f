"""Read a sheet of a workbook. A sheet has at most a million rows, and is held in memory."""

import datetime as dt
from collections.abc import Sequence
from itertools import chain
from typing import IO, Any

import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetVisibleEnum,
)

from affspace.cli.tables.table import (
    BATCH_ROWS,
    PREVIEW_ROWS,
    UNTYPED,
    Table,
    filled,
    find_header,
    fold,
    listing,
)
from affspace.cli.terminal import note

# The type of a column, by the types of the cells in it. Any other mixture is kept as text.
_TYPES = {
    frozenset(): pa.string(),
    frozenset({str}): pa.string(),
    frozenset({bool}): pa.bool_(),
    frozenset({int}): pa.int64(),
    frozenset({float}): pa.float64(),
    frozenset({int, float}): pa.float64(),
    frozenset({dt.date}): pa.date32(),
    frozenset({dt.datetime}): pa.timestamp("ms"),
    frozenset({dt.date, dt.datetime}): pa.timestamp("ms"),
    frozenset({dt.time}): pa.time32("ms"),
}


def read_excel(
    name: str, file: IO[bytes], column: str | None, sheet: str | None, has_header: bool
) -> Table:
    """Read the named sheet, or else the visible one that has `column`, or the evident one."""
    try:
        chosen = _choose_sheet(name, CalamineWorkbook.from_filelike(file), column, sheet)
    except CalamineError as error:
        raise ValueError(f"{name}: cannot be read as a workbook ({error})") from None
    header, names = find_header(name, _preview(chosen), column, has_header)
    body = chosen.to_python(preserve_errors=True)[0 if header is None else header + 1 :]
    rows = [row for row in body if any(map(str.strip, map(str, row)))]
    fields, columns = [], []
    for i, heading in enumerate(names):
        cells = _tidy([row[i] for row in rows])
        kind = _TYPES.get(frozenset(map(type, cells)) - {type(None)})
        if kind is None:
            cells = [None if cell is None else _as_text(cell) for cell in cells]
        elif kind == pa.timestamp("ms"):
            cells = [
                dt.datetime(c.year, c.month, c.day) if type(c) is dt.date else c for c in cells
            ]
        # An empty column without a heading is only the margin of the title.
        if heading or any(cell is not None for cell in cells):
            metadata = {UNTYPED: b""} if kind is None else None
            fields.append(pa.field(heading, kind or pa.string(), metadata=metadata))
            columns.append(pa.array(cells, fields[-1].type))
    whole = pa.table(columns, schema=pa.schema(fields))
    return Table(name, whole.schema, iter(whole.to_batches(BATCH_ROWS)), len(rows))


def _choose_sheet(
    name: str, book: CalamineWorkbook, column: str | None, wanted: str | None
) -> CalamineSheet:
    if wanted is None:
        titles = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    elif not (titles := [title for title in book.sheet_names if fold(title) == fold(wanted)]):
        raise ValueError(f"{name}: no sheet {wanted!r}; there are {listing(book.sheet_names)}")
    sheets = [book.get_sheet_by_name(title, load_merged_cells=False) for title in titles]
    sheets = [sheet for sheet in sheets if any(map(filled, _preview(sheet)))]
    if not sheets:
        raise ValueError(f"{name}: the {'workbook' if wanted is None else 'sheet'} is empty")
    largest = max(sheet.height * sheet.width for sheet in sheets)
    choices = [
        sheet
        for sheet in sheets
        if column is not None and fold(column) in map(fold, chain(*_preview(sheet)))
    ]
    # A cover sheet or a page of notes is small beside the table.
    choices = choices or [sheet for sheet in sheets if 3 * sheet.height * sheet.width > largest]
    if len(choices) > 1:
        raise ValueError(f"{name}: choose a --sheet, from {listing([s.name for s in choices])}")
    if len(sheets) > 1:
        note(f"{name}: reading the sheet {choices[0].name!r} of {listing(titles)}")
    return choices[0]


def _preview(sheet: CalamineSheet) -> list[list[str]]:
    rows = sheet.to_python(nrows=PREVIEW_ROWS, preserve_errors=True)
    return [list(map(_as_text, _tidy(row))) for row in rows]


def _tidy(cells: Sequence[Any]) -> list[Any]:
    """Make empty cells None, and whole numbers int: a workbook stores every number as a float."""
    return [
        int(cell)
        if type(cell) is float and cell.is_integer() and abs(cell) < 2**53
        else (None if cell == "" else cell)
        for cell in cells
    ]


def _as_text(cell: Any) -> str:
    if isinstance(cell, CellError):
        return cell.value
    return "" if cell is None else str(cell).upper() if type(cell) is bool else str(cell)
