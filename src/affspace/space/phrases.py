"""Multi-word expressions: the known concepts in one, and the affect that they make together."""

import re
from collections.abc import Container, Iterator, Sequence
from functools import cache
from importlib import resources
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from affspace import _affect
from affspace.space.affect import Floats, settle

_LONGEST_CONCEPT = 5  # words
_ENDINGS = (
    *(("s", ""), ("es", ""), ("ies", "y"), ("'s", ""), ("ied", "y"), ("ed", "e"), ("ed", "")),
    *(("ing", "e"), ("ing", ""), ("ier", "y"), ("iest", "y"), ("est", "e"), ("est", "")),
)
_INFLECTED = tuple(ending for ending, _ in _ENDINGS)
_WORD = re.compile(r"\w+(?:['-]\w+)*|[^\w\s]")


@cache
def word_roles() -> dict[str, int]:
    """The words that change the affect of those after them, or carry none."""
    text = (resources.files("affspace") / "data" / "phrase_roles.tsv").read_text("utf-8")
    rows = (line.split("\t") for line in text.splitlines()[1:])
    return {word: getattr(_affect, role.upper()) for role, words in rows for word in words.split()}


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
            if found := _known_form(words[start:end], known, roles):
                break
        parts.append(found or words[start])
        start = end
    return parts


def _known_form(words: list[str], known: Container[str], roles: Container[str]) -> str | None:
    """Some words as they stand, or with the last or the first uninflected, if that is known."""
    if (form := " ".join(words)) in known or form in roles:
        return form
    for i in (-1, 0):
        for stem in stems(words[i]) if words[i].endswith(_INFLECTED) else ():
            form = " ".join([*words[:-1], stem] if i else [stem, *words[1:]])
            if form in known or form in roles:
                return form
    return None


def roles_of(parts: Sequence[str]) -> NDArray[np.int8]:
    """The role of each part of a phrase."""
    return np.fromiter(map(word_roles().get, parts, repeat(_affect.PLAIN)), np.int8, len(parts))


def compose(
    affect: Floats, rows: NDArray[np.intp], roles: NDArray[np.int8], lengths: NDArray[np.intp]
) -> Floats:
    """The affect of phrases, from that of their parts.

    Polarity and opinion are means in which strong parts, and negative ones most of all, weigh
    more. Each pole is that of the part in which it is strongest.

    Parameters
    ----------
    affect : array of shape (n, 10)
    rows, roles : arrays of shape (n_parts,)
        The parts of all the phrases, one phrase after another. An unknown part has row -1.
    lengths : array of shape (n_phrases,)
        The number of parts in each phrase.
    """
    composed = np.zeros((len(lengths), affect.shape[1]), np.float32)
    _affect.compose(affect, rows, roles, lengths, composed)
    return settle(composed)
