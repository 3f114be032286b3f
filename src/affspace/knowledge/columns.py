"""The quick way through a long delimited file: whole columns at once, by Arrow."""

import os
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from affspace.knowledge.rows import GZIP_START, StrPath

# Cells that `split_rows` may read otherwise: a comment, a quote left over, a line break, a NUL.
_IRREGULAR = r'^# |^\s*"|[\r\n\x00]'


class Column(NamedTuple):
    """Row i has the cell ``cells[codes[i]]``."""

    cells: list[str]
    codes: NDArray[np.int32]


def _view(integers: Any) -> NDArray[Any]:
    # Arrow's own to_numpy imports pandas.
    return np.from_dlpack(integers)


def read_columns(path: StrPath, separator: str, first_line: int, width: int) -> list[Column] | None:
    """Read the rows from a line on, if they are regular: `width` plain cells in each.

    Any other file gives None, and is left to `split_rows`, which can also name a fault's line.
    """
    import pyarrow as pa
    from pyarrow import compute, csv

    if not os.path.isfile(path):  # a pipe cannot be read twice
        return None
    with open(path, "rb") as file:
        compression = "gzip" if file.read(2) == GZIP_START else None
    names = list(map(str, range(width)))
    try:
        with pa.input_stream(os.path.abspath(path), compression) as stream:
            table = csv.read_csv(
                stream,
                csv.ReadOptions(column_names=names, skip_rows=first_line - 1),
                csv.ParseOptions(delimiter=separator, quote_char=separator != "\t" and '"'),
                csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.dictionary("int32", "str"))
                ),
            )
    except (pa.ArrowException, OSError, UnicodeError):
        return None

    def convert(column: pa.ChunkedArray) -> Column | None:
        array = column.combine_chunks()
        if compute.match_substring_regex(array.dictionary, _IRREGULAR).true_count:
            return None
        # Python sorts names many times faster when they are nearly in order.
        order = compute.sort_indices(array.dictionary)
        cells = compute.utf8_trim_whitespace(array.dictionary.take(order)).to_pylist()
        rank = np.empty(len(cells), np.int32)
        rank[_view(order)] = np.arange(len(cells))
        return Column(cells, rank[_view(array.indices)])

    with ThreadPoolExecutor() as pool:
        columns = [column for column in pool.map(convert, table.columns) if column]
    return columns if len(columns) == width else None
