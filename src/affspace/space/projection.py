"""Reduce the blended AffectNet matrix to a few dimensions, by SVD or by random projection."""

import numpy as np
from scipy import sparse
from sklearn.decomposition import TruncatedSVD
from sklearn.random_projection import GaussianRandomProjection, SparseRandomProjection

from affspace._product import multiply
from affspace.space.affect import Floats, row_blocks
from affspace.srht import SRHT

METHODS = ("srht", "gaussian", "sparse", "svd")

_ACHLIOPTAS_DENSITY = 1 / 3
_RANK_TOLERANCE = 1e-6  # of the largest eigenvalue; a Gram matrix in float32 resolves no less


def project(
    matrix: sparse.csr_matrix, method: str, n_components: int, refine: int, random_state: int | None
) -> Floats:
    """Return a vector for each row, with about the same angles between them as the rows have.

    Each refinement is one step of subspace iteration, Y <- A orth(A' orth(Y)), which turns a
    random projection toward the SVD. The SVD itself needs none.
    """
    if min(matrix.shape) <= n_components:
        return _exact(matrix, n_components)
    if method == "svd":
        return TruncatedSVD(n_components, random_state=random_state).fit_transform(matrix)
    if method == "srht":
        projector = SRHT(n_components, random_state=random_state)
    elif method == "gaussian":
        projector = GaussianRandomProjection(n_components, random_state=random_state)
    else:
        projector = SparseRandomProjection(
            n_components, density=_ACHLIOPTAS_DENSITY, dense_output=True, random_state=random_state
        )
    return _refine(
        matrix, np.ascontiguousarray(projector.fit_transform(matrix), np.float32), refine
    )


def _exact(matrix: sparse.csr_matrix, n_components: int) -> Floats:
    """A matrix with few rows or columns fits in the space as it is, on its principal axes."""
    if matrix.shape[1] <= n_components:
        vectors = matrix @ _eigen((matrix.T @ matrix).toarray())[1]
    else:
        values, axes = _eigen((matrix @ matrix.T).toarray())
        vectors = axes * np.sqrt(values)
    return np.pad(vectors.astype(np.float32), ((0, 0), (0, n_components - vectors.shape[1])))


def _refine(matrix: sparse.csr_matrix, vectors: Floats, steps: int) -> Floats:
    """Iterate on the subspace, which also turns it to its principal axes."""
    transposed, basis = matrix.T.tocsr() if steps else None, None
    for _ in range(steps):
        basis = multiply(transposed, _orthonormalize(vectors), out=basis)
        multiply(matrix, _orthonormalize(basis), out=vectors)
    return vectors


def _orthonormalize(tall: Floats) -> Floats:
    """Overwrite a matrix with its left singular vectors, found from its Gram matrix."""
    values, axes = _eigen(tall.T @ tall)
    whiten = (axes / np.sqrt(np.where(values > 0, values, np.inf))).astype(np.float32)
    for block in row_blocks(tall):
        block[:] = block @ whiten
    return tall


def _eigen(gram: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Eigenvalues from the largest down, with those lost in rounding as 0, and eigenvectors."""
    values, axes = np.linalg.eigh(gram.astype(np.float64))
    return np.where(values > _RANK_TOLERANCE * values[-1], values, 0)[::-1], axes[:, ::-1]
