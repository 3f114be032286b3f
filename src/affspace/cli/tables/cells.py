"""Spell typed cells for the formats that lack their type."""

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from affspace._rows import Style, format_scores, join_rows
from affspace.cli.tables.table import JSON, RESULT, tag

_JSON = msgspec.json.Encoder(enc_hook=str, decimal_format="number")


def as_text(cells: pa.Array) -> pa.Array:
    """Convert to strings: nested values as JSON, bytes as Base64, and the rest as Arrow does."""
    kind = cells.type
    if pa.types.is_dictionary(kind):
        return as_text(cells.dictionary).take(cells.indices)
    if pa.types.is_timestamp(kind):
        return pc.replace_substring_regex(cells.cast(pa.string()), r"\.0+($|[Z+-])", r"\1")
    if _casts_to_text(kind):
        return cells.cast(pa.string())
    values = msgspec.to_builtins(cells.to_pylist(), enc_hook=str, str_keys=True)
    texts = [v if v is None or isinstance(v, str) else _JSON.encode(v).decode() for v in values]
    return pa.array(texts, pa.string())


def flat_text(field: pa.Field, cells: pa.Array) -> pa.Array:
    """Spell a column for a format without nesting. Aspects read "wait: -0.5 | staff: 0.75"."""
    if tag(field, JSON) == "mixed":
        values = cells.to_pylist()
        texts = [msgspec.json.decode(v) if v and v[0] == '"' else v for v in values]
        return pa.array(texts, pa.string())
    if tag(field, RESULT) is None or cells.type == pa.string():
        return as_text(cells)
    if cells.type == pa.float64():
        return _scores(cells)
    return aspects_text(cells, (b"", b": ", b""), Style.RAW, " | ")


def aspects_text(
    cells: pa.Array, frame: tuple[bytes, bytes, bytes], style: Style, separator: str
) -> pa.Array:
    """Join each row's aspects. `frame` goes before, between and after a term and its polarity."""
    terms, polarities = cells.values.flatten()
    parts = [(frame[0], terms, style), (frame[1], _scores(polarities), Style.RAW)]
    pairs = _strings(*join_rows(parts, frame[2], b""))
    lists = pa.ListArray.from_arrays(cells.offsets, pairs, mask=cells.is_null())
    return pc.binary_join(lists, separator)


def is_blank(cells: pa.Array) -> pa.Array:
    """Mark the strings that are empty or all white space."""
    return pc.or_(pc.equal(cells, ""), pc.utf8_is_space(cells))


def string_buffers(cells: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """View a string array as its offsets, counted from 0, and its UTF-8 bytes."""
    _, offsets, data = cells.buffers()
    ends = np.frombuffer(offsets, np.int32, len(cells) + 1, 4 * cells.offset)
    return ends - ends[0], np.frombuffer(data or b"", np.uint8)[ends[0] : ends[-1]]


def _scores(cells: pa.Array) -> pa.Array:
    """Spell a result column, which is never a slice. A zero is "0.0", so readers see a float."""
    validity, values = cells.buffers()
    return _strings(*format_scores(np.frombuffer(values, np.float64, len(cells))), validity)


def _strings(offsets: np.ndarray, data: np.ndarray, validity: pa.Buffer | None = None) -> pa.Array:
    buffers = pa.py_buffer(offsets), pa.py_buffer(data), validity
    return pa.StringArray.from_buffers(len(offsets) - 1, *buffers)


def _casts_to_text(kind: pa.DataType) -> bool:
    return (
        kind in (pa.string(), pa.large_string(), pa.string_view(), pa.bool_(), pa.null())
        or pa.types.is_integer(kind)
        or pa.types.is_floating(kind)
        or pa.types.is_decimal(kind)
        or pa.types.is_date(kind)
        or pa.types.is_time(kind)
    )
