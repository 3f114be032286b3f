"""Write JSON Lines."""

import json
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from affspace._rows import Style, join_rows
from affspace.cli.tables.cells import aspects_text, flat_text
from affspace.cli.tables.results import Chunk
from affspace.cli.tables.table import JSON, RESULT, distinct_names, tag
from affspace.cli.tables.writing import Writer

_SPELLED_AS_JSON = (
    pa.types.is_nested,
    pa.types.is_boolean,
    pa.types.is_integer,
    pa.types.is_floating,
    pa.types.is_decimal,
)


class JsonLinesWriter(Writer):
    """One object a row."""

    def __init__(self, file: IO[bytes], schema: pa.Schema) -> None:
        self.file, self.schema = file, schema
        keys = distinct_names(schema.names, key=str)
        self.keys = [f"{',' if i else '{'}{json.dumps(k)}:".encode() for i, k in enumerate(keys)]

    def encode(self, chunk: Chunk) -> memoryview:
        columns = zip(self.keys, self.schema, chunk.rows.columns, strict=True)
        parts = [(key, *_spelled(field, cells)) for key, field, cells in columns]
        return join_rows(parts, b"}\n", b"null")[1].data

    def write(self, encoded: memoryview) -> None:
        self.file.write(encoded)


def _spelled(field: pa.Field, cells: pa.Array) -> tuple[pa.Array, Style]:
    """Give a column as strings, and say whether they are JSON already."""
    if pa.types.is_dictionary(cells.type):
        cells = cells.dictionary_decode()
    kind = cells.type
    if tag(field, JSON) is not None:
        return cells, Style.RAW
    if tag(field, RESULT) is not None:
        if pa.types.is_list(kind):
            items = aspects_text(cells, (b'{"term":', b',"polarity":', b"}"), Style.JSON, ",")
            return pc.binary_join_element_wise("[", items, "]", ""), Style.RAW
    elif pa.types.is_floating(kind):  # JSON has no number for NaN or infinity
        is_finite = pc.is_finite(cells.cast(pa.float64()))
        return pc.if_else(is_finite, flat_text(field, cells), None), Style.RAW
    is_json = any(test(kind) for test in _SPELLED_AS_JSON)
    return flat_text(field, cells), Style.RAW if is_json else Style.JSON
