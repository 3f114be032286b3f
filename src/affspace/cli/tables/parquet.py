"""Read Parquet, with its own types."""

from collections.abc import Iterator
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
                group = source.metadata.row_group(i)
                rows = BATCH_BYTES * group.num_rows // max(group.total_byte_size, 1)
                size = min(max(rows, 16), BATCH_ROWS)
                for batch in source.iter_batches(size, row_groups=[i], use_threads=False):
                    batch.validate(full=True)
                    yield batch
        except (pa.ArrowException, OSError) as error:
            raise damaged(error) from None

    return Table(name, schema, batches(), source.metadata.num_rows)
