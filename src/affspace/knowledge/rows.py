"""Lines and cells of the text files that people keep knowledge, seeds and lexicons in."""

import csv
import gzip
import io
import math
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from typing import IO, NamedTuple, cast

from affspace.knowledge.names import normalize

StrPath = str | os.PathLike[str]
Row = tuple[int, list[str]]

MAX_LINE_LENGTH = 1 << 20
GZIP_START = b"\x1f\x8b"
_SAMPLE_LINES = 200
# In order of preference: commas are also punctuation and decimal marks.
_SEPARATORS = "\t;|,"
_QUOTED = re.compile(r'"[^"]*"')
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
# What stands in place of a number, but never heads a column.
_FAULTY = re.compile(r"n/?a|nan|null|none|-?inf|#.*[!?a]|\W*\d+(\W\d+)?\W*|\w+ \d\W\d+", re.I)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def line_error(path: StrPath, line: int, cause: object) -> ValueError:
    """The error for a fault in a file: one line that names the file, the line and the cause."""
    return ValueError(f"{os.fspath(path)}, line {line}: {cause}")


def quote(cell: str) -> str:
    """A cell as an error message shows it: escaped, and cut short."""
    return repr(cell if len(cell) <= 40 else cell[:37] + "...")


@contextmanager
def open_bytes(path: StrPath) -> Iterator[io.BufferedReader]:
    """Open a file, gzipped or not. The stream supports ``peek``."""
    with open(os.fspath(path), "rb") as file:
        if not file.peek(2).startswith(GZIP_START):
            yield file
            return
        try:
            with io.BufferedReader(gzip.GzipFile(fileobj=file), 1 << 16) as stream:
                yield cast(io.BufferedReader, stream)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise ValueError(f"{os.fspath(path)}: damaged gzip file: {error}") from None


def decode_lines(stream: IO[bytes], path: StrPath) -> Iterator[str]:
    """Yield the lines of a UTF-8 stream, each ending in a newline but perhaps the last."""
    # Bad bytes are let through as surrogates, so that the error can name their line.
    with io.TextIOWrapper(stream, encoding="utf-8-sig", errors="surrogateescape") as text:
        for number, line in enumerate(iter(partial(text.readline, MAX_LINE_LENGTH + 1), ""), 1):
            if not line.isascii() or "\0" in line:
                try:
                    is_text = b"\0" not in line.encode()
                except UnicodeEncodeError:
                    is_text = False
                if not is_text:
                    raise line_error(path, number, "not UTF-8 text; save the file as UTF-8")
            if len(line) > MAX_LINE_LENGTH:
                raise line_error(path, number, f"longer than {MAX_LINE_LENGTH:,} characters")
            yield line


def read_rows(path: StrPath) -> Iterator[Row]:
    """Yield the line number and the cells of each row of a delimited text file.

    The file is UTF-8, gzipped or not, and separated by tabs, semicolons, bars or commas.
    Cells are stripped, and empty ones at the end of a row are dropped. Empty rows and
    comments (lines that start with "# ") are skipped.
    """
    with open_bytes(path) as stream:
        yield from split_rows(*find_separator(decode_lines(stream, path)), path)


def split_rows(lines: Iterator[str], separator: str, path: StrPath) -> Iterator[Row]:
    """`read_rows`, for the lines of a file that is already open."""
    number = 0
    for line in lines:
        number += 1
        start = number
        if line.startswith("# ") or (number == 1 and line.startswith("sep=")):
            continue
        if '"' not in line:
            cells = line.split(separator)
        else:
            # Many tab-separated files have no quoting, so there a stray quote is plain text.
            source = [line] if separator == "\t" else chain([line], lines)
            reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True)
            try:
                cells = next(reader)
            except csv.Error:
                if separator != "\t":
                    raise line_error(path, start, "a quote is unclosed or misplaced") from None
                cells = line.split(separator)
            number += reader.line_num - 1
        cells = [cell.strip() for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield start, cells


def find_separator(lines: Iterator[str]) -> tuple[Iterator[str], str]:
    """The same lines, still unread, and the mark that separates their cells."""
    sample = list(islice(lines, _SAMPLE_LINES))
    bare = [_QUOTED.sub("", line) for line in sample if not line.startswith("# ")]
    uses = {mark: sum(mark in line for line in bare) for mark in _SEPARATORS}
    most = max(uses.values())
    separator = next((mark for mark in _SEPARATORS if 2 * uses[mark] > most), "\t")
    return chain(sample, lines), separator


def is_number(cell: str) -> bool:
    """Whether a cell is written as a number, with a decimal point or comma."""
    return _NUMBER.fullmatch(_with_point(cell)) is not None


def parse_number(cell: str) -> float:
    """The finite number in a cell, with a decimal point or comma."""
    if _THOUSANDS.fullmatch(cell):
        plain, decimal = cell.replace(",", ""), cell.replace(",", ".")
        raise ValueError(f"{quote(cell)} is ambiguous; write {plain} or {decimal}")
    if is_number(cell) and math.isfinite(value := float(_with_point(cell))):
        return value
    raise ValueError(f"expected a finite number, found {quote(cell)}")


def _with_point(cell: str) -> str:
    return cell.replace(",", ".").replace("\u2212", "-")


class Ratings(NamedTuple):
    """The contents of a ``name, number[, number...]`` file."""

    values: dict[str, list[float]]
    """Each normalised name's numbers. An empty cell after the first number is NaN."""
    lines: dict[str, int]
    """The line that each name stands on."""


def read_ratings(path: StrPath, *, limit: float = math.inf) -> Ratings:
    """Read a file of ``name, number[, number...]`` rows, with or without a header.

    A title, a column of row numbers and columns of notes are passed over.

    Parameters
    ----------
    path : path
        A file that `read_rows` reads.
    limit : float, optional
        The greatest magnitude that a number may have.

    Raises
    ------
    ValueError
        If there is no rating, a cell is no number, or a name has two different ratings.
    """
    rows = list(read_rows(path))
    first = next((i for i, (_, cells) in enumerate(rows) if _is_rating(cells)), None)
    if first is None:
        raise line_error(path, rows[-1][0] if rows else 1, "found no row of a name and a number")
    header, first = _find_header(rows[: first + 1])
    rows = [(line, cells) for line, cells in rows[first:] if cells != header]
    width = len(header or rows[0][1])
    name_column, columns = _rating_columns([cells for _, cells in rows], width)
    if not columns:
        raise line_error(path, rows[0][0], "expected a column of names and a column of numbers")
    ratings = Ratings({}, {})
    for line, cells in rows:
        try:
            if len(cells) > width:
                raise ValueError(f"expected {width} cells, found {len(cells)}")
            cells += [""] * (width - len(cells))
            name = normalize(cells[name_column])
            values = _parse_rating(name, [cells[i] for i in columns], limit)
            if name == "total" and line == rows[-1][0] and _is_sum(values[0], ratings):
                raise ValueError("this looks like a row of totals; remove it, or move it up")
            # Lists compare by identity first, so the one `math.nan` equals itself here.
            if ratings.values.setdefault(name, values) != values:
                earlier = ratings.lines[name]
                raise ValueError(f"{quote(name)} has a different rating on line {earlier}")
        except ValueError as error:
            raise line_error(path, line, error) from None
        ratings.lines.setdefault(name, line)
    return ratings


def _find_header(rows: list[Row]) -> tuple[list[str], int]:
    """The header, if any, among the rows up to the first sound rating; and where the data start.

    A named row right under the header is data, so that a fault in it is reported.
    """
    header: list[str] = []
    for i, (line, cells) in enumerate(rows[:-1]):
        follows = (
            header and cells != header and line - 1 == rows[i - 1][0] and _has_letter(cells[0])
        )
        if follows or any(map(_FAULTY.fullmatch, cells[1:2])):
            return header, i
        if len(cells) >= len(header) and sum(map(_has_letter, cells)) > 1:
            header = cells
    return header, len(rows) - 1


def _has_letter(cell: str) -> bool:
    return any(map(str.isalpha, cell))


def _is_rating(cells: list[str]) -> bool:
    return len(cells) > 1 and any(map(is_number, cells))


def _is_sum(value: float, ratings: Ratings) -> bool:
    total = sum(values[0] for values in ratings.values.values())
    return len(ratings.values) > 1 and value != 0 and math.isclose(value, total)


def _rating_columns(rows: list[list[str]], width: int) -> tuple[int, list[int]]:
    """The column of names, and those of numbers. Row numbers and notes are neither."""
    columns = [[c[i] for c in rows[:_SAMPLE_LINES] if i < len(c) and c[i]] for i in range(width)]
    numbers = [sum(map(is_number, column)) for column in columns]
    texts = [i for i, column in enumerate(columns) if 2 * numbers[i] < len(column)]
    if not texts:
        return 0, []
    name = texts[0]
    after = [i for i in range(name + 1, width) if numbers[i] or not columns[i]]
    if any(numbers[i] for i in after):
        return name, after
    return name, [i for i in range(name) if numbers[i]]


def _parse_rating(name: str, cells: list[str], limit: float) -> list[float]:
    if not name:
        raise ValueError("the name is empty")
    if not cells[0]:
        raise ValueError(f"{quote(name)} has no rating")
    values = [parse_number(cell) if cell else math.nan for cell in cells]
    for value in values:
        if abs(value) > limit:
            raise ValueError(f"{value:g} is not between {-limit:g} and {limit:g}")
    return values
