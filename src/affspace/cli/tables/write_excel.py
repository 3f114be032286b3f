"""Write an Excel workbook, in which text is always stored as text and never as a formula."""

import datetime as dt
import io
import tempfile
from contextlib import suppress
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from affspace.cli.tables.cells import flat_text
from affspace.cli.tables.results import Chunk
from affspace.cli.tables.table import JSON, UNTYPED, check_width, tag
from affspace.cli.tables.writing import Writer

MAX_ROWS = 1_048_575
MAX_CHARACTERS = 32_767
# Text that Excel shows unchanged as a number: not 007, 1.50 or a 16-digit id.
_PLAIN_NUMBER = r"^(0|-?[1-9]\d{0,10}|-?(0|[1-9]\d{0,6})\.\d{0,7}[1-9])$"
_TIME_FORMATS = {dt.date: "yyyy-mm-dd", dt.datetime: "yyyy-mm-dd hh:mm:ss", dt.time: "hh:mm:ss"}


class ExcelWriter(Writer):
    """One sheet, with a frozen header and filters."""

    def __init__(self, file: IO[bytes], name: str, schema: pa.Schema, text_column: int) -> None:
        check_width(name, len(schema))
        self.file, self.name, self.schema = file, name, schema
        self.scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        options = {"constant_memory": True, "tmpdir": self.scratch.name, "use_zip64": True}
        self.zipped = io.BytesIO()
        self.book = xlsxwriter.Workbook(self.zipped, options)
        self.sheet = self.book.add_worksheet("Results")
        self.styles = {k: self.book.add_format({"num_format": f}) for k, f in _TIME_FORMATS.items()}
        # Excel's own mark for text that is to stay text when the cell is edited.
        self.literal = self.book.add_format({"quote_prefix": True})
        self.n_rows = 0
        bold = self.book.add_format({"bold": True})
        self.sheet.freeze_panes(1, 0)
        for i, field in enumerate(schema):
            self.sheet.set_column(i, i, 70 if i == text_column else 19)
            self._write_text(i, field.name, bold)

    def encode(self, chunk: Chunk) -> list[list[Any]]:
        return list(map(_values, self.schema, chunk.rows.columns))

    def write(self, encoded: list[list[Any]]) -> None:
        if self.n_rows + len(encoded[0]) > MAX_ROWS:
            raise ValueError(
                f"{self.name}: an Excel sheet holds at most {MAX_ROWS:,} rows; "
                "write .csv or .parquet instead"
            )
        sheet = self.sheet
        for row in zip(*encoded, strict=True):
            self.n_rows += 1
            for i, value in enumerate(row):
                kind = type(value)
                if kind is str:
                    self._write_text(i, value, self.literal if value[0] in "=+-@" else None)
                elif kind is float:
                    sheet.write_number(self.n_rows, i, value)
                elif kind is bool:
                    sheet.write_boolean(self.n_rows, i, value)
                elif value is not None:
                    sheet.write_datetime(self.n_rows, i, value, self.styles[kind])

    def finish(self) -> None:
        self.sheet.autofilter(0, 0, self.n_rows, len(self.schema) - 1)
        try:
            self.book.close()
        except FileCreateError as error:
            raise error.args[0] from None
        self.file.write(self.zipped.getbuffer())

    def close(self) -> None:
        with suppress(OSError):
            self.sheet.row_data_fh.close()
        self.scratch.cleanup()

    def _write_text(self, column: int, text: str, style: Any) -> None:
        if len(text) > MAX_CHARACTERS // 2 and len(text.encode("utf-16-le")) > 2 * MAX_CHARACTERS:
            raise ValueError(
                f"{self.name}, row {self.n_rows + 1}: an Excel cell holds at most "
                f"{MAX_CHARACTERS:,} characters; write .csv or .parquet instead"
            )
        if text.startswith("<r>"):
            # XlsxWriter would copy this into the sheet as XML. In pieces, it is escaped.
            self.sheet.write_rich_string(self.n_rows, column, "<", "r", text[2:])
        else:
            self.sheet.write_string(self.n_rows, column, text, style)


def _values(field: pa.Field, cells: pa.Array) -> list[Any]:
    """Convert to what Excel can hold exactly, and the rest to text. Empty cells are None."""
    kind = cells.type
    if kind == pa.bool_():
        return cells.to_pylist()
    texts = flat_text(field, cells)
    values: list[Any] = [text or None for text in texts.to_numpy(zero_copy_only=False).tolist()]
    if tag(field, JSON) == "bool":
        return [value and value == "true" for value in values]
    if pa.types.is_floating(kind):
        return [float(v) if v and v[-1].isdigit() else v for v in values]  # not "nan" or "inf"
    if pa.types.is_integer(kind) or pa.types.is_decimal(kind):
        return [float(v) if v and len(v.lstrip("-").replace(".", "")) <= 15 else v for v in values]
    if tag(field, UNTYPED) is not None or tag(field, JSON) is not None:
        numeric = pc.match_substring_regex(texts, _PLAIN_NUMBER).to_pylist()
        return [float(v) if is_number else v for v, is_number in zip(values, numeric, strict=True)]
    if pa.types.is_time(kind):
        return [v and dt.time.fromisoformat(v) for v in values]
    if pa.types.is_date(kind) or (pa.types.is_timestamp(kind) and kind.tz is None):
        parse = (dt.date if pa.types.is_date(kind) else dt.datetime).fromisoformat
        return [parse(v) if v and v >= "1901" and v[4] == "-" else v for v in values]
    return values
