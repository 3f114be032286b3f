"""Spell typed cells for the formats that lack their type."""

from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

ASPECTS = pa.list_(pa.struct([("term", pa.string()), ("polarity", pa.float64())]))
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


def flat_text(column: pa.Array) -> pa.Array:
    """Spell a column for a format without nesting. Aspects read "wait: -0.5 | staff: 0.75"."""
    if column.type != ASPECTS:
        return as_text(column)
    terms, polarities = map(as_text, column.values.flatten())
    pairs = pc.binary_join_element_wise(terms, polarities, ": ")
    return pc.binary_join(pa.ListArray.from_arrays(column.offsets, pairs), " | ")


def string_buffers(cells: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """View a string array as its offsets, counted from 0, and its UTF-8 bytes."""
    _, offsets, data = cells.buffers()
    ends = np.frombuffer(offsets, np.int32, len(cells) + 1, 4 * cells.offset)
    return ends - ends[0], np.frombuffer(data or b"", np.uint8)[ends[0] : ends[-1]]


def as_json_lines(rows: list[dict[str, Any]]) -> bytes:
    """Encode one object a line."""
    return _JSON.encode_lines(rows)


def as_python(cells: pa.Array) -> list[Any]:
    """Convert to Python objects, through NumPy where that is exact, since it is much faster."""
    is_number = pa.types.is_integer(cells.type) or cells.type == pa.float64()
    if cells.type == pa.string() or (is_number and not cells.null_count):
        return cells.to_numpy(zero_copy_only=False).tolist()
    return cells.to_pylist()


def _casts_to_text(kind: pa.DataType) -> bool:
    return (
        kind in (pa.string(), pa.large_string(), pa.string_view(), pa.bool_(), pa.null())
        or pa.types.is_integer(kind)
        or pa.types.is_floating(kind)
        or pa.types.is_decimal(kind)
        or pa.types.is_date(kind)
        or pa.types.is_time(kind)
    )
