"""Write JSON Lines."""

import re
from typing import IO, Any

import msgspec
import pyarrow as pa

from affspace.cli.tables.cells import as_json_lines, as_python, as_text
from affspace.cli.tables.results import Chunk
from affspace.cli.tables.table import JSON, distinct_names, tag
from affspace.cli.tables.writing import Writer


class JsonLinesWriter(Writer):
    """One object a row."""

    def __init__(self, file: IO[bytes], schema: pa.Schema) -> None:
        self.file, self.schema = file, schema
        self.keys = distinct_names(schema.names, key=str)

    def encode(self, chunk: Chunk) -> bytes:
        columns = map(_values, self.schema, chunk.rows.columns)
        keys = self.keys
        return as_json_lines([dict(zip(keys, row)) for row in zip(*columns)])  # noqa: B905

    def write(self, encoded: bytes) -> None:
        if self.file.isatty():
            # JSON escapes only the ASCII controls, and a terminal obeys these too.
            text = re.sub("[\x7f-\x9f]", lambda match: f"\\u{ord(match[0]):04x}", encoded.decode())
            encoded = text.encode()
        self.file.write(encoded)


def _values(field: pa.Field, cells: pa.Array) -> list[Any]:
    if tag(field, JSON) is not None:
        return list(map(msgspec.Raw, as_python(cells.fill_null("null"))))
    if pa.types.is_temporal(cells.type):
        return as_python(as_text(cells))
    if cells.type == pa.float64():
        # A null arrives as NaN, which is written as null.
        return cells.to_numpy(zero_copy_only=False).tolist()
    return as_python(cells)
