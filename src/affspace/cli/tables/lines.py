"""Decode a text file a block of whole lines at a time; read plain lines as a table."""

import codecs
import io
from collections.abc import Iterator
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from affspace.cli.tables.cells import is_blank
from affspace.cli.tables.table import BATCH_BYTES, Table

MAX_ROW = 1 << 25  # characters


class Lines:
    """The lines of a file as UTF-8, whatever its encoding. `count` of them have been read."""

    def __init__(self, name: str, file: IO[bytes], encoding: str) -> None:
        self.name, self.encoding, self.count = name, encoding, 0
        try:
            codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
            # Escaped bytes fail in `_encode`, which can tell their line.
            self._text = io.TextIOWrapper(file, codec, "surrogateescape", newline="")
        except LookupError:
            raise ValueError(f"--encoding: {encoding!r} is not a text encoding") from None

    def read(self, size: int = 0) -> bytes:
        """Read `size` characters, and on to the end of the line."""
        try:
            head, tail = self._text.read(size), self._text.readline(MAX_ROW + 1)
        except UnicodeError:
            raise self._wrong_encoding(self.count + 1) from None
        block = self._encode(head + tail)
        self.count += count_lines(block)
        if len(tail) > MAX_ROW:
            raise self.error(self.count + 1, f"longer than the limit of {MAX_ROW:,} characters")
        return block

    def blocks(self) -> Iterator[tuple[int, bytes]]:
        """Yield each block with the number of its first line."""
        while True:
            first = self.count + 1
            if not (block := self.read(BATCH_BYTES)):
                return
            yield first, block

    def rewind(self) -> None:
        """Go back to the first line."""
        self._text.seek(0)
        self.count = 0

    def close(self) -> None:
        """Close the file."""
        self._text.close()

    def error(self, line: int, cause: str) -> ValueError:
        """Make the error for a fault on a line."""
        return ValueError(f"{self.name}, line {line}: {cause}")

    def _encode(self, text: str) -> bytes:
        # UTF-16 is also valid UTF-8, with a NUL beside each ASCII letter.
        if self.count == 0 and "\0" in text[:4]:
            raise self._wrong_encoding(1)
        try:
            return text.encode()
        except UnicodeEncodeError as error:
            before = count_lines(text[: error.start].encode())
            raise self._wrong_encoding(self.count + before + 1) from None

    def _wrong_encoding(self, line: int) -> ValueError:
        cause = f"not {self.encoding} text; name its --encoding, such as cp1252 or utf-16"
        return self.error(line, cause)


def count_lines(block: bytes) -> int:
    """Count line ends: LF, CRLF or a lone CR."""
    codes = np.frombuffer(block, np.uint8)
    feeds = codes == ord("\n")
    if b"\r" in block:
        returns = codes == ord("\r")
        returns[:-1] &= ~feeds[1:]
        feeds |= returns
    return int(np.count_nonzero(feeds))


def read_lines(lines: Lines) -> Table:
    """Read each line that is not blank as a row of one column, `text`."""
    schema = pa.schema([("text", pa.string())])

    def batches() -> Iterator[pa.RecordBatch]:
        for _, block in lines.blocks():
            texts = pa.array(block.splitlines(), pa.binary()).view(pa.string())
            yield pa.record_batch([texts.filter(pc.invert(is_blank(texts)))], schema=schema)

    return Table(lines.name, schema, batches())
