"""Read CSV and TSV, every cell as text.

CleverCSV ranks the separators. Arrow parses each regular block. It would drop a stray quote or let
one swallow rows, and it cannot pad a short row, so any other block goes to the strict parser of the
`csv` module, which also knows the line of a fault.
"""

import codecs
import csv
import io
from contextlib import suppress
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from affspace.cli.tables.cells import is_blank
from affspace.cli.tables.lines import MAX_ROW, Lines
from affspace.cli.tables.table import (
    BATCH_BYTES,
    PREVIEW_ROWS,
    UNTYPED,
    Table,
    filled,
    find_header,
    fold,
    header_index,
)

DELIMITERS = ",;\t|"
# The unit separator, which no keyboard types, stands in for that of a table with one column.
ONE_COLUMN = "\x1f"


def read_delimited(
    lines: Lines, column: str | None, delimiter: str | None, has_header: bool
) -> Table:
    """Read a table whose header may sit under a title."""
    csv.field_size_limit(MAX_ROW)
    blocks = lines.blocks()
    _, block = next(blocks, (1, b""))
    start = io.StringIO(block.decode(), newline="").readlines(1 << 18)
    if not any(line.strip(DELIMITERS + '" \r\n') for line in start):
        raise ValueError(f"{lines.name}: the file is empty")
    delimiter = delimiter or _choose_delimiter(start, column, has_header)
    rows, ends = _preview(start, delimiter)
    header, names = find_header(lines.name, rows, column, has_header)
    skipped = 0 if header is None else ends[header]
    heading = "".join(start[:skipped])
    parser = _Parser(lines, names, delimiter, quotes_all=heading.rstrip().endswith('"'))
    blocks = chain([(skipped + 1, block[len(heading.encode()) :])], blocks)
    return Table(lines.name, parser.schema, (parser.parse(*item) for item in blocks if item[1]))


def _preview(start: list[str], delimiter: str) -> tuple[list[list[str]], list[int]]:
    """Parse the first rows leniently, and note the line on which each ends."""
    reader = csv.reader(start, delimiter=delimiter)
    found = list(islice(((row, reader.line_num) for row in reader), PREVIEW_ROWS))
    return [row for row, _ in found], [end for _, end in found]


def _ranked_delimiters(sample: str) -> list[str]:
    present = [delimiter for delimiter in DELIMITERS if delimiter in sample]
    if len(present) < 2:
        return present
    # Importing these takes as long as analysing 200,000 rows.
    from clevercsv.consistency import ConsistencyDetector
    from clevercsv.dialect import SimpleDialect

    dialects = [SimpleDialect(d, quote, "") for d in present for quote in ('"', "")]
    detector = ConsistencyDetector(skip=False)
    scores = detector.compute_consistency_scores(sample.replace("\0", ""), dialects)
    dialects.sort(key=lambda dialect: -(scores[dialect].Q or 0))
    return list(dict.fromkeys(str(dialect.delimiter) for dialect in dialects))


def _choose_delimiter(start: list[str], column: str | None, has_header: bool) -> str:
    """Take the library's best separator that gives a header for the rows to fit under."""
    headed: list[tuple[bool, bool, int, str]] = []
    for delimiter in _ranked_delimiters("".join(start[:PREVIEW_ROWS])[: 1 << 14]):
        rows, _ = _preview(start, delimiter)
        at = header_index(rows, column) if has_header else 0
        header, body = rows[at], [row for row in rows[at + 1 :] if filled(row)]
        is_named = has_header and column is not None and fold(column) in map(fold, header)
        # One column of prose splits at its own commas too, but raggedly, and before spaces.
        is_first = not any(map(filled, rows[:at]))
        is_even = 2 * sum(len(row) == len(header) for row in body) > len(body)
        if len(header) > 1 and (is_named or is_first or (is_even and header[1][:1] != " ")):
            fits = not any(filled(row[len(header) :]) for row in body)
            headed.append((not is_named, not fits, len(headed), delimiter))
    best = min(headed, default=(True, True, 0, ONE_COLUMN))
    names_a_line = column is not None and any(
        fold(line.strip().strip('"')) == fold(column) for line in start[:PREVIEW_ROWS]
    )
    return ONE_COLUMN if best[0] and names_a_line else best[-1]


class _Parser:
    """Turn blocks of lines into batches."""

    def __init__(self, lines: Lines, names: list[str], delimiter: str, quotes_all: bool) -> None:
        self.lines, self.delimiter = lines, delimiter
        self.schema = pa.schema(pa.field(n, pa.string(), metadata={UNTYPED: b""}) for n in names)
        # TSV is often written without quoting, and then a quote mark is just a character.
        self.may_be_unquoted = delimiter in ("\t", ONE_COLUMN) and not quotes_all
        self.is_unquoted = False
        self.beside_quote = np.zeros(256, bool)
        self.beside_quote[list(f'{delimiter}"\r\n'.encode())] = True

    def parse(self, first_line: int, block: bytes) -> pa.RecordBatch:
        """Parse a block, and as many more lines as finish its last row."""
        batch = None
        quotes = self._regular_quotes(block)
        if self.may_be_unquoted and (self.is_unquoted or quotes is None):
            batch = self._parse_fast(block, quoted=False)
            self.is_unquoted = batch is not None
        if batch is None and quotes is not None:
            block, is_closed = self._close_last_cell(block, quotes)
            batch = self._parse_fast(block, quoted=True) if is_closed else None
        if batch is None:
            batch = self._parse_strictly(first_line, block)
        return _without_blank_rows(batch)

    def _regular_quotes(self, block: bytes) -> int | None:
        """Count the quote marks, if each opens a cell, closes one or is doubled."""
        codes = np.frombuffer(b"\n" + block + b"\n", np.uint8)
        marks = np.flatnonzero(codes == ord('"'))
        outside = np.concatenate([marks[::2] - 1, marks[1::2] + 1])
        return len(marks) if self.beside_quote[codes[outside]].all() else None

    def _close_last_cell(self, block: bytes, quotes: int) -> tuple[bytes, bool]:
        """Read on, a little, if the block ends at a line break within a cell."""
        more: list[bytes] = []
        size = 0
        while quotes % 2 and size < BATCH_BYTES and (line := self.lines.read()):
            more.append(line)
            size += len(line)
            quotes += line.count(b'"')
        block = b"".join([block, *more])
        return block, quotes % 2 == 0 and (not more or self._regular_quotes(block) is not None)

    def _parse_fast(self, block: bytes, quoted: bool) -> pa.RecordBatch | None:
        if block.startswith(codecs.BOM_UTF8):  # Arrow would drop it, though it is inside the file
            return None
        keys = [str(i) for i in range(len(self.schema))]
        with suppress(pa.ArrowInvalid):
            table = pyarrow.csv.read_csv(
                pa.BufferReader(block),
                pyarrow.csv.ReadOptions(
                    use_threads=False, block_size=len(block) + 1, column_names=keys
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self.delimiter, quote_char=quoted and '"', newlines_in_values=quoted
                ),
                pyarrow.csv.ConvertOptions(
                    check_utf8=False, column_types=dict.fromkeys(keys, pa.string())
                ),
            )
            return pa.record_batch([c.combine_chunks() for c in table.columns], schema=self.schema)
        return None

    def _parse_strictly(self, first_line: int, block: bytes) -> pa.RecordBatch:
        own = io.StringIO(block.decode(), newline="").readlines()
        more = map(bytes.decode, iter(self.lines.read, b""))
        reader = csv.reader(chain(own, more), delimiter=self.delimiter, strict=True)
        width, rows = len(self.schema), []
        while reader.line_num < len(own):
            line = first_line + reader.line_num
            try:
                row = next(reader)
            except csv.Error as error:
                cause = f"a quoted cell is not closed, or has a quote that is not doubled ({error})"
                raise self.lines.error(line, cause) from None
            if len(row) != width:
                if filled(row[width:]):
                    cause = f"{len(row)} cells under {width} headings"
                    fix = f"a cell that holds {self.delimiter!r} needs quotes, or set --delimiter"
                    raise self.lines.error(line, f"{cause}; {fix}")
                row = row[:width] + [""] * (width - len(row))
            rows.append(row)
        columns = [pa.array([row[i] for row in rows], pa.string()) for i in range(width)]
        return pa.record_batch(columns, schema=self.schema)


def _without_blank_rows(batch: pa.RecordBatch) -> pa.RecordBatch:
    blank = True
    for cells in batch.columns:
        blank = pc.and_(blank, is_blank(cells))
        if not pc.any(blank).as_py():
            return batch
    return batch.filter(pc.invert(blank))
