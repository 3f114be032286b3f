"""Run a table's batches through the scorer into any number of writers."""

import sys
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import IO, Any

import pyarrow as pa

from affspace._atomic import atomic_write
from affspace.cli.tables.results import Chunk, Scorer
from affspace.cli.tables.table import Table


class Writer(ABC):
    """Takes chunks: `encode` runs on any thread, and `write` gets its results in order."""

    @abstractmethod
    def encode(self, chunk: Chunk) -> Any:
        """Do the part of the work that does not depend on other chunks."""

    @abstractmethod
    def write(self, encoded: Any) -> None:
        """Append one encoded chunk."""

    def finish(self) -> None:  # noqa: B027
        """Complete the output after the last chunk."""

    def close(self) -> None:  # noqa: B027
        """Let go of anything held, whether or not the output was finished."""


@contextmanager
def open_output(path: str | None) -> Iterator[IO[bytes]]:
    """Open standard output for None, or else a file that replaces `path` when it is complete."""
    if path is None:
        yield sys.stdout.buffer
        return
    try:
        with atomic_write(path) as temporary, open(temporary, "wb") as file:
            yield file
    except OSError as error:
        error.filename = error.filename or path
        raise


def write_all(table: Table, scorer: Scorer, writers: Sequence[Writer], n_threads: int) -> int:
    """Read and write on this thread, while others analyse and encode. Count the rows."""

    def work(start: int, batch: pa.RecordBatch) -> list[Any]:
        chunk = scorer.score(start, batch)
        return [writer.encode(chunk) for writer in writers]

    def write_oldest() -> None:
        for writer, encoded in zip(writers, pending.popleft().result(), strict=True):
            writer.write(encoded)

    pending: deque[Future[list[Any]]] = deque()
    n_rows = 0
    with ThreadPoolExecutor(n_threads) as pool:
        for batch in filter(len, table.batches):
            pending.append(pool.submit(work, n_rows, batch))
            n_rows += len(batch)
            if len(pending) > n_threads + 1:
                write_oldest()
        while pending:
            write_oldest()
    for writer in writers:
        writer.finish()
    return n_rows


@contextmanager
def progress_bar(table: Table) -> Iterator[None]:
    """Draw a bar on standard error as the table's batches are taken."""
    from tqdm import tqdm

    def counted(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            if table.n_rows is None and table.share_read is not None:
                bar.total = round((bar.n + len(batch)) / table.share_read())
            bar.update(len(batch))
            yield batch

    with tqdm(total=table.n_rows, unit=" rows", unit_scale=True, leave=False) as bar:
        table.batches = counted(table.batches)
        yield
