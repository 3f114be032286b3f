"""Read a sheet of a workbook. A sheet has at most a million rows, and is held in memory."""

import datetime as dt
from collections.abc import Sequence
from itertools import islice
from typing import IO, Any

import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from affspace.cli.tables.table import (
    BATCH_ROWS,
    PREVIEW_ROWS,
    UNTYPED,
    Table,
    column_names,
    filled,
    fold,
    header_index,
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
    """Read the named sheet, or else the first visible one that has `column`, or has anything."""
    try:
        chosen = _choose_sheet(name, CalamineWorkbook.from_filelike(file), column, sheet)
    except CalamineError as error:
        raise ValueError(f"{name}: cannot be read as a workbook ({error})") from None
    preview = _preview(chosen)
    header = header_index(preview, column) if has_header else None
    names = column_names(name, preview, header)
    body = islice(chosen.to_python(), 0 if header is None else header + 1, None)
    rows = [row for row in body if any(str(cell).strip() for cell in row)]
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
    chosen = None
    for sheet in map(book.get_sheet_by_name, titles):
        preview = _preview(sheet)
        if column is not None and any(fold(column) in map(fold, row) for row in preview):
            chosen = sheet
            break
        if chosen is None and any(map(filled, preview)):
            chosen = sheet
            if column is None:
                break
    if chosen is None:
        raise ValueError(f"{name}: the {'workbook' if wanted is None else 'sheet'} is empty")
    if len(titles) > 1:
        note(f"{name}: reading the sheet {chosen.name!r} of {listing(titles)}; see --sheet")
    return chosen


def _preview(sheet: CalamineSheet) -> list[list[str]]:
    return [list(map(_as_text, _tidy(row))) for row in sheet.to_python(nrows=PREVIEW_ROWS)]


def _tidy(cells: Sequence[Any]) -> list[Any]:
    """Make empty cells None, and whole numbers int: a workbook stores every number as a float."""
    return [
        int(cell)
        if type(cell) is float and cell.is_integer() and abs(cell) < 2**53
        else (None if cell == "" else cell)
        for cell in cells
    ]


def _as_text(cell: Any) -> str:
    return "" if cell is None else str(cell).upper() if type(cell) is bool else str(cell)
