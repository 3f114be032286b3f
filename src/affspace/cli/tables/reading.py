"""Open a table in any format, from a file or from standard input."""

import argparse
import gzip
import os
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import IO, cast

from affspace.cli.tables.cells import flat_text
from affspace.cli.tables.lines import Lines, read_lines
from affspace.cli.tables.table import Table
from affspace.cli.terminal import note

_EXTENSIONS = {
    ".csv": "csv",
    **dict.fromkeys([".tsv", ".tab"], "tsv"),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], "xlsx"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "jsonl"),
    **dict.fromkeys([".parquet", ".pq"], "parquet"),
}


@contextmanager
def open_table(
    path: str, options: argparse.Namespace, has_columns: bool = False
) -> Iterator[Table]:
    """Open `path`, or standard input for "-", with the options of `add_table_options`.

    A file whose name tells no format is plain lines, unless the caller or an option needs columns.
    """
    name = "standard input" if path == "-" else path
    plain_path = path.lower().removesuffix(".gz")
    has_columns |= options.column is not None or options.delimiter is not None
    kind = options.format or _EXTENSIONS.get(Path(plain_path).suffix)
    if kind is None:
        kind = "csv" if has_columns else "lines"
        if not has_columns and not plain_path.endswith(".txt"):
            note(f"{name}: reading each line as one text; for a table, give --column or --format")
    _check_options(name, kind, options)
    with ExitStack() as stack:
        if path == "-":
            raw = stack.enter_context(open(sys.stdin.fileno(), "rb", closefd=False))
        else:
            raw = stack.enter_context(open(path, "rb"))
        if not raw.peek(1):
            raise ValueError(f"{name}: the file is empty")
        file: IO[bytes] = raw
        if plain_path != path.lower():
            file = stack.enter_context(_unzipped(name, raw))
        if kind in ("xlsx", "jsonl", "parquet") and (file is not raw or not raw.seekable()):
            spool = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(file, spool)
            spool.seek(0)
            file = spool
        table = _read(name, kind, file, options, stack)
        if raw.seekable() and (size := os.fstat(raw.fileno()).st_size):
            table.share_read = lambda: raw.tell() / size
        yield table


def read_columns(path: str, options: argparse.Namespace, *others: str) -> list[list[str | None]]:
    """Read the text column and the `others` whole, as lists of text."""
    with open_table(path, options, bool(others)) as table:
        indices = [table.text_column(options.column), *map(table.find, others)]
        columns: list[list[str | None]] = [[] for _ in indices]
        for batch in table.batches:
            for cells, index in zip(columns, indices, strict=True):
                cells += flat_text(batch.field(index), batch[index]).to_pylist()
    return columns


@contextmanager
def _unzipped(name: str, raw: IO[bytes]) -> Iterator[IO[bytes]]:
    try:
        with gzip.open(raw) as file:
            yield cast(IO[bytes], file)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError(f"{name}: cannot be read as gzip ({error})") from None


def _check_options(name: str, kind: str, options: argparse.Namespace) -> None:
    for flag, value, kinds in (
        ("--delimiter", options.delimiter, ("csv", "tsv")),
        ("--sheet", options.sheet, ("xlsx",)),
        ("--no-header", options.no_header, ("csv", "tsv", "xlsx", "lines")),
    ):
        if value and kind not in kinds:
            raise ValueError(f"{name}: {flag} does not apply to the format {kind!r}")


def _read(
    name: str, kind: str, file: IO[bytes], options: argparse.Namespace, stack: ExitStack
) -> Table:
    """Import only the reader, and so the library, that this format needs."""
    if kind == "parquet":
        from affspace.cli.tables.parquet import read_parquet

        return read_parquet(name, file)
    if kind == "xlsx":
        from affspace.cli.tables.excel import read_excel

        return read_excel(name, file, options.column, options.sheet, not options.no_header)
    lines = stack.enter_context(closing(Lines(name, file, options.encoding)))
    if kind == "lines":
        return read_lines(lines)
    if kind == "jsonl":
        from affspace.cli.tables.jsonlines import read_jsonlines

        return read_jsonlines(lines)
    from affspace.cli.tables.delimited import read_delimited

    delimiter = "\t" if options.delimiter in ("tab", r"\t") else options.delimiter
    if delimiter is not None and (len(delimiter.encode()) != 1 or delimiter in '"\r\n\0'):
        raise ValueError(f"--delimiter must be one ASCII character or 'tab', not {delimiter!r}")
    return read_delimited(lines, options.column, delimiter, not options.no_header)
