"""The official ConceptNet 5 dump: assertion URI, relation, start, end and JSON, on each line."""

import json
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import IO

import numpy as np

from affspace.knowledge.edges import Assertion, Edges, check_weight, collect
from affspace.knowledge.rows import MAX_LINE_LENGTH, StrPath, line_error

_BLOCK_BYTES = 1 << 20
# What follows the term, in /c/en/test/n/wikt/en_1, names one of its senses. The dump's keys are
# sorted, so the weight is last, and the rest of the JSON need not be parsed.
_ENGLISH = re.compile(
    rb'\t/c/en/([^/\t]*)[^\t]*\t/c/en/([^/\t]*)[^\t]*\t(.*"weight": ([\d.]+)\}\r?$|.*)', re.M
)


def is_conceptnet(start: bytes) -> bool:
    """Whether a file that starts with these bytes is a dump."""
    return start.startswith(b"/a/[")


def read_conceptnet(stream: IO[bytes], path: StrPath) -> Edges:
    """Keep the assertions between two English terms. Other lines take no memory."""
    return _not_empty(collect(_assertions(stream, path)), path)


def english_terms(edges: Edges, path: StrPath) -> Edges:
    """Read columns that were cut from a dump as the dump is: "/c/en/dog/n" is "dog"."""
    terms = [uri.split("/")[3] if uri.startswith("/c/en/") else "" for uri in edges.concepts]
    is_english = np.array([bool(term.strip("_ ")) for term in terms])
    kept = is_english[edges.head] & is_english[edges.tail]
    return _not_empty(replace(edges, concepts=terms).select(kept), path)


def _not_empty(edges: Edges, path: StrPath) -> Edges:
    if not len(edges):
        raise ValueError(f"{path}: no assertion links two English terms")
    return edges


def _assertions(stream: IO[bytes], path: StrPath) -> Iterator[Assertion]:
    for number, block in _blocks(stream, path):
        for match in _ENGLISH.finditer(block):
            head, tail, details, last = match.groups()
            at = match.start()
            try:
                weight = check_weight(float(last or json.loads(details)["weight"]))
                relation = block[block.rfind(b"\t", 0, at) + 1 : at].decode()
                if head != tail and head.strip(b"_") and tail.strip(b"_"):
                    yield head.decode(), relation, tail.decode(), weight
            except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
                cause = "expected UTF-8 terms, and JSON with a weight in the last field"
                raise line_error(path, number + block.count(b"\n", 0, at), cause) from None


def _blocks(stream: IO[bytes], path: StrPath) -> Iterator[tuple[int, bytes]]:
    """Runs of whole lines, each with its first line's number, unzipped one run ahead."""

    def read(number: int) -> tuple[bytes, int]:
        block, rest = stream.read(_BLOCK_BYTES), stream.readline(MAX_LINE_LENGTH)
        block += rest
        return block, _count_lines(block, number, path)

    number = 1
    with ThreadPoolExecutor(1) as pool:
        block, n_lines = read(number)
        while block:
            ahead = pool.submit(read, number + n_lines)
            yield number, block
            number += n_lines
            block, n_lines = ahead.result()


def _count_lines(block: bytes, first: int, path: StrPath) -> int:
    """Count the lines, and check that they have five fields each."""
    n_tabs, n_lines = (np.count_nonzero(np.frombuffer(block, np.uint8) == c) for c in b"\t\n")
    if n_tabs != 4 * n_lines or not block.endswith(b"\n"):
        for number, line in enumerate(block.split(b"\n"), first):
            if line.strip() and line.count(b"\t") != 4:
                cause = "expected the 5 tab-separated fields of a ConceptNet assertion"
                raise line_error(path, number, cause)
    return int(n_lines)
