"""The official ConceptNet 5 dump: assertion URI, relation, start, end and JSON, on each line."""

import json
import re
from collections.abc import Iterable, Iterator

from affspace.knowledge.edges import Assertion, Edges, check_weight, collect
from affspace.knowledge.rows import StrPath, line_error

_ENGLISH = "/c/en/"
_LAST_WEIGHT = re.compile(r'"weight": ([\d.]+)\}\s*')


def is_conceptnet(start: bytes) -> bool:
    """Whether a file that starts with these bytes is a dump."""
    return start.startswith(b"/a/[")


def read_conceptnet(lines: Iterable[str], path: StrPath) -> Edges:
    """Keep the assertions between two English terms. Other lines take no memory."""
    edges = collect(_assertions(lines, path))
    if not len(edges):
        raise ValueError(f"{path}: no assertion links two English terms")
    return edges


def _assertions(lines: Iterable[str], path: StrPath) -> Iterator[Assertion]:
    for number, line in enumerate(lines, 1):
        try:
            _, relation, start, end, details = line.split("\t")
        except ValueError:
            if line.isspace():
                continue
            cause = "expected the 5 tab-separated fields of a ConceptNet assertion"
            raise line_error(path, number, cause) from None
        if not (start.startswith(_ENGLISH) and end.startswith(_ENGLISH)):
            continue
        try:
            weight = check_weight(_weight(details))
        except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
            raise line_error(path, number, "the last field is not JSON with a weight") from None
        # What follows the term, in /c/en/test/n/wikt/en_1, names one of its senses.
        head, tail = start.split("/", 4)[3], end.split("/", 4)[3]
        if head != tail and head.strip("_") and tail.strip("_"):
            yield head, relation, tail, weight


def _weight(details: str) -> float:
    # The dump's keys are sorted, so the weight is last, and the rest need not be parsed.
    match = _LAST_WEIGHT.fullmatch(details, details.rfind('"weight"'))
    return float(match[1] if match else json.loads(details)["weight"])
