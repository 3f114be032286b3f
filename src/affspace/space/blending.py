"""The matrix that is projected, and how topics and affect are told apart again afterwards."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from affspace.space.affect import COLUMNS, WEIGHTS, Floats, subtract_product, unit

_ASSERTION_WEIGHT = 0.5


class Blend(NamedTuple):
    """The paper's Table 1: each concept's assertions beside its affect.

    Ten more rows close the matrix, each of one affect column alone. Their projections show
    which way that column points in the space.
    """

    matrix: sparse.csr_matrix
    affect: Floats  # the concepts' affect columns, as they stand in `matrix`
    importance: Floats  # of shape (n, 1): what each concept's row was multiplied by


def blend(assertions: sparse.csr_matrix, affect: Floats, embeddings: Floats | None) -> Blend:
    """Join assertions, affect and any embeddings, and let well-known concepts weigh more."""
    importance = np.log(2 + np.diff(assertions.indptr), dtype=np.float32)[:, None]
    features = _informative(assertions)
    if features.nnz:  # none is left where every assertion is also denied
        features = normalize(features, copy=False)
    features.data *= np.repeat(_ASSERTION_WEIGHT * importance, np.diff(features.indptr))
    if embeddings is not None:
        dense = sparse.csr_matrix(unit(embeddings) * importance)
        features = sparse.hstack([features, dense], format="csr")
    features.resize(len(affect) + len(COLUMNS), features.shape[1])
    columns = np.vstack([affect, np.eye(len(COLUMNS), dtype=np.float32)])
    weighted = columns[: len(affect)]
    weighted *= WEIGHTS
    weighted *= importance
    matrix = sparse.hstack([features, sparse.csr_matrix(columns)], format="csr")
    return Blend(matrix, weighted, importance)


def _informative(assertions: sparse.csr_matrix) -> sparse.csr_matrix:
    """Weigh assertions by how much they tell of which concepts are alike.

    A repeated assertion and a widespread feature are damped. A feature of one concept alone
    likens it to no other, so it is dropped, unless the concept would be left with nothing.
    """
    uses = np.bincount(assertions.indices, minlength=assertions.shape[1]).astype(np.float32)
    uses, counts = uses[assertions.indices], np.diff(assertions.indptr)
    shared_before = np.concatenate([[0], np.cumsum(uses > 1)])
    is_alone = np.diff(shared_before[assertions.indptr]) == 0
    kept = (uses > 1) | np.repeat(is_alone, counts)
    values = assertions.data[kept]
    values = np.copysign(np.sqrt(abs(values) / np.sqrt(uses[kept])), values)
    columns = assertions.indices[kept]
    is_used = np.zeros(assertions.shape[1], bool)
    is_used[columns] = True
    renumbered = np.cumsum(is_used, dtype=columns.dtype) - 1
    starts = np.concatenate([[0], np.cumsum(kept)])[assertions.indptr]
    shape = (len(counts), np.count_nonzero(is_used))
    return sparse.csr_matrix((values, renumbered[columns], starts), shape)


def separate(blended: Blend, projected: Floats) -> tuple[Floats, Floats, Floats]:
    """Take the projection of `blended.matrix` apart, overwriting it.

    Returns
    -------
    topics : array of shape (n, d)
        The projection of everything but the affect columns.
    affect : array of shape (n, 10)
        As much of the affect as a linear read-out recovers from the projection.
    readout : array of shape (d, 10)
        The orthogonal directions nearest to those of the affect columns, over `WEIGHTS`.
    """
    vectors, directions = projected[: -len(COLUMNS)], projected[-len(COLUMNS) :]
    gram = (vectors.T @ vectors).astype(np.float64)
    used = np.flatnonzero(gram.diagonal())  # a small graph fills only a few dimensions
    slopes, moments = np.zeros((len(gram), len(COLUMNS))), vectors.T @ blended.affect
    slopes[used] = np.linalg.lstsq(gram[np.ix_(used, used)], moments[used], rcond=1e-7)[0]
    affect = vectors @ (slopes / WEIGHTS).astype(np.float32) / blended.importance
    subtract_product(vectors, blended.affect, directions)
    left, _, right = np.linalg.svd(directions.T, full_matrices=False)
    return vectors, affect, left @ right / WEIGHTS
