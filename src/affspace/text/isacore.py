"""The paper's IsaCore: from a few seeds a category to a membership for every concept."""

from collections.abc import Iterator, Mapping

import numpy as np

from affspace._scanner import Vocabulary
from affspace.knowledge.names import normalize
from affspace.space.affect import Floats, unit
from affspace.space.model import AffectiveSpace

_NEAREST_SEEDS = 3  # a category can be several things, so a concept need be near only some seeds
_GRAPH_WEIGHT = 0.5  # of the root of spectral association, beside the cosine
_CHANCE = 0.2  # the relatedness of a concept to seeds that have nothing to do with it
_OWN_NAME = 1.3  # the seed that is its category's name wins a tie with another's seed
_FULL_LEAD = 0.625  # the lead over every other category that makes a full member


def _mean_of_nearest(topics: Floats, seeds: Floats) -> Floats:
    """Each topic's mean cosine with its nearest seeds."""
    best = np.full((min(_NEAREST_SEEDS, len(seeds)), len(topics)), -1, np.float32)
    for start in range(0, len(seeds), 64):
        for cosines in seeds[start : start + 64] @ topics.T:
            for rank in best:  # insertion into a sorted list, for all topics at once
                lower = np.minimum(rank, cosines)
                np.maximum(rank, cosines, out=rank)
                cosines = lower
    return best.mean(axis=0)


def _relatedness(space: AffectiveSpace, categories: Mapping[str, list[str]]) -> Iterator[Floats]:
    """For each category, how related every concept is to its seeds, by the graph and the space."""
    parts = {
        name: [rows for seed in seeds if (rows := space.rows_of(seed))]
        for name, seeds in categories.items()
    }
    known = {name: seeds for name, seeds in categories.items() if parts[name]}
    association = dict(zip(known, space.associate(known).T, strict=True))
    for name, seeds in parts.items():
        if not seeds:
            yield np.zeros(len(space), np.float32)
            continue
        places = unit(np.array([space.topics[rows].sum(axis=0) for rows in seeds]))
        linked = np.sqrt(np.clip(association[name] * len(seeds), 0, 1))
        yield _mean_of_nearest(space.topics, places) + _GRAPH_WEIGHT * linked


def memberships(
    space: AffectiveSpace, vocabulary: Vocabulary, categories: Mapping[str, list[str]]
) -> Floats:
    """How far each of the vocabulary's concepts belongs to each category; a seed has 1.

    A concept belongs to the category that it is most related to, by the square of its lead over
    the next. A seed belongs fully to every category that names it, and enters the vocabulary if
    the space lacks it.
    """
    seed_rows = [[vocabulary.add_seed(seed) for seed in seeds] for seeds in categories.values()]
    result = np.zeros((len(space) + len(vocabulary.own_names), len(categories)), np.float32)
    if not categories:
        return result
    best, second = np.full((2, len(space)), _CHANCE, np.float32)
    winner = np.zeros(len(space), np.intp)
    for column, related in enumerate(_relatedness(space, categories)):
        winner[related > best] = column
        second, best = np.maximum(second, np.minimum(best, related)), np.maximum(best, related)
    result[np.arange(len(space)), winner] = np.minimum((best - second) / _FULL_LEAD, 1) ** 2
    for row, name in enumerate(vocabulary.own_names, len(space)):
        if rows := space.rows_of(name):  # a lexicon changes an opinion, not a topic
            result[row] = result[rows].max(axis=0)
    for column, (name, seeds) in enumerate(categories.items()):
        result[seed_rows[column], column] = [
            _OWN_NAME if s == normalize(name) else 1 for s in seeds
        ]
    return result
