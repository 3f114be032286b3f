"""Options that several commands share."""

import argparse
import os
import stat
from collections.abc import Iterable

FORMATS = ("csv", "tsv", "xlsx", "jsonl", "parquet", "lines")
OUTPUT_FORMATS = (".csv", ".tsv", ".xlsx", ".jsonl", ".parquet", ".html")
_ALIASES = {".ndjson": ".jsonl", ".htm": ".html"}


def positive_int(text: str) -> int:
    """Parse a count."""
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def output_format(path: str) -> str:
    """Name the format of a table or report by its extension."""
    extension = os.path.splitext(path)[1].lower()
    if (extension := _ALIASES.get(extension, extension)) not in OUTPUT_FORMATS:
        raise ValueError(f"{path}: the output's name must end in {', '.join(OUTPUT_FORMATS)}")
    return extension[1:]


def add_space_option(parser: argparse._ActionsContainer) -> None:
    """Add `--space`, whose value suits `AffectiveSpace.load`."""
    parser.add_argument(
        "--space", metavar="FILE", help="a model from `affspace build` (default: the built-in one)"
    )


def add_table_options(parser: argparse.ArgumentParser) -> None:
    """Add the options that `tables.reading.open_table` takes from the parsed arguments."""
    group = parser.add_argument_group("reading a table")
    group.add_argument(
        "-c", "--column", metavar="NAME", help="the column of text (default: the one evident one)"
    )
    group.add_argument("--format", choices=FORMATS, help="the format, if the name does not tell")
    group.add_argument(
        "--encoding", default="utf-8", metavar="NAME", help="such as cp1252 (default: utf-8)"
    )
    group.add_argument(
        "--delimiter", metavar="CHAR", help="the separator, or 'tab' (default: detected)"
    )
    group.add_argument("--sheet", metavar="NAME", help="the Excel sheet (default: the evident one)")
    group.add_argument(
        "--no-header", action="store_true", help="the first row is data; columns are 1, 2, ..."
    )


def refuse_to_overwrite(output: str | int, inputs: Iterable[str | int | None]) -> None:
    """Raise if `output` is one of `inputs` under any name. An int is an open file descriptor."""
    identity = _identity(output)
    if identity is not None and identity in (_identity(i) for i in inputs if i is not None):
        name = output if isinstance(output, str) else "standard output"
        raise ValueError(f"{name} is also an input, and will not be overwritten")


def _identity(file: str | int) -> tuple[int, int] | None:
    try:
        status = os.stat(file)
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
