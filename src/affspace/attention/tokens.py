"""A batch of texts as flat arrays of tokens."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from affspace.knowledge.edges import coder
from affspace.knowledge.names import normalize_all

Indices = NDArray[np.intp]

_LETTERS = r"[^\W_]+(?:[\u0300-\u036f]+[^\W_]*)*"
_TOKEN = re.compile(rf"({_LETTERS}(?:['\u2019]{_LETTERS})*|[^\s_])")


class Tokens(NamedTuple):
    """Words and marks. All but `words` and `is_word` have one element a token."""

    words: list[str]  # each distinct token, normalised
    is_word: NDArray[np.bool_]  # for each of those, that it is no punctuation or symbol
    code: Indices  # into `words`
    text: Indices  # which text
    start: Indices  # characters from the start of that text
    end: Indices

    def pairs(self) -> Indices:
        """The tokens that another follows in the same text."""
        return np.flatnonzero(self.text[1:] == self.text[:-1])

    def bigrams(self) -> Indices:
        """The words that another follows with no punctuation between."""
        first = self.pairs()
        is_word = self.is_word[self.code]
        return first[is_word[first] & is_word[first + 1]]

    def pair_keys(self, first: Indices) -> Indices:
        """One number for each distinct pair of tokens, given where the pairs start."""
        return self.code[first] * len(self.words) + self.code[first + 1]

    def with_prefix(self, prefix: str, chosen: NDArray[np.bool_]) -> "Tokens":
        """The same tokens, with those that a mask picks respelt as words of their own."""
        plain, which = np.unique(self.code[chosen], return_inverse=True)
        code = self.code.copy()
        code[chosen] = len(self.words) + which
        words = self.words + [prefix + self.words[i] for i in plain]
        is_word = np.append(self.is_word, self.is_word[plain])
        return self._replace(words=words, is_word=is_word, code=code)


class Groups(NamedTuple):
    """Sets of tokens: ``group[i]`` holds ``token[i]``, and group g lies within ``text[g]``."""

    group: Indices
    token: Indices
    text: Indices


def presence(rows: Indices, columns: Indices, shape: tuple[int, int]) -> sparse.csr_matrix:
    """The matrix with a 1 at each of these places, however often it is listed."""
    matrix = sparse.csr_matrix((np.ones(len(rows), np.float32), (rows, columns)), shape=shape)
    matrix.data[:] = 1
    return matrix


def check_texts(texts: Iterable[str], name: str = "X") -> list[str]:
    """Return a list, array or column of texts as a list."""
    if isinstance(texts, str | bytes):
        raise ValueError(f"{name} must be a list of texts, not a single string")
    if hasattr(texts, "__array__"):
        array = np.asarray(texts, dtype=object)
        if array.ndim != 1 and array.shape[1:] != (1,):
            raise ValueError(f"{name} must be one column of texts, got shape {array.shape}")
        texts = array.ravel()
    checked = list(texts)
    for i, text in enumerate(checked):
        if not isinstance(text, str):
            raise TypeError(f"{name}[{i}] must be a string, got {text!r:.40}")
    return checked


def tokenize(texts: Sequence[str]) -> Tokens:
    """Split texts into words and single marks, keeping their offsets."""
    pieces = _TOKEN.split("\n".join(texts))  # gap, token, gap, ..., gap
    ends = np.fromiter(map(len, pieces), np.intp, len(pieces)).cumsum()
    start, end = ends[:-1:2], ends[1::2]
    origins = np.cumsum([0, *(len(text) + 1 for text in texts)])
    text = np.searchsorted(origins, start, side="right") - 1

    spellings, words = coder(), coder()
    written = np.fromiter(map(spellings.__getitem__, pieces[1::2]), np.intp, len(start))
    code = np.array([words[word] for word in normalize_all(list(spellings))], np.intp)[written]
    is_word = np.array([word[0].isalnum() for word in words], bool)
    return Tokens(list(words), is_word, code, text, start - origins[text], end - origins[text])
