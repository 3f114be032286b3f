"""From texts to the network's inputs: evidence for each label, features, and votes."""

from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from affspace.attention import network
from affspace.attention.bayes import TermCounts, Terms
from affspace.attention.beam import BeamSearch
from affspace.attention.evidence import NO_MATCHES, Matches, concept_matches
from affspace.attention.ontology import NEUTRAL, space_labels
from affspace.attention.progress import Report
from affspace.attention.sources import derive, load_ontology, load_vectors
from affspace.attention.tokens import Groups, Indices, Tokens, presence, tokenize
from affspace.attention.vectors import WordVectors
from affspace.space.affect import Floats
from affspace.space.model import AffectiveSpace
from affspace.text.analyzer import Analyzer

INPUTS = ("labels", "vectors", "words", "engine")

# The larger an input's scale, the less the prior holds its weights back.
_VECTOR_SCALE = 3.0
_ENGINE_SCALE = 3.0
_LEAST_STRENGTH = 1e-3


class Encoded(NamedTuple):
    """A batch of texts as the network takes it, and where its evidence was found."""

    inputs: network.Inputs
    tokens: Tokens
    matches: Matches


class _Reading(NamedTuple):
    """What is known of each token of a batch."""

    tokens: Tokens
    rows: Indices  # of the vector of each of `tokens.words`, or -1
    negated: NDArray[np.bool_]
    contribution: NDArray  # to the polarity; a concept's first token has all of it
    terms: Terms | None


class _Sums(NamedTuple):
    """What adds up over tokens, so that a part's can be taken from its text's. A row a group."""

    n_words: Floats  # (n, 1)
    polarity: Floats  # (n, 2): the positive and the negative contributions
    vectors: Floats  # (n, n_dimensions)
    votes: Floats  # (n_voters, n, n_classes)


@dataclass
class Encoder:
    """What is learnt about texts before the network is trained.

    `ontology` and `vectors` are None where `space` stands in. That is the built-in one, or in a
    loaded classifier the one that was built in when it was fitted.
    """

    inputs: tuple[str, ...]
    n_classes: int
    ontology: dict[str, str] | None
    neutral: dict[str, str]
    vectors: WordVectors | None
    space: AffectiveSpace
    labels: list[str] = field(default_factory=list)  # those attested in training
    terms: TermCounts | None = None
    scaling: Floats | None = None  # the centre and the scale of each dimension of the vectors
    probe: network.Weights | None = None  # the classifier without labels, which weighs evidence

    def __getstate__(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @cached_property
    def _vectors(self) -> WordVectors:
        return self.vectors or load_vectors(self.space)

    @cached_property
    def _search(self) -> BeamSearch:
        ontology = self.ontology or load_ontology(self.space)
        return BeamSearch(self.neutral | ontology, self._vectors)

    def encode(self, texts: list[str], report: Report, y: Indices | None = None) -> Encoded:
        """Encode texts. Given their classes `y`, learn from them first."""
        reading, concepts = self._read(texts, y)
        tokens = reading.tokens
        every = Groups(tokens.text, np.arange(len(tokens.text)), np.arange(len(texts)))
        sums = self._sums(reading, every, y)
        if y is not None and "vectors" in self.inputs:
            self.scaling = _scaling(sums.vectors / sums.n_words.clip(1))
        inputs = self._inputs(sums)
        if "labels" not in self.inputs:
            return Encoded(inputs, tokens, NO_MATCHES)

        matches = self._match(reading, concepts if self.ontology is None else NO_MATCHES, report)
        if y is not None:
            self.labels = sorted(set(matches.label))
            if "words" in self.inputs or "engine" in self.inputs:
                self.probe = network.train(inputs, y, report)
        codes = {label: code for code, label in enumerate(self.labels)}
        label = np.array([codes.get(name, -1) for name in matches.label], np.intp)
        matches = matches.select(label >= 0)
        # A *cell* is a text and a label with evidence in it.
        keys = tokens.text[matches.first] * len(codes) + label[label >= 0]
        cells, cell, amounts = np.unique(keys, return_inverse=True, return_counts=True)
        text, label = np.divmod(cells, max(len(codes), 1))
        if self.probe is not None:
            match, token = matches.tokens()
            part = self._sums(reading, Groups(cell[match], token, text), y)
            rest = _Sums(*(a[..., text, :] - b for a, b in zip(sums, part, strict=True)))
            before, after = (
                np.exp(network.forward(self.probe, each).log_probability)
                for each in (inputs, self._inputs(rest))
            )
            amounts = np.sqrt(abs(before[text] - after).max(axis=1)) + _LEAST_STRENGTH
        evidence = np.zeros((len(texts), len(codes)), np.float32)
        evidence[text, label] = amounts
        return Encoded(inputs._replace(evidence=evidence), tokens, matches)

    def _read(self, texts: list[str], y: Indices | None) -> tuple[_Reading, Matches]:
        tokens, concepts, terms = tokenize(texts), NO_MATCHES, None
        rows, contribution = np.full(len(tokens.words), -1), np.zeros(len(tokens.code))
        if "labels" in self.inputs or "vectors" in self.inputs:
            rows = np.where(tokens.is_word, self._vectors.rows(tokens.words), -1)
        if "engine" in self.inputs or ("labels" in self.inputs and self.ontology is None):
            spans = derive(Analyzer, self.space).scan(texts, concepts=True).concepts
            concepts, shares = concept_matches(spans, tokens, derive(space_labels, self.space))
            np.add.at(contribution, concepts.first, shares)
        negated = concepts.select(concepts.negated).cover(len(tokens.code))
        negated &= "engine" in self.inputs
        if "words" in self.inputs:
            marked = tokens.with_prefix("not ", negated)
            if y is not None:
                self.terms = TermCounts.fit(marked, y)
            assert self.terms is not None
            terms = self.terms.find(marked)
        return _Reading(tokens, rows, negated, contribution, terms), concepts

    def _match(self, reading: _Reading, concepts: Matches, report: Report) -> Matches:
        """Concepts with a feeling, then bigrams of the other words, then the remaining concepts."""
        tokens, n_tokens = reading.tokens, len(reading.tokens.code)
        has_feeling = concepts.label != NEUTRAL
        first, taken = tokens.bigrams(), concepts.select(has_feeling).cover(n_tokens)
        first = first[~(taken[first] | taken[first + 1])]
        bigrams = self._search.match(tokens, reading.rows, first, report)
        taken = bigrams.cover(n_tokens)
        is_free = ~(taken[concepts.first] | taken[concepts.stop - 1])
        return bigrams.join(concepts.select(is_free))

    def _sums(self, reading: _Reading, groups: Groups, y: Indices | None) -> _Sums:
        tokens, n = reading.tokens, len(groups.text)
        members = presence(groups.group, groups.token, (n, len(tokens.code)))
        values = reading.contribution
        each = np.column_stack([tokens.is_word[tokens.code], values.clip(0), values.clip(max=0)])
        totals = (members @ each).astype(np.float32)
        vectors = np.empty((n, 0), np.float32)
        if "vectors" in self.inputs:
            rows = np.where(reading.negated, -1, reading.rows[tokens.code])
            vectors = self._vectors.sums(members, rows)
        votes = np.empty((0, n, self.n_classes), np.float32)
        if self.terms and reading.terms:
            votes = self.terms.scores(reading.terms, groups, y)
        return _Sums(totals[:, :1], totals[:, 1:], vectors, votes)

    def _inputs(self, sums: _Sums) -> network.Inputs:
        """The network's inputs, as yet without labels."""
        nothing = np.empty((len(sums.n_words), 0), np.float32)
        blocks = [nothing]
        if "engine" in self.inputs:
            positive, negative = sums.polarity.T
            # Near 0 the sign of a polarity says much more than its size.
            sign = np.tanh(10 * (positive + negative)) / 2
            blocks.append(_ENGINE_SCALE * np.column_stack([positive, negative, sign, abs(sign)]))
        if self.scaling is not None:
            blocks.append((sums.vectors / sums.n_words.clip(1) - self.scaling[0]) * self.scaling[1])
        # A long text's votes would otherwise dwarf the other inputs.
        return network.Inputs(nothing, np.hstack(blocks), sums.votes / np.sqrt(1 + sums.n_words))


def _scaling(vectors: Floats) -> Floats:
    """One scale for all the dimensions keeps the vectors' geometry."""
    centre = vectors.mean(axis=0, dtype=np.float64)
    spread = np.sqrt(vectors.var(axis=0, dtype=np.float64).sum())
    scale = _VECTOR_SCALE / spread if spread > 1e-6 * abs(centre).max() + 1e-30 else 0
    return np.array([centre, np.full(len(centre), scale)], np.float32)
