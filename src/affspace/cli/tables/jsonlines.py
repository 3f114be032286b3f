"""Read JSON Lines: one pass for the keys and their types, and one for the rows.

A key that holds only strings becomes a column of text. Any other keeps its JSON as typed, so that
1.10, a 30-digit id and a nested object all come out as they went in.
"""

from collections.abc import Iterator
from itertools import chain, repeat

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from affspace.cli.tables.lines import Lines
from affspace.cli.tables.table import JSON, Table, check_width, tag

_OBJECTS = msgspec.json.Decoder(dict[str, msgspec.Raw])
_NULL = msgspec.Raw(b"null")
# A column has the first of these types whose pattern matches all of its values.
_PATTERNS = {
    "string": r'^(null$|")',
    "bool": r"^(null|true|false)$",
    "int64": r"^(null|-?\d{1,18})$",
    "double": r"^(null|-?\d{1,15}(\.\d+)?([eE][-+]?\d\d?)?)$",
}
_MAX_CELLS = 1 << 20  # in one batch; objects with few keys in common make a wide, sparse table


def read_jsonlines(lines: Lines) -> Table:
    """Read one object a line."""
    kinds: dict[str, list[str]] = {}
    n_rows = 0
    for first, block in lines.blocks():
        rows = _objects(lines, first, block)
        n_rows += len(rows)
        keys = dict.fromkeys(chain.from_iterable(rows))
        check_width(lines.name, len(kinds.keys() | keys))
        for key in keys:
            values = _as_typed(list(filter(None, map(dict.get, rows, repeat(key)))))
            kinds[key] = [
                kind
                for kind in kinds.get(key, _PATTERNS)
                if pc.all(pc.match_substring_regex(values, _PATTERNS[kind])).as_py()
            ]
    if not kinds:
        raise ValueError(f"{lines.name}: the file is empty")
    schema = pa.schema(_field(key, (kind or ["mixed"])[0]) for key, kind in kinds.items())
    lines.rewind()
    return Table(lines.name, schema, _batches(lines, schema), n_rows)


def _field(key: str, kind: str) -> pa.Field:
    return pa.field(key, pa.string(), metadata=None if kind == "string" else {JSON: kind.encode()})


def _batches(lines: Lines, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    step = max(1, _MAX_CELLS // len(schema))
    for first, block in lines.blocks():
        rows = _objects(lines, first, block)
        for start in range(0, len(rows), step):
            columns = []
            for field in schema:
                some = rows[start : start + step]
                values = list(map(dict.get, some, repeat(field.name), repeat(_NULL)))
                if tag(field, JSON) is None:
                    columns.append(_strings(lines, first, block, values))
                else:
                    typed = _as_typed(values)
                    columns.append(pc.if_else(pc.equal(typed, "null"), None, typed))
            yield pa.record_batch(columns, schema=schema)


def _objects(lines: Lines, first: int, block: bytes) -> list[dict[str, msgspec.Raw]]:
    try:
        return _OBJECTS.decode_lines(block)
    except (msgspec.DecodeError, RecursionError) as error:
        raise _locate(lines, first, block, error) from None


def _strings(lines: Lines, first: int, block: bytes, values: list[msgspec.Raw]) -> pa.Array:
    try:
        return pa.array(msgspec.json.decode(msgspec.json.encode(values)), pa.string())
    except msgspec.DecodeError as error:
        raise _locate(lines, first, block, error) from None


def _as_typed(values: list[msgspec.Raw]) -> pa.Array:
    joined = pa.array([b"\0".join(values)], pa.binary())  # JSON cannot hold a bare NUL
    return pc.split_pattern(joined, b"\0").flatten().view(pa.string())


def _locate(lines: Lines, first: int, block: bytes, cause: Exception) -> ValueError:
    """Find the line of a block that does not decode."""
    for number, line in enumerate(block.splitlines(), first):
        try:
            if line.strip():
                msgspec.json.decode(line, type=dict)
        except (msgspec.DecodeError, RecursionError) as error:
            return lines.error(number, f"expected one JSON object a line ({error})")
    return lines.error(first, str(cause))
