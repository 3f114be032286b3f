"""Multi-word expressions: the known concepts in one, and the affect that they make together."""

import re
from collections.abc import Container, Iterator, Sequence
from functools import cache
from importlib import resources
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from affspace.space.affect import POLE_COLUMNS, Floats, settle

PLAIN, FILLER, NEGATOR, REVERSER, EXCESS, INTENSIFIER = range(6)
_ROLE_NAMES = ("plain", "filler", "negator", "reverser", "excess", "intensifier")

_LONGEST_CONCEPT = 5  # words
_ENDINGS = (("s", ""), ("es", ""), ("ies", "y"), ("'s", ""), ("ied", "y"), ("ed", "e"), ("ed", ""))
_ENDINGS += (("ing", "e"), ("ing", ""), ("ier", "y"), ("iest", "y"), ("est", "e"), ("est", ""))
_WORD = re.compile(r"\w+(?:['-]\w+)*|[^\w\s]")

_NEGATIVITY = 3.0  # one bad word outweighs a good one: "rotten cake"
_REVERSED = -0.7  # "not awful" is milder than "wonderful"
_EXCESSIVE = 0.45  # the least that "too" counts against
_INTENSIFIED = 1.25


@cache
def word_roles() -> dict[str, int]:
    """The words that change the affect of those after them, or carry none."""
    text = (resources.files("affspace") / "data" / "phrase_roles.tsv").read_text("utf-8")
    rows = (line.split("\t") for line in text.splitlines()[1:])
    return {word: _ROLE_NAMES.index(role) for role, words in rows for word in words.split()}


def stems(word: str) -> Iterator[str]:
    """A word, then what it may be a regular inflection of."""
    yield word
    for ending, restored in _ENDINGS:
        if word.endswith(ending) and len(stem := word.removesuffix(ending) + restored) > 2:
            yield stem
            if stem[-1] == stem[-2]:
                yield stem[:-1]


def segment(phrase: str, known: Container[str]) -> list[str]:
    """Cut a normalised phrase into the longest known concepts and the words between them."""
    roles = word_roles()
    words: list[str] = []
    for chunk in phrase.split():
        for word in [chunk] if chunk in known else _WORD.findall(chunk):
            words += [word] if word in known else word.split("-")
    parts, start = [], 0
    while start < len(words):
        for end in range(min(len(words), start + _LONGEST_CONCEPT), start, -1):
            span = words[start:end]
            spellings = [" ".join([*span[:-1], last]) for last in stems(span[-1])]
            spellings += [" ".join([first, *span[1:]]) for first in stems(span[0])]
            if found := next((s for s in spellings if s in known or s in roles), None):
                break
        parts.append(found or words[start])
        start = end
    return parts


def roles_of(parts: Sequence[str]) -> NDArray[np.int8]:
    """The role of each part of a phrase."""
    return np.fromiter(map(word_roles().get, parts, repeat(PLAIN)), np.int8, len(parts))


def compose(affect: Floats, roles: NDArray[np.int8], lengths: NDArray[np.intp]) -> Floats:
    """The affect of phrases, from that of their parts.

    Polarity and opinion are means in which strong parts, and negative ones most of all, weigh
    more. Each pole is that of the part in which it is strongest.

    Parameters
    ----------
    affect : array of shape (n_parts, 10)
        The parts of all the phrases, one phrase after another.
    roles : array of shape (n_parts,)
    lengths : array of shape (n_phrases,)
        The number of parts in each phrase, at least 1.
    """
    starts = np.cumsum(lengths) - lengths
    phrase = np.repeat(np.arange(len(lengths)), lengths)

    def count_before(marks: NDArray[np.bool_]) -> NDArray[np.intp]:
        before = np.cumsum(marks) - marks
        return before - before[starts][phrase]

    carries = (roles == PLAIN) | (roles == REVERSER)
    scores = affect[:, :2] * carries[:, None]
    scores[count_before(roles == INTENSIFIER) > 0] *= _INTENSIFIED
    excessive = carries & (count_before(roles == EXCESS) > 0)
    scores[excessive] = -np.maximum(abs(scores[excessive]), _EXCESSIVE)
    turned = count_before((roles == NEGATOR) | (roles == REVERSER)) % 2 == 1
    scores[turned] *= _REVERSED

    weights = abs(scores) * np.where(scores < 0, np.float32(_NEGATIVITY), np.float32(1))
    weights[roles == REVERSER] *= 0.1  # "kill germs" turns on the germs
    composed = np.zeros((len(lengths), affect.shape[1]), np.float32)
    for column, (score, weight) in enumerate(zip(scores.T, weights.T, strict=True)):
        total = np.bincount(phrase, weight)
        composed[:, column] = np.bincount(phrase, weight * score) / np.maximum(total, 1e-9)
    felt = np.flatnonzero(carries & ~turned & affect[:, POLE_COLUMNS].any(axis=1))
    if len(felt):
        owners, first = np.unique(phrase[felt], return_index=True)
        composed[owners, POLE_COLUMNS] = np.maximum.reduceat(affect[felt, POLE_COLUMNS], first)
    return settle(composed)
