"""Spread the seeds' affect to the other concepts, along links and from words to phrases."""

from itertools import compress, count, repeat

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from affspace._affect import PLAIN
from affspace.knowledge.association import normalize_graph, sum_paths
from affspace.space.affect import (
    COLUMNS,
    OPINION,
    POLARITY,
    POLE_COLUMNS,
    Floats,
    row_blocks,
    settle,
    unit,
)
from affspace.space.phrases import compose, roles_of, word_roles
from affspace.space.seeds import Seeds

# A concept beside a few judgements is no judgement itself: "waiter" is linked to "rude".
_LEAST_OPINION = 0.25
_POLES_PER_POLARITY = 0.9
_RUN = 2048  # phrases whose words stay in the cache


def rows_of(names: list[str], index: dict[str, int]) -> NDArray[np.intp]:
    """The row of each name, or -1."""
    return np.fromiter(map(index.get, names, repeat(-1)), np.intp, len(names))


def find_rows(wanted: list[str], names: list[str]) -> dict[str, int]:
    """The rows of a few names. A table of all the names would not stay in the cache."""
    return {names[row]: row for row in compress(count(), map(set(wanted).__contains__, names))}


def spread(
    graph: sparse.csr_matrix, names: list[str], index: dict[str, int], seeds: Seeds
) -> tuple[Floats, NDArray[np.bool_]]:
    """Give affect to every concept of `names`. `index` has the rows of those that are seeds.

    Returns
    -------
    affect : float32 array of shape (n, 10)
    given : bool array of shape (n, 10)
        The values that a seed gave.
    """
    rows = rows_of(seeds.names, index)
    affect = np.full((len(names), len(COLUMNS)), np.nan, np.float32)
    affect[rows[rows >= 0]] = seeds.affect[rows >= 0]
    given = ~np.isnan(affect)
    affect[~given] = 0

    guess = _along_links(graph, affect, given[:, POLARITY])
    np.copyto(guess[:, :2], affect[:, :2], where=given[:, :2])
    _scale_poles(guess)
    np.copyto(affect, guess, where=~given)
    absent = [i for i in np.flatnonzero(rows < 0).tolist() if " " not in seeds.names[i]]
    outside = Seeds([seeds.names[i] for i in absent], np.nan_to_num(seeds.affect[absent]))
    _from_words(affect, ~given[:, POLARITY], names, outside)
    return settle(affect), given


def _along_links(graph: sparse.csr_matrix, affect: Floats, seeded: NDArray[np.bool_]) -> Floats:
    """The mean of the seeds, each weighed by its association, and fading far from any."""
    links, sources = normalize_graph(graph), np.ones((len(seeded), 2), np.float32)
    received = sum_paths(links, affect)
    np.abs(links.data, out=links.data)
    sources[:, 0] = seeded
    from_seeds, from_all = sum_paths(links, sources).T
    from_seeds = np.maximum(from_seeds, 1e-20)
    received[:, :2] *= ((from_seeds / from_all) ** 0.25 / from_seeds)[:, None]
    polarity, opinion = received[:, POLARITY], received[:, OPINION]
    opinion *= (abs(opinion) >= _LEAST_OPINION) & (opinion * polarity > 0)
    return received


def _scale_poles(affect: Floats) -> None:
    """Keep the proportions of each row's poles, and make them as strong as its polarity."""
    poles = affect[:, POLE_COLUMNS]
    poles /= np.maximum(poles.max(axis=1, keepdims=True), 1e-20)
    settle(affect)
    unit(poles, out=poles)
    poles *= _POLES_PER_POLARITY * abs(affect[:, POLARITY, None])


def _from_words(
    affect: Floats, unseeded: NDArray[np.bool_], names: list[str], outside: Seeds
) -> None:
    """Mix into each unseeded phrase what its words say, which alone decides its opinion."""
    is_phrase = np.fromiter(map(str.__contains__, names, repeat(" ")), bool, len(names))
    chosen = is_phrase & unseeded
    if not chosen.any():
        return
    # Words are looked up in long runs; a newline, which no name holds, closes each phrase.
    single = np.flatnonzero(~is_phrase)
    words = [*compress(names, (~is_phrase).tolist()), *outside.names]
    grammar = list(word_roles())
    codes = dict(zip(grammar, count(len(words))))
    codes.update(zip([*words, "\n"], [*range(len(words)), -2], strict=True))
    phrases = list(compress(names, chosen.tolist()))
    runs = (" \n ".join(phrases[i : i + _RUN]) + " \n" for i in range(0, len(phrases), _RUN))
    found = np.concatenate([rows_of(run.split(" "), codes) for run in runs])
    lengths = np.diff(np.flatnonzero(found == -2), prepend=-1) - 1
    found = found[found != -2]
    roles = np.full(len(words) + len(grammar) + 1, PLAIN, np.int8)
    roles[rows_of(grammar, codes)] = roles_of(grammar)
    parts = np.where(found < len(words), found, -1)
    composed = compose(np.vstack([affect[single], outside.affect]), parts, roles[found], lengths)

    # The more its words say, the less the links count. A phrase of unknown words has only links.
    has_word = np.logical_or.reduceat(parts >= 0, lengths.cumsum() - lengths)
    blocks = row_blocks(np.flatnonzero(chosen)), row_blocks(composed), row_blocks(has_word)
    for rows, words_say, is_placed in zip(*blocks, strict=True):
        mixed = affect[rows]
        mixed += np.minimum(1, 0.3 + 1.5 * abs(words_say[:, POLARITY, None])) * (words_say - mixed)
        mixed[:, OPINION] = words_say[:, OPINION]
        affect[rows[is_placed]] = mixed[is_placed]
