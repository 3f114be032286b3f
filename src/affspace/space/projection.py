"""Reduce the blended AffectNet matrix to a few dimensions, by SVD or by random projection."""

import numpy as np
from scipy import sparse
from sklearn.decomposition import TruncatedSVD
from sklearn.random_projection import GaussianRandomProjection, SparseRandomProjection

from affspace.space.affect import Floats
from affspace.srht import SRHT

METHODS = ("srht", "gaussian", "sparse", "svd")

_ACHLIOPTAS_DENSITY = 1 / 3
_RANK_TOLERANCE = 1e-7  # of the largest eigenvalue; float32 resolves no less


def project(
    matrix: sparse.csr_matrix, method: str, n_components: int, refine: int, random_state: int | None
) -> Floats:
    """Return a vector for each row, with about the same angles between them as the rows have.

    Each refinement is one step of subspace iteration, Y <- A orth(A' Y), which turns a random
    projection toward the SVD. The SVD itself needs none.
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
    vectors = np.asarray(projector.fit_transform(matrix), np.float32)
    return _refine(matrix, vectors, refine) if refine else vectors


def _exact(matrix: sparse.csr_matrix, n_components: int) -> Floats:
    """A matrix with few rows or columns fits in the space as it is, on its principal axes."""
    if matrix.shape[1] <= n_components:
        vectors = matrix @ _eigen((matrix.T @ matrix).toarray())[1]
    else:
        values, axes = _eigen((matrix @ matrix.T).toarray())
        vectors = axes * np.sqrt(values)
    return np.pad(vectors.astype(np.float32), ((0, 0), (0, n_components - vectors.shape[1])))


def _refine(matrix: sparse.csr_matrix, vectors: Floats, steps: int) -> Floats:
    """With K = A A', A orth(A' Y) is K Y (Y' K Y)^(-1/2), so A' Y is never orthogonalised.

    Most features belong to one concept. They add only to K's diagonal, and are left out of the
    sparse products.
    """
    uses = np.bincount(matrix.indices, minlength=matrix.shape[1])
    diagonal = matrix.power(2) @ (uses == 1).astype(np.float32)
    shared = matrix[:, np.flatnonzero(uses > 1)]
    for _ in range(steps):
        basis = vectors @ _inverse_root(vectors.T @ vectors)
        vectors = shared @ (shared.T @ basis)
        vectors += np.multiply(basis, diagonal[:, None])
        whiten = _inverse_root(basis.T @ vectors)
        vectors = np.matmul(vectors, whiten, out=basis)
    return vectors @ _eigen(vectors.T @ vectors)[1].astype(np.float32)


def _eigen(gram: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Eigenvalues from the largest down, with those lost in rounding as 0, and eigenvectors."""
    values, axes = np.linalg.eigh(gram.astype(np.float64))
    return np.where(values > _RANK_TOLERANCE * values[-1], values, 0)[::-1], axes[:, ::-1]


def _inverse_root(gram: Floats) -> Floats:
    """W with W' gram W = I, but for zero columns where `gram` has no rank."""
    values, axes = _eigen(gram)
    return (axes / np.sqrt(np.where(values > 0, values, np.inf))).astype(np.float32)
