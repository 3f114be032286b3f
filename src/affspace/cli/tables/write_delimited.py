"""Write CSV and TSV that are safe to open in a spreadsheet.

Lines are joined by Arrow's kernels, since its own writer puts quotes round every text cell.
"""

from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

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
    """Quotes only the cells that need it."""

    def __init__(self, file: IO[bytes], schema: pa.Schema, delimiter: str) -> None:
        self.file, self.delimiter = file, delimiter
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
        cells = [self._cells(column) for column in columns]
        cells[-1] = pc.binary_join_element_wise(cells[-1], "\n", "")
        return string_buffers(pc.binary_join_element_wise(*cells, self.delimiter))[1].data

    def _cells(self, column: pa.Array) -> pa.Array:
        cells = flat_text(column).fill_null("")
        if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
            return cells
        return self._quoted(_disarmed(cells))

    def _quoted(self, cells: pa.Array) -> pa.Array:
        offsets, codes = string_buffers(cells)
        raw = codes.tobytes()
        # Where the locale's separator is the semicolon, a spreadsheet splits any CSV at it.
        special = '"\r\n\t' + (",;" if self.delimiter == "," else "")
        present = [code for code in special.encode() if code in raw]
        if not present:
            return cells
        found = codes == present[0]
        for code in present[1:]:
            found |= codes == code
        needs = np.diff(np.searchsorted(np.flatnonzero(found), offsets)) > 0
        if present[0] == ord('"'):
            marks = np.flatnonzero(codes == ord('"'))
            ends = (offsets + np.searchsorted(marks, offsets)).astype(np.int32)
            buffers = map(pa.py_buffer, (ends, raw.replace(b'"', b'""')))
            cells = pa.StringArray.from_buffers(len(cells), *buffers)
        quote = pc.if_else(pa.array(needs), '"', "")
        return pc.binary_join_element_wise(quote, cells, quote, "")


def _disarmed(cells: pa.Array) -> pa.Array:
    """Put an apostrophe before each cell that a spreadsheet would take for a formula."""
    offsets, codes = string_buffers(cells)
    if not len(codes):
        return cells
    risky = _FIRST_BYTES[codes.take(offsets[:-1], mode="clip")]
    if not risky.any():
        return cells
    suspects = cells.filter(pa.array(risky))
    risky[risky] = pc.and_not(
        pc.match_substring_regex(suspects, _FORMULA), pc.match_substring_regex(suspects, _HARMLESS)
    ).to_numpy(zero_copy_only=False)
    if not risky.any():
        return cells
    return pc.binary_join_element_wise(pc.if_else(pa.array(risky), "'", ""), cells, "")
