from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

LEVELS: tuple[str, ...]

def use_level(name: str) -> str: ...
def transform(
    x: object,
    out: NDArray[Any] | None,
    axis: int,
    order: int,
    power: float,
    n_threads: int | None,
) -> NDArray[Any] | None: ...
def project_dense(
    X: NDArray[np.floating], rows: NDArray[np.int64], seed: int, n_threads: int | None
) -> NDArray[np.floating]: ...
def project_sparse(
    X: csr_array, rows: NDArray[np.int64], seed: int, n_threads: int | None
) -> NDArray[np.floating]: ...
