"""The words of a text that stand behind each label."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from affspace.attention.ontology import MILD, NEUTRAL, join_primitives
from affspace.attention.tokens import Indices, Tokens
from affspace.space.hourglass import POLE_SIGNS, POLES
from affspace.text.results import Spans

_SIGNS = dict(zip(POLES, POLE_SIGNS, strict=True))
# What a feeling becomes when the sentence turns it round: "not delightful", "no worries".
_REVERSED = {
    "joy": "sadness",
    "trust": "disgust",
    "sadness": "joy",
    "anger": "joy",
    "fear": "trust",
    "disgust": "trust",
}
_LEAST_OPINION = 0.08


class Matches(NamedTuple):
    """Runs of tokens that matched an ontology entry, one element a match."""

    first: Indices
    stop: Indices  # the token after the last
    entry: NDArray[np.object_]
    label: NDArray[np.object_]
    negated: NDArray[np.bool_]

    def select(self, keep: NDArray[np.bool_]) -> "Matches":
        """The matches that a mask picks."""
        return Matches._make(column[keep] for column in self)

    def join(self, other: "Matches") -> "Matches":
        """These matches and the other's."""
        return Matches._make(map(np.concatenate, zip(self, other, strict=True)))

    def tokens(self) -> tuple[Indices, Indices]:
        """Each token of each match: which match, and which token."""
        lengths = self.stop - self.first
        match = np.repeat(np.arange(len(lengths)), lengths)
        return match, np.arange(len(match)) + (self.stop - lengths.cumsum())[match]

    def cover(self, n_tokens: int) -> NDArray[np.bool_]:
        """Whether each token is in some match."""
        return np.bincount(self.tokens()[1], minlength=n_tokens) > 0


NO_MATCHES = Matches(*(np.empty(0, kind) for kind in (np.intp, np.intp, object, object, bool)))


def concept_matches(
    concepts: Spans, tokens: Tokens, labels: dict[str, str]
) -> tuple[Matches, NDArray[np.float64]]:
    """The concepts that the analyzer found, and what each adds to its text's polarity.

    Unlike bigrams, these include single words, inflections and longer phrases, and they are
    read with their negation.
    """
    text = np.repeat(np.arange(len(concepts.offsets) - 1), np.diff(concepts.offsets))
    # With the text's number in the high bits, one sorted search serves the whole batch.
    origin, token_origin = text << 32, tokens.text << 32
    first = np.searchsorted(token_origin + tokens.end, origin + concepts.start, "right")
    stop = np.searchsorted(token_origin + tokens.start, origin + concepts.end)
    # The more opinions a text has, the smaller is each one's share of its polarity.
    size = abs(concepts.polarity) * np.sqrt(np.bincount(text, concepts.polarity != 0))[text]
    signs = np.sign(concepts.polarity).astype(int) * (size >= _LEAST_OPINION)
    own = np.array([labels.get(name, NEUTRAL) for name in concepts.terms], object)[concepts.term]
    label = np.array(list(map(_in_context, own, signs.tolist(), concepts.negated.tolist())), object)
    entry = np.array(concepts.terms, object)[concepts.term]
    matches = Matches(first, stop, entry, label, concepts.negated)
    # A concept without an opinion gives way to a longer one, and to one with an opinion.
    rank = np.where(concepts.polarity != 0, len(tokens.code) + 1, stop - first)
    match, token = matches.tokens()
    highest = np.zeros(len(tokens.code), np.intp)
    np.maximum.at(highest, token, rank[match])
    keep = first < stop
    keep[match[rank[match] < highest[token]]] = False
    return matches.select(keep), concepts.polarity[keep]


@cache
def _in_context(label: str, sign: int, negated: bool) -> str:
    """A concept's label, given the sign of what it adds to its text's polarity."""
    if not sign:
        return NEUTRAL if negated else label
    primitives = [] if label in (NEUTRAL, *MILD) else label.split("#")
    primitives = [_REVERSED[p] if _SIGNS[p] == -sign else p for p in primitives]
    primitives = [p for p in primitives if _SIGNS[p] or not negated]
    # A judgement with no emotion of its own is plain pleasantness.
    return join_primitives(primitives or ["joy" if sign > 0 else "sadness"])
