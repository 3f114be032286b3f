from typing import Any

import numpy as np
from numpy.typing import NDArray

_Indices = NDArray[np.intp]
_Doubles = NDArray[np.float64]

LEVELS: tuple[str, ...]
METRICS: tuple[str, ...]

class Rows:
    matrix: Any
    metric: str
    norms: _Doubles
    dtype: np.dtype[Any]
    n_threads: int | None
    def __init__(self, matrix: Any, metric: str, n_threads: int | None) -> None: ...
    def __len__(self) -> int: ...

def use_level(name: str) -> str: ...
def match_rows(rows: Rows, index: _Indices) -> tuple[_Indices, _Doubles]: ...
def assign(
    rows: Rows, source: Rows, centres: _Indices, index: _Indices | None = None
) -> tuple[_Indices, _Doubles]: ...
def tabulate(rows: Rows, centres: Rows) -> NDArray[np.floating]: ...
def update(
    rows: Rows,
    labels: _Indices,
    medoids: _Indices,
    stale: NDArray[np.bool_],
    weights: _Doubles | None,
    candidates: NDArray[np.bool_] | None,
) -> None: ...
def seed(rows: Rows, sample: _Indices, weights: _Doubles, uniforms: _Doubles) -> _Indices: ...
def price(
    rows: Rows, sample: _Indices, weights: _Doubles, candidates: _Indices, medoids: _Indices
) -> _Doubles: ...
def swap(
    rows: Rows,
    sample: _Indices,
    weights: _Doubles,
    candidates: _Indices,
    medoids: _Indices,
    passes: int,
    gain: float,
) -> _Doubles: ...
