"""`affspace analyze FILE`: connect the table's reader, the analyzer and the writers."""

import argparse
import sys
from contextlib import ExitStack, closing
from typing import IO

import pyarrow as pa

from affspace import Analyzer
from affspace.cli.options import output_format
from affspace.cli.tables.reading import open_table
from affspace.cli.tables.results import Scorer
from affspace.cli.tables.table import Table
from affspace.cli.tables.writing import Writer, open_output, progress_bar, write_all
from affspace.cli.terminal import note

# One thread reads, and cannot keep more than this many busy.
MAX_THREADS = 8


def analyze_table(analyzer: Analyzer, args: argparse.Namespace) -> None:
    """Read the input once, and write every output."""
    paths = [path for path in args.output if path != "-"]
    outputs: dict[str | None, str] = {path: output_format(path) for path in paths}
    prints = args.json or not paths or "-" in args.output
    if prints:
        outputs[None] = "jsonl" if args.json else "screen" if sys.stdout.isatty() else "csv"
    with open_table(args.file or "-", args, args.group is not None) as table, ExitStack() as stack:
        scorer = Scorer(
            analyzer,
            table.schema,
            table.text_column(args.column),
            sentics=args.sentics,
            aspects=args.aspects,
        )
        # Every file is opened before any writer, so none is replaced until all are complete.
        files = [stack.enter_context(open_output(path)) for path in outputs]
        writers = [
            stack.enter_context(closing(_writer(kind, path, file, table, scorer, args)))
            for (path, kind), file in zip(outputs.items(), files, strict=True)
        ]
        if sys.stderr.isatty() and not (prints and sys.stdout.isatty()):
            stack.enter_context(progress_bar(table))
        n_threads = args.threads or min(pa.cpu_count(), MAX_THREADS)
        try:
            n_rows = write_all(table, scorer, writers, n_threads)
        except BrokenPipeError:
            if prints and paths:
                raise ValueError(f"the pipe was closed, so {paths[0]} was not written") from None
            raise
        for file in files:
            file.flush()
    if paths:
        note(f"analysed {n_rows:,} row{'s' * (n_rows != 1)}; wrote {', '.join(paths)}")


def _writer(
    kind: str,
    path: str | None,
    file: IO[bytes],
    table: Table,
    scorer: Scorer,
    args: argparse.Namespace,
) -> Writer:
    """Import only the writer, and so the library, that this format needs."""
    if kind == "html":
        from affspace.cli.report.page import ReportWriter

        scorer.finds_aspects = True
        group = None if args.group is None else table.find(args.group)
        return ReportWriter(file, table, scorer, group)
    if kind == "xlsx":
        from affspace.cli.tables.write_excel import ExcelWriter

        return ExcelWriter(file, str(path), scorer.schema, scorer.text_column)
    if kind == "parquet":
        from affspace.cli.tables.write_parquet import ParquetWriter

        return ParquetWriter(file, scorer.schema)
    if kind == "jsonl":
        from affspace.cli.tables.write_jsonlines import JsonLinesWriter

        return JsonLinesWriter(file, scorer.schema)
    if kind == "screen":
        from affspace.cli.tables.write_screen import ScreenWriter

        return ScreenWriter(len(table.schema))
    from affspace.cli.tables.write_delimited import DelimitedWriter

    return DelimitedWriter(file, scorer.schema, b"\t" if kind == "tsv" else b",")
