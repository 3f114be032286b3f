"""A text's own words as an input: naive Bayes scores over its tokens and pairs of tokens."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from affspace.attention.tokens import Groups, Indices, Tokens, presence


class Terms(NamedTuple):
    """Where known terms occur: for each token, its row and that of the pair it starts, or -1."""

    word: Indices
    pair: Indices


class TermCounts:
    """How many training texts of each class hold each term.

    Parameters
    ----------
    words : list of str
    pairs : sorted int64 array
        A pair is its first word's index times len(words), plus its second's.
    counts : CSR matrix of shape (len(words) + len(pairs), n_classes)
    """

    def __init__(self, words: list[str], pairs: NDArray[np.int64], counts: sparse.csr_matrix):
        self.words, self.pairs, self.counts = words, pairs, counts
        self._index = {word: i for i, word in enumerate(words)}
        # Add-one smoothing makes a count of 0 a logarithm of 0, so these stay sparse.
        self._log_counts = counts.log1p()
        parts = (counts[: len(words)], counts[len(words) :])
        self._log_totals = np.log([np.ones(p.shape[0]) @ p + max(p.shape[0], 1) for p in parts])
        # The last element serves row -1.
        self._holders = np.append(counts @ np.ones(counts.shape[1]), 0)

    @cached_property
    def _log_counts_less_one(self) -> sparse.csr_matrix:
        return (self.counts - self.counts.sign()).log1p()

    @classmethod
    def fit(cls, tokens: Tokens, y: Indices) -> "TermCounts":
        """Count the terms of texts whose classes are `y`."""
        first = tokens.pairs()
        n_words = len(tokens.words)
        pairs, column = np.unique(tokens.pair_keys(first), return_inverse=True)
        rows = np.concatenate([tokens.text, tokens.text[first]])
        columns = np.concatenate([tokens.code, n_words + column])
        holds = presence(rows, columns, (len(y), n_words + len(pairs)))
        classes = presence(np.arange(len(y)), y, (len(y), y.max() + 1))
        return cls(tokens.words, pairs, (holds.T @ classes).tocsr())

    def find(self, tokens: Tokens) -> Terms:
        """Look up the terms of a batch."""
        word = np.array([self._index.get(w, -1) for w in tokens.words], np.intp)[tokens.code]
        pair = np.full(len(word), -1, np.intp)
        first = tokens.pairs()
        first = first[(word[first] >= 0) & (word[first + 1] >= 0)]
        if len(self.pairs):
            keys = word[first] * len(self.words) + word[first + 1]
            place = np.searchsorted(self.pairs, keys).clip(max=len(self.pairs) - 1)
            pair[first] = np.where(self.pairs[place] == keys, len(self.words) + place, -1)
        return Terms(word, pair)

    def scores(self, terms: Terms, groups: Groups, y: Indices | None) -> NDArray[np.float32]:
        """Log likelihoods of groups of tokens, less their mean over the classes.

        A group holds the pairs on both sides of its tokens. The result has shape
        (2, n_groups, n_classes): the words' scores, then the pairs'.

        In training, `y` has the texts' classes, and a group's own text is left out of the counts.
        The network then learns from scores as uncertain as a new text's will be.
        """
        group, token, text = groups
        beside = np.append(terms.pair[token], terms.pair[token - 1])  # the last token starts none
        kinds = [(group, terms.word[token]), (np.tile(group, 2), beside)]
        parts = []
        for (rows, columns), log_totals in zip(kinds, self._log_totals, strict=True):
            known = self._holders[columns] > (y is not None)
            holds = presence(rows[known], columns[known], (len(text), self.counts.shape[0]))
            score = (holds @ self._log_counts).toarray()
            if y is not None:
                own = np.arange(len(text)), y[text]
                score[own] = (holds @ self._log_counts_less_one).toarray()[own]
            score -= np.diff(holds.indptr)[:, None] * log_totals
            parts.append(score - score.mean(axis=1, keepdims=True))
        return np.array(parts, np.float32)
