"""Place expressions that a space has never seen."""

import gzip
import re
from collections.abc import Iterable, Mapping
from functools import cache
from importlib import resources
from typing import TYPE_CHECKING

import numpy as np

from affspace._affect import INTENSIFIER, PLAIN, REVERSER
from affspace.knowledge.names import normalize
from affspace.space.affect import Floats, place, read, settle, topical_part
from affspace.space.phrases import compose, roles_of, segment, word_roles
from affspace.space.storage import Arrays, affect_of, vectors_of

if TYPE_CHECKING:
    from affspace.space.seeds import SeedSource

# By role: "the", "very" and "not" say little of the topic.
_TOPICAL_WEIGHTS = np.full(INTENSIFIER + 1, 0.05, np.float32)
_TOPICAL_WEIGHTS[[PLAIN, REVERSER]] = 1


@cache
def _lemmas() -> dict[str, str]:
    """The base of each inflected English word: "stolen" is a form of "steal"."""
    packed = (resources.files("affspace") / "data" / "forms.txt.gz").read_bytes()
    return dict(re.findall(r"^([^ \n]+) ([^ \n]+) ", gzip.decompress(packed).decode(), re.M))


def _parts(expression: str, index: Mapping[str, int]) -> list[str]:
    """`segment`, with a word that it leaves unknown read as its base, where that is known."""
    parts, roles = segment(expression, index), word_roles()
    for i, part in enumerate(parts):
        if part not in index and part not in roles and _lemmas().get(part) in index:
            parts[i] = _lemmas()[part]
    return parts


def known_rows(expression: str, index: Mapping[str, int]) -> list[int]:
    """The row of a concept, or else those of the concepts that carry the expression's topic."""
    if expression in index:
        return [index[expression]]
    parts = _parts(expression, index)
    pairs = zip(parts, roles_of(parts), strict=True)
    return [index[part] for part, role in pairs if part in index and role in (PLAIN, REVERSER)]


def infer_vectors(
    expressions: list[str], index: Mapping[str, int], arrays: Arrays
) -> tuple[Floats, list[list[int]]]:
    """A vector for each normalised expression, and the rows of the concepts that placed it.

    Its topic is the mean of its parts' topics, and its affect is what `compose` makes of theirs.
    """
    segments = [[text] if text in index else _parts(text, index) for text in expressions]
    links = [sorted({index[part] for part in parts if part in index}) for parts in segments]
    for text, linked in zip(expressions, links, strict=True):
        if not linked:
            raise KeyError(f"no word of {text[:80]!r} is a concept of this space")
    parts = [part for parts in segments for part in parts]
    rows, roles = np.array([index.get(part, -1) for part in parts], np.intp), roles_of(parts)
    lengths = np.array([len(parts) for parts in segments], np.intp)
    is_known, readout = rows >= 0, arrays["readout"]
    topics = topical_part(vectors_of(arrays, rows), readout)
    topics *= (_TOPICAL_WEIGHTS[roles] * is_known)[:, None]
    topics = np.add.reduceat(topics, lengths.cumsum() - lengths)
    own_rows = np.where(is_known, np.arange(len(rows)), -1)
    return place(topics, compose(affect_of(arrays, rows), own_rows, roles, lengths), readout), links


def describe(
    concepts: Iterable[str] | Mapping[str, str], index: Mapping[str, int]
) -> dict[str, str]:
    """Check new concepts, and give each normalised name the expression that places it."""
    if isinstance(concepts, str):
        raise TypeError("concepts must be a list of names or a mapping, not a string")
    pairs = concepts.items() if isinstance(concepts, Mapping) else ((c, c) for c in concepts)
    described: dict[str, str] = {}
    for given, text in pairs:
        if not (isinstance(given, str) and isinstance(text, str)):
            raise TypeError(f"names and descriptions must be strings, got {given!r}: {text!r}")
        if not (name := normalize(given)):
            raise ValueError("a concept's name is empty")
        if name in index:
            raise ValueError(f"the space already has {name!r}")
        if described.setdefault(name, normalize(text)) != normalize(text):
            raise ValueError(f"{name!r} has two different descriptions")
    return described


def rate(names: list[str], vectors: Floats, readout: Floats, source: "SeedSource") -> Floats:
    """Move new concepts so that those with a seed read as they were rated."""
    from affspace.space.seeds import as_seeds

    seeds = as_seeds(source)
    row = {name: i for i, name in enumerate(names)}
    affect = read(vectors, readout)
    for name, values in zip(seeds.names, seeds.affect, strict=True):
        if name not in row:
            raise ValueError(f"the seed {name!r} is not one of the new concepts")
        np.copyto(affect[row[name]], values, where=~np.isnan(values))
    return place(vectors, settle(affect), readout)
