"""From an AffectNet to the arrays of a space: spread, blend, project, place, cluster."""

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils import check_array
from threadpoolctl import threadpool_limits

from affspace._product import multiply
from affspace.knowledge.affectnet import AffectNet
from affspace.space.affect import COLUMNS, OPINION, Floats, place, settle, unit
from affspace.space.blending import blend, separate
from affspace.space.clusters import sentic_medoids
from affspace.space.projection import METHODS, project
from affspace.space.seeds import SeedSource, as_seeds, default_seeds, with_emotion_words
from affspace.space.spreading import find_rows, spread
from affspace.space.storage import concept_arrays, link_arrays

MIN_COMPONENTS = len(COLUMNS) + 2
MAX_COMPONENTS = 4096
MAX_REFINE = 100
_STRIP = 36  # columns


def build_arrays(
    net: AffectNet,
    method: str,
    n_components: int,
    refine: int,
    seeds: SeedSource | None,
    embeddings: ArrayLike | None,
    random_state: int | None,
) -> dict[str, NDArray]:
    """The work of `AffectiveSpace.build`, which documents the arguments."""
    if not isinstance(net, AffectNet):
        raise TypeError(f"net must be an AffectNet, got {type(net).__name__}; use AffectNet.read")
    if method not in METHODS:
        raise ValueError(f"method must be one of {', '.join(METHODS)}, got {method!r}")
    _check_count("n_components", n_components, MIN_COMPONENTS, MAX_COMPONENTS)
    _check_count("refine", refine, 0, MAX_REFINE)
    dense = None
    if embeddings is not None:
        dense = check_array(embeddings, dtype=np.float32, input_name="embeddings")
        if len(dense) != len(net.concepts):
            raise ValueError(f"got {len(dense)} embeddings for {len(net.concepts)} concepts")
    ratings = default_seeds() if seeds is None else as_seeds(seeds)
    all_ratings = with_emotion_words(ratings)
    index = find_rows(all_ratings.names, net.concepts)
    if index.keys().isdisjoint(ratings.names):
        which = "default seeds, which are English" if seeds is None else "given seeds"
        raise ValueError(
            f"none of the {len(net.concepts):,} concepts is among the {which}; "
            "give seeds that rate some of them"
        )

    # BLAS has only thin products here, and its idle threads would spin against the kernels' own.
    with threadpool_limits(None if method == "svd" else 1, "blas"):
        graph = net.graph()
        affect, given = spread(graph, net.concepts, index, all_ratings)
        blended = blend(net.matrix, affect, dense)
        # A seed reads back as it was given, and the projection's noise is nobody's opinion.
        given[:, OPINION] |= affect[:, OPINION] == 0
        fixed = affect[given]
        del affect
        projected = project(blended.matrix, method, n_components, refine, random_state)
        topics, affect, readout = separate(blended, projected)
        del blended, projected
        topics = _toward_neighbours(topics, graph)
        affect[given] = fixed
        vectors = place(topics, settle(affect), readout)
        return {
            **concept_arrays(net.concepts, vectors, readout),
            **link_arrays(graph),
            "medoids": sentic_medoids(vectors, affect, index),
        }


def _toward_neighbours(topics: Floats, graph: sparse.csr_matrix) -> Floats:
    """Add to each topic the mean of those linked to it. Most concepts have too few features."""
    links = normalize(graph.maximum(0), norm="l1", copy=False)
    links += sparse.identity(len(topics), np.float32, format="csr")
    unit(topics, out=topics)
    # A strip of columns at a time, so that there is never a second array of this size.
    scratch = np.empty(len(topics) * _STRIP, np.float32)
    for start in range(0, topics.shape[1], _STRIP):
        strip = topics[:, start : start + _STRIP]
        strip[:] = multiply(links, strip, out=scratch[: strip.size].reshape(strip.shape))
    return topics


def _check_count(name: str, value: int, low: int, high: int) -> None:
    if not isinstance(value, Integral):
        raise TypeError(f"{name} must be an integer, got {value!r}")
    if not low <= value <= high:
        raise ValueError(f"{name} must be between {low} and {high}, got {value}")
