"""Read Parquet, with its own types."""

from collections.abc import Iterator
from itertools import islice
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from affspace.cli.tables.table import BATCH_BYTES, BATCH_ROWS, Table


def read_parquet(name: str, file: IO[bytes]) -> Table:
    """Read a page at a time, however large the row groups are."""

    def damaged(error: Exception) -> ValueError:
        return ValueError(f"{name}: cannot be read as Parquet ({error})")

    try:
        source = pq.ParquetFile(file, buffer_size=1 << 16, pre_buffer=False)
        schema = source.schema_arrow
    except (pa.ArrowException, OSError) as error:
        raise damaged(error) from None

    def batches() -> Iterator[pa.RecordBatch]:
        try:
            for i in range(source.num_row_groups):
                size = _batch_rows(source, i)
                for batch in source.iter_batches(size, row_groups=[i], use_threads=False):
                    batch.validate(full=True)
                    yield batch
        except (pa.ArrowException, OSError) as error:
            raise damaged(error) from None

    return Table(name, schema, batches(), source.metadata.num_rows)


def _batch_rows(source: pq.ParquetFile, index: int) -> int:
    """Size a row group's batches. A repeated cell is stored once, so look at some rows too."""
    group = source.metadata.row_group(index)
    row_bytes = group.total_byte_size // max(group.num_rows, 1)
    for sample in islice(source.iter_batches(64, row_groups=[index], use_threads=False), 1):
        row_bytes = max(row_bytes, sample.nbytes // max(len(sample), 1))
    return min(1 + BATCH_BYTES // (row_bytes + 1), BATCH_ROWS)
