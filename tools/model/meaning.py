"""What each concept is about, from a sentence encoder and from the graph."""

import unicodedata
from typing import NamedTuple

import numpy as np
from sklearn.decomposition import PCA

from affspace.space.affect import unit
from affspace.space.neighbours import nearest
from tools.model.cache import keep, recall
from tools.model.dictionary import Entry
from tools.model.encoder import encode
from tools.model.vocabulary import frequency, from_dictionary

NEIGHBOURS = 16
EVERYDAY = 3e-7  # the least frequency of a word that may be a neighbour
COMPONENTS = 160


class Encoded(NamedTuple):
    """Embeddings of each concept's name and of its definition, and the two mixed."""

    name: np.ndarray
    definition: np.ndarray
    mixed: np.ndarray


def _in_words(name: str) -> str:
    if any(character.isalpha() for character in name) or name.isascii():
        return name
    described = " ".join(unicodedata.name(character, "") for character in name[:2]).lower()
    return f"{described.replace('variation selector-16', '').strip()} emoji"


def embed(names: list[str], dictionary: dict[str, Entry]) -> Encoded:
    """Embed concepts. The encoder only spells a rare word, so there its definition counts most."""
    definitions = [
        f"{n}: {dictionary[n].gloss}" if n in dictionary else _in_words(n) for n in names
    ]
    by_name, by_definition = np.split(encode([*map(_in_words, names), *definitions]), 2)
    shares = np.log10([max(frequency(name), 1e-9) for name in names])
    familiar = np.interp(shares, [-7, -5], [0.25, 0.7]).astype(np.float32)[:, None]
    return Encoded(
        by_name, by_definition, unit(familiar * by_name + (1 - familiar) * by_definition)
    )


def everyday_neighbours(
    names: list[str], encoded: Encoded, dictionary: dict[str, Entry]
) -> dict[str, list[tuple[str, float]]]:
    """Each concept's nearest everyday words, with their cosines."""
    targets = sorted(
        word
        for word in from_dictionary(dictionary)
        if word.isalpha() and frequency(word) > EVERYDAY and not dictionary[word].proper
    )
    cached_targets, found = recall("neighbours", ([], {}))
    if cached_targets != targets:
        found = {}
    if new := [row for row, name in enumerate(names) if name not in found]:
        rows, cosines = nearest(
            encoded.mixed[new], embed(targets, dictionary).mixed, NEIGHBOURS + 1
        )
        for row, near, values in zip(new, rows.tolist(), cosines.tolist(), strict=True):
            pairs = [(targets[i], value) for i, value in zip(near, values, strict=True)]
            found[names[row]] = [pair for pair in pairs if pair[0] != names[row]][:NEIGHBOURS]
        keep("neighbours", (targets, found))
    return {name: found[name] for name in names}


def topical_vectors(encoded: Encoded) -> np.ndarray:
    """The embeddings in fewer dimensions."""
    return PCA(COMPONENTS, svd_solver="covariance_eigh").fit_transform(encoded.mixed)
