"""The paper's beam search, which finds an ontology entry for each bigram of a text."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from affspace.attention.evidence import Matches
from affspace.attention.progress import Report
from affspace.attention.tokens import Indices, Tokens
from affspace.attention.vectors import BEAM_WIDTH, WordVectors
from affspace.knowledge.edges import coder

# The 100 expansions of a bigram, as ranks of its two words' neighbours, the nearest first.
_ORDER = sorted(np.ndindex(BEAM_WIDTH, BEAM_WIDTH), key=lambda ranks: (sum(ranks), max(ranks)))
_LEFT, _RIGHT = np.array(_ORDER).T
_BLOCK = 2048
_FILTER_BITS = 20


class BeamSearch:
    """Finds the first of a bigram's expansions that is in a dictionary of labelled bigrams."""

    def __init__(self, bigrams: Mapping[str, str], vectors: WordVectors) -> None:
        self._vectors = vectors
        codes = coder()
        pairs = np.array([codes[word] for entry in bigrams for word in entry.split(" ")], np.int64)
        self._codes = dict(codes)
        # The last code stands for every word that no entry has, and row -1 for no word at all.
        self._absent = len(codes)
        self._code_of_row = self._encode([*vectors.words, ""])
        left, right = pairs[::2], pairs[1::2]
        order = np.argsort(self._key(left, right))
        self._keys = self._key(left, right)[order]
        self._entries = np.array(list(bigrams), object)[order]
        self._labels = np.array(list(bigrams.values()), object)[order]

        # Nearly every expansion is no entry, and one probe of this table says so.
        shape = (2, self._absent + 1)
        self._hashes = np.random.default_rng(0).integers(1 << _FILTER_BITS, size=shape, dtype="i4")
        self._maybe = np.zeros(1 << _FILTER_BITS, bool)
        self._maybe[self._hashes[0, left] ^ self._hashes[1, right]] = True

    def _encode(self, words: list[str]) -> NDArray[np.int64]:
        return np.array([self._codes.get(word, self._absent) for word in words], np.int64)

    def _key(self, left: NDArray[np.int64], right: NDArray[np.int64]) -> NDArray[np.int64]:
        return left * (self._absent + 1) + right

    def match(self, tokens: Tokens, rows: Indices, first: Indices, report: Report) -> Matches:
        """Search for the bigrams that start at the tokens `first`.

        `rows` has the vector row of each of `tokens.words`. Each distinct bigram is searched
        for once.
        """
        n_words = len(tokens.words)
        bigrams, which = np.unique(tokens.pair_keys(first), return_inverse=True)
        left, right = np.divmod(bigrams, n_words)
        needed = np.zeros(n_words, bool)
        needed[left] = needed[right] = True
        beams = self._code_of_row[self._vectors.beams(np.where(needed, rows, -1), report)]
        written = self._encode(tokens.words)
        beams[:, 0] = np.where(written == self._absent, beams[:, 0], written)

        found = np.full(len(bigrams), -1, np.intp)
        left_hash, right_hash = self._hashes[0, beams], self._hashes[1, beams]
        for start in range(0, len(bigrams), _BLOCK):
            a, b = left[start : start + _BLOCK], right[start : start + _BLOCK]
            probes = left_hash[a].take(_LEFT, axis=1) ^ right_hash[b].take(_RIGHT, axis=1)
            bigram, step = np.divmod(np.flatnonzero(self._maybe.take(probes)), len(_ORDER))
            keys = self._key(beams[a[bigram], _LEFT[step]], beams[b[bigram], _RIGHT[step]])
            entry = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
            hits = np.flatnonzero(self._keys[entry] == keys)
            matched, earliest = np.unique(bigram[hits], return_index=True)
            found[start + matched] = entry[hits[earliest]]
        found = found[which]
        first, found = first[found >= 0], found[found >= 0]
        negated = np.zeros(len(first), bool)
        return Matches(first, first + 2, self._entries[found], self._labels[found], negated)
