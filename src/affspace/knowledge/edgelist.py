"""Edge lists as people save them: any column order, with or without a header and weights."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice, repeat
from typing import IO, NamedTuple

import numpy as np

from affspace.knowledge.columns import Column, read_columns
from affspace.knowledge.conceptnet import english_terms
from affspace.knowledge.edges import Assertion, Edges, check_weight, collect
from affspace.knowledge.relations import is_known
from affspace.knowledge.rows import (
    Row,
    StrPath,
    decode_lines,
    find_separator,
    is_number,
    line_error,
    parse_number,
    quote,
    split_rows,
)

_SAMPLE_ROWS = 5000
_TITLE_ROWS = 20
_HEADINGS = {
    "head": "head subject source start from src subj concept1 node1 word1 entity1 left arg1 h s",
    "relation": "relation rel predicate pred relationship relationtype edgetype edge type "
    "label link r p",
    "tail": "tail object target end to dst dest destination obj concept2 node2 word2 entity2 "
    "right arg2 t o",
    "weight": "weight weights score strength confidence value count frequency",
}
_CAMEL_CASE = re.compile(r"[A-Za-z][a-z]+([A-Z][a-z]*)+")


class _Layout(NamedTuple):
    """Which column holds what."""

    head: int
    relation: int | None
    tail: int
    weight: int | None
    width: int


def read_edge_list(stream: IO[bytes], path: StrPath) -> Edges:
    """Read an edge list; docs/knowledge.md gives the rules."""
    lines, separator = find_separator(decode_lines(stream, path))
    rows = split_rows(lines, separator, path)
    sample = list(islice(rows, _SAMPLE_ROWS))
    is_long = len(sample) == _SAMPLE_ROWS
    if not sample:
        raise line_error(path, 1, "the file is empty")
    if all(len(cells) == 1 for _, cells in sample):
        sample, rows = list(_split_at_spaces(sample, path)), _split_at_spaces(rows, path)
    for i, (line, header) in enumerate(sample[:_TITLE_ROWS]):
        layout = _named_layout(header)
        # Among other pairs of words, "left, right" is one more pair.
        is_pair = layout and layout.relation is None and layout.weight is None
        if layout and not (is_pair and any(len(above) >= len(header) for _, above in sample[:i])):
            del sample[: i + 1]
            if not sample:
                raise line_error(path, line, "there is a header but no assertion")
            break
    else:
        header = []
        layout = _inferred_layout(sample, path)
    columns = read_columns(path, separator, sample[0][0], layout.width) if is_long else None
    edges = columns and _from_columns(columns, layout, header)
    edges = edges or collect(_assertions(chain(sample, rows), layout, header, path))
    has_uris = len(edges) and edges.concepts[edges.head[0]].startswith("/c/")
    return english_terms(edges, path) if has_uris else edges


def _split_at_spaces(rows: Iterable[Row], path: StrPath) -> Iterator[Row]:
    """Without any separator, only "dog IsA pet [weight]" is told apart from prose."""
    for line, cells in rows:
        words = " ".join(cells).split()
        if len(words) not in (3, 4) or not (any(map(_is_relation, words)) or _named_layout(words)):
            expected = "expected a head, a relation and a tail, separated by tabs or commas"
            raise line_error(path, line, f"{expected}; found {quote(cells[0])}")
        yield line, words


@lru_cache(maxsize=1024)
def _is_relation(cell: str) -> bool:
    return is_known(cell) or cell.startswith("/r/") or bool(_CAMEL_CASE.fullmatch(cell))


def _heading(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell.lower())


def _named_layout(cells: list[str]) -> _Layout | None:
    """The layout that a row gives, if it is a header."""
    names = list(map(_heading, cells))
    head, relation, tail, weight = (
        next((names.index(word) for word in words.split() if word in names), None)
        for words in _HEADINGS.values()
    )
    # "start, RelatedTo, end" is an assertion.
    if head is None or tail is None or (relation is None and any(map(is_known, cells))):
        return None
    return _Layout(head, relation, tail, weight, len(cells))


def _inferred_layout(sample: list[Row], path: StrPath) -> _Layout:
    """The layout that the values show. Removes a title and any other header from `sample`."""
    while len(sample) > 1 and _is_title(sample[0][1]):
        del sample[0]
    line = sample[0][0]
    rows = [cells for _, cells in sample]
    width = min(max(map(len, rows)), 4)
    last = [cells[width - 1] for cells in rows if len(cells) >= width]
    is_weighted = width == 4 or (width == 3 and _has_weights(rows, last))
    weight = width - 1 if is_weighted else None
    if width - is_weighted == 2:
        relation, head, tail = None, 0, 1
    elif (relation := _find_relation([cells for cells in rows if len(cells) >= 3])) is None:
        cause = "cannot tell which column is the relation; add the header head, relation, tail"
        raise line_error(path, line, cause)
    else:
        head, tail = (column for column in range(3) if column != relation)
    if any(_is_headed(rows, i, kind) for i, kind in ((relation, "relation"), (weight, "weight"))):
        del sample[0]
    for column in (head, tail):
        if all(is_number(cells[column]) for _, cells in sample if column < len(cells)):
            cause = (
                f"column {column + 1} holds only numbers; expected a head, a relation and a tail"
            )
            raise line_error(path, sample[0][0], cause)
    return _Layout(head, relation, tail, weight, width)


def _is_title(cells: list[str]) -> bool:
    """One cell alone, or the column numbers that pandas writes for a table without names."""
    return len(cells) == 1 or cells == list(map(str, range(len(cells))))


def _is_headed(rows: list[list[str]], column: int | None, kind: str) -> bool:
    """Whether a column starts with one of its usual headings, which is not also a value in it."""
    if column is None or len(rows) == 1:
        return False
    first, *others = ("".join(cells[column : column + 1]) for cells in rows)
    return _heading(first) in _HEADINGS[kind].split() and first not in others


def _has_weights(rows: list[list[str]], third: list[str]) -> bool:
    """Whether three columns are head, tail and weight, rather than a triple."""
    numbers = sum(map(is_number, third))
    relations = sum(any(map(_is_relation, cells[:2])) for cells in rows)
    return 2 * numbers > len(third) and 2 * relations <= len(rows)


def _find_relation(rows: list[list[str]]) -> int | None:
    """The column of known relations, or failing that the one with few different values."""
    columns = [[cells[i] for cells in rows] for i in range(3)]
    for test in (lru_cache(None)(is_known), _is_relation):
        hits = [sum(map(test, column)) for column in columns]
        best = max((1, 0, 2), key=hits.__getitem__)
        if 4 * hits[best] > len(rows):
            return best
    variety = [len(set(column)) for column in columns]
    fewest = min((1, 0, 2), key=variety.__getitem__)
    if variety[1] <= 2 * variety[fewest]:
        return 1
    return fewest if variety[1] >= max(50, 10 * variety[fewest]) else None


def _parse_weight(cell: str) -> float:
    return check_weight(parse_number(cell)) if cell else 1.0


def _from_columns(columns: list[Column], layout: _Layout, header: list[str]) -> Edges | None:
    """The assertions, or None if some row is blank, faulty, or may be the header again."""
    if header and all(name in column.cells for name, column in zip(header, columns, strict=True)):
        return None
    head, tail = columns[layout.head], columns[layout.tail]
    same = np.zeros_like(head.codes)
    kind = Column(["RelatedTo"], same) if layout.relation is None else columns[layout.relation]
    weight = Column([""], same) if layout.weight is None else columns[layout.weight]
    names = head.cells + tail.cells
    if not all(map(str.strip, names + kind.cells, repeat("_ "))):
        return None
    try:
        values = np.array(list(map(_parse_weight, weight.cells)), np.float32)[weight.codes]
    except ValueError:
        return None
    return Edges(names, kind.cells, head.codes, kind.codes, tail.codes + len(head.cells), values)


def _assertions(
    rows: Iterable[Row], layout: _Layout, header: list[str], path: StrPath
) -> Iterator[Assertion]:
    head, relation, tail, weight, width = layout
    needed = max(head, relation or 0, tail) + 1
    parse_weight = lru_cache(4096)(_parse_weight)
    for line, cells in rows:
        if cells == header:
            continue
        try:
            if not needed <= len(cells) <= width:
                expected = needed if len(cells) < needed else width
                raise ValueError(f"expected {expected} cells, found {len(cells)}")
            kind = "RelatedTo" if relation is None else cells[relation]
            start, end = cells[head], cells[tail]
            if not (kind and start.strip("_ ") and end.strip("_ ")):
                raise ValueError("the head, the relation or the tail is empty")
            value = 1.0 if weight is None or weight >= len(cells) else parse_weight(cells[weight])
        except ValueError as error:
            raise line_error(path, line, error) from None
        yield start, kind, end, value
