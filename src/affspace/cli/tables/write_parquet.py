"""Write Parquet."""

from contextlib import suppress
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from affspace.cli.tables.cells import flat_text
from affspace.cli.tables.results import Chunk
from affspace.cli.tables.table import JSON, RESULT, UNTYPED, distinct_names, tag
from affspace.cli.tables.writing import Writer

ROW_GROUP_BYTES = 1 << 24


class ParquetWriter(Writer):
    """Keeps the input's types, and gives numbers and booleans from JSON theirs."""

    def __init__(self, file: IO[bytes], schema: pa.Schema) -> None:
        self.source = schema
        names = distinct_names(schema.names, key=str)
        self.schema = pa.schema(map(_stored, schema, names), metadata=schema.metadata)
        self.writer = pq.ParquetWriter(file, self.schema)
        self.held: list[pa.RecordBatch] = []
        self.held_bytes = 0

    def encode(self, chunk: Chunk) -> pa.RecordBatch:
        columns = [
            cells if tag(field, JSON) is None else flat_text(field, cells).cast(kind)
            for field, cells, kind in zip(
                self.source, chunk.rows.columns, self.schema.types, strict=True
            )
        ]
        return pa.record_batch(columns, schema=self.schema)

    def write(self, encoded: pa.RecordBatch) -> None:
        self.held.append(encoded)
        self.held_bytes += encoded.nbytes
        if self.held_bytes >= ROW_GROUP_BYTES:
            self._flush()

    def finish(self) -> None:
        self._flush()
        self.writer.close()

    def close(self) -> None:
        # After a failed write this fails too, and the first error is the one to show.
        with suppress(OSError):
            self.writer.close()
        self.writer.is_open = False

    def _flush(self) -> None:
        if self.held:
            self.writer.write_table(pa.Table.from_batches(self.held))
        self.held, self.held_bytes = [], 0


def _stored(field: pa.Field, name: str) -> pa.Field:
    """Drop the tags, which mean something only within this run."""
    if (kind := tag(field, JSON)) not in (None, "mixed"):
        return pa.field(name, pa.type_for_alias(kind))
    if any(tag(field, key) is not None for key in (JSON, RESULT, UNTYPED)):
        field = field.remove_metadata()
    return field.with_name(name)
