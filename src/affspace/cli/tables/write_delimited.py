"""Write CSV and TSV that are safe to open in a spreadsheet."""

from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from affspace._rows import Style, join_rows
from affspace.cli.tables.cells import flat_text, string_buffers
from affspace.cli.tables.results import Chunk
from affspace.cli.tables.writing import Writer

# OWASP's list of what starts a formula, with the full-width forms, after any white space.
_FORMULA = r"^(\s*[-+=@－＋＝＠]|[\t\r])"
_FIRST_BYTES = np.zeros(256, bool)
_FIRST_BYTES[list(b"-+=@ \t\n\f\r\xef")] = True
# Signed numbers as any locale writes them, and a dash for "no answer".
_HARMLESS = r"^ *([-+][$£€]?[.,]?\d[\d.,' \x{a0}\x{202f}]*([eE][-+]?\d+)?[%$£€]?|-+|-inf) *$"


class DelimitedWriter(Writer):
    """Quotes only the cells that need it, where Arrow's own writer would quote all text."""

    def __init__(self, file: IO[bytes], schema: pa.Schema, delimiter: bytes) -> None:
        self.file, self.schema, self.delimiter = file, schema, delimiter
        self.header = self._lines([pa.array([name], pa.string()) for name in schema.names])

    def encode(self, chunk: Chunk) -> memoryview:
        return self._lines(chunk.rows.columns)

    def write(self, encoded: memoryview) -> None:
        self.finish()
        self.file.write(encoded)

    def finish(self) -> None:
        # Held back until now, so that a table that fails at once prints nothing.
        self.file.write(self.header)
        self.header = memoryview(b"")

    def _lines(self, columns: list[pa.Array]) -> memoryview:
        style = Style.TSV if self.delimiter == b"\t" else Style.CSV
        parts = []
        for i, (field, cells) in enumerate(zip(self.schema, columns, strict=True)):
            before, text = self.delimiter if i else b"", flat_text(field, cells)
            if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
                parts.append((before, text, Style.RAW))
            else:
                parts.append((before, _disarmed(text), style))
        return join_rows(parts, b"\n", b"")[1].data


def _disarmed(cells: pa.Array) -> pa.Array:
    """Put an apostrophe before each cell that a spreadsheet would take for a formula."""
    offsets, codes = string_buffers(cells)
    if not len(codes):
        return cells
    risky = _FIRST_BYTES.take(codes.take(offsets[:-1], mode="clip"))
    if not risky.any():
        return cells
    suspects = cells.filter(pa.array(risky)).fill_null("")
    risky[risky] = pc.and_not(
        pc.match_substring_regex(suspects, _FORMULA), pc.match_substring_regex(suspects, _HARMLESS)
    ).to_numpy(zero_copy_only=False)
    if not risky.any():
        return cells
    return pc.binary_join_element_wise(pc.if_else(pa.array(risky), "'", ""), cells, "")
