"""Ontologies as dictionaries from a bigram to its label: its primitives, joined by "#"."""

import os
from collections.abc import Iterable, Mapping

import numpy as np

from affspace.attention.tokens import check_texts, tokenize
from affspace.knowledge.names import normalize
from affspace.knowledge.ontosenticnet import read_entries
from affspace.knowledge.rows import StrPath, decode_lines, open_bytes, quote
from affspace.space.affect import POLARITY, POLE_COLUMNS
from affspace.space.hourglass import LEVELS, POLES
from affspace.space.model import AffectiveSpace

NEUTRAL = "neutral"
MILD = ("serenity", "pensiveness")
NEUTRAL_BIGRAMS = 5000
MAX_LABELS = 1000


def join_primitives(primitives: Iterable[str]) -> str:
    """The label of a combination of primitives, whatever their order."""
    return "#".join(sorted(set(primitives))) or NEUTRAL


def read_ontology(path: StrPath) -> dict[str, str]:
    """Read the bigrams of OntoSenticNet, zipped or not."""
    with open_bytes(path) as stream:
        entries = read_entries(stream, path)
    return _bigrams(((entry.name, join_primitives(entry.primitives)) for entry in entries), path)


def mapped_ontology(ontology: Mapping[str, str | Iterable[str]]) -> dict[str, str]:
    """Take the bigrams of a mapping from an entry to its primitives, or to a ready label."""
    labels = []
    for entry, value in ontology.items():
        primitives = value.split("#") if isinstance(value, str) else value
        primitives = list(primitives) if isinstance(primitives, Iterable) else [primitives]
        if not all(isinstance(name, str) for name in (entry, *primitives)):
            raise TypeError(f"the ontology's entry {quote(str(entry))} is not all strings")
        labels.append((normalize(entry), join_primitives(filter(None, map(normalize, primitives)))))
    return _bigrams(labels, "the ontology")


def space_ontology(space: AffectiveSpace) -> dict[str, str]:
    """Take the bigrams of a space."""
    return _bigrams(space_labels(space).items(), "the space")


def space_labels(space: AffectiveSpace) -> dict[str, str]:
    """Label each concept by its two strongest poles, if those reach a level.

    One without emotion that is pleasant or unpleasant gets the mildest level of pleasantness.
    """
    poles = space.affect[:, POLE_COLUMNS]
    second = np.sort(poles, axis=1)[:, -2:-1]
    bits = 1 << np.arange(len(POLES))
    sets = ((poles >= LEVELS[0]) & (poles >= second)) @ bits
    # Of three poles that tie, keep the first two.
    names = [join_primitives(np.array(POLES)[i & bits > 0][:2].tolist()) for i in range(256)]
    names += MILD
    polarity = np.where(sets == 0, space.affect[:, POLARITY], 0)
    sets[polarity >= LEVELS[0]] = len(names) - 2
    sets[polarity <= -LEVELS[0]] = len(names) - 1
    return dict(zip(space.concepts, map(names.__getitem__, sets.tolist()), strict=True))


def _bigrams(labels: Iterable[tuple[str, str]], source: StrPath) -> dict[str, str]:
    bigrams = {entry: label for entry, label in labels if entry.count(" ") == 1}
    if not bigrams:
        raise ValueError(f"{source}: there is no entry of two words")
    if (n_labels := len(set(bigrams.values()))) > MAX_LABELS:
        raise ValueError(f"{source}: {n_labels:,} different labels; the limit is {MAX_LABELS:,}")
    return bigrams


def draw_neutral(
    corpus: StrPath | Iterable[str], ontology: Mapping[str, str], rng: np.random.RandomState
) -> dict[str, str]:
    """Draw 5,000 different bigrams that the ontology lacks, from texts or a file of them."""
    if isinstance(corpus, str | os.PathLike):
        with open_bytes(corpus) as stream:
            corpus = list(decode_lines(stream, corpus))
    tokens = tokenize(check_texts(corpus, "neutral_texts"))
    drawn: dict[str, str] = {}
    for key in rng.permutation(np.unique(tokens.pair_keys(tokens.bigrams()))):
        bigram = " ".join(tokens.words[code] for code in divmod(key, len(tokens.words)))
        if bigram not in ontology:
            drawn[bigram] = NEUTRAL
            if len(drawn) == NEUTRAL_BIGRAMS:
                break
    if not drawn:
        raise ValueError("neutral_texts has no bigram that the ontology lacks")
    return drawn
