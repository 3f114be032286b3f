"""Run affspace on Dask collections, on one machine or on a cluster.

Each function returns a lazy collection. A task uses one thread, since Dask already runs a task on
each core, and a model is one node of the graph, so a worker receives it once.
"""

import pickle
from collections.abc import Callable
from copy import copy
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

import affspace
from affspace.medoids import Metric

try:
    import dask.array as da
    from dask import delayed
except ImportError as error:
    raise ImportError("affspace.dask needs Dask: install affspace's 'dask' extra") from error

if TYPE_CHECKING:
    import dask.dataframe as dd
    import pandas as pd

    from affspace import SRHT, Analyzer

__all__ = ["analyze", "assign_medoids", "project"]


def project(X: da.Array, srht: "SRHT") -> da.Array:
    """Project the rows of a chunked matrix, exactly as ``srht.transform`` would the whole.

    Parameters
    ----------
    X : dask array of shape (n_samples, n_features)
        Its chunks are NumPy arrays or SciPy sparse matrices.
    srht : SRHT
        One that is not fitted is fitted here, which takes only the shape of `X`.

    Returns
    -------
    dask array of shape (n_samples, n_components)

    Examples
    --------
    >>> import dask.array as da
    >>> from affspace import SRHT
    >>> X = da.ones((1000, 512), chunks=(250, 512))
    >>> project(X, SRHT(32, random_state=0)).compute().shape
    (1000, 32)
    """
    from scipy.sparse import csr_array

    X = _whole_rows(X)
    if not hasattr(srht, "n_components_"):
        n_samples = X.shape[0] if srht.n_components == "auto" else 1
        if np.isnan(n_samples):
            raise ValueError("n_components='auto' needs X's length; call X.compute_chunk_sizes()")
        srht.fit(csr_array((n_samples, X.shape[1])))
    serial = copy(srht).set_params(n_threads=1)
    empty = serial.transform(csr_array((1, X.shape[1]), dtype=X.dtype))[:0]
    chunks = (X.chunks[0], (srht.n_components_,))
    return X.map_blocks(_each_chunk, _once(serial.transform), empty, chunks=chunks, meta=empty)


def assign_medoids(
    X: da.Array, centers: Any, *, metric: Metric = "euclidean"
) -> tuple[da.Array, da.Array]:
    """Assign the rows of a chunked matrix to centres, as `affspace.assign_medoids` does.

    Parameters
    ----------
    X : dask array of shape (n_samples, n_features)
        Its chunks are NumPy arrays or SciPy sparse matrices.
    centers : array or sparse matrix of shape (n_clusters, n_features)
        Such as the `cluster_centers_` of a `KMedoids` that was fitted to a sample.
    metric : {"euclidean", "sqeuclidean", "cosine", "manhattan"}, default "euclidean"

    Returns
    -------
    labels, distances : dask arrays of shape (n_samples,)
        Pass both to one ``dask.compute``, and `X` is read once.

    Examples
    --------
    >>> import dask.array as da
    >>> X = da.from_array(np.array([[0.0], [1.0], [9.0], [12.0]]), chunks=2)
    >>> labels, distances = assign_medoids(X, [[0.0], [10.0]])
    >>> labels.compute().tolist(), distances.compute().tolist()
    ([0, 0, 1, 1], [0.0, 1.0, 1.0, 2.0])
    """
    X = _whole_rows(X)
    if isinstance(centers, da.Array):
        centers = centers.compute()
    assign = partial(_assign, centers=centers, metric=metric)
    empty = assign(np.ones((1, X.shape[1]), X.dtype))[:0]
    both = X.map_blocks(_each_chunk, _once(assign), empty, drop_axis=1, meta=empty)
    return both["labels"], both["distances"]


def analyze(
    frame: "dd.DataFrame", column: Any, analyzer: "Analyzer | None" = None, *, prefix: str = ""
) -> "dd.DataFrame":
    """Add the columns of `Analyzer.table` to a partitioned DataFrame.

    Parameters
    ----------
    frame : dask DataFrame
    column : label
        The column of text.
    analyzer : Analyzer, optional
        The default reads with the built-in model, which each worker loads from its own install.
    prefix : str, optional
        Put before each new column's name.

    Raises
    ------
    ValueError
        If `frame` lacks `column`, or already has a column with the name of a result.

    Examples
    --------
    >>> import dask.dataframe as dd
    >>> frame = dd.from_dict({"comment": ["Lovely staff", "Awful food"]}, npartitions=2)
    >>> analyze(frame, "comment")["label"].compute().tolist()
    ['positive', 'negative']
    """
    if list(frame.columns).count(column) != 1:
        raise ValueError(f"expected one column {column!r} among {list(frame.columns)}")
    arguments = {} if analyzer is None else analyzer.__getstate__()
    arguments["n_threads"] = 1
    serial = affspace.Analyzer(**arguments)
    if taken := [prefix + name for name in serial.table([]) if prefix + name in frame.columns]:
        raise ValueError(f"the frame already has the columns {taken}; choose a prefix")
    add = partial(_with_results, analyzer=serial, column=column, prefix=prefix)
    return frame.map_partitions(_each_partition, _once(add), meta=add(frame._meta))


def _once(function: Callable[[Any], Any]) -> Any:
    """Make a function and its model one node of the graph, which only workers unpack."""
    return delayed(bytes, pure=True)(pickle.dumps(function))


@lru_cache(maxsize=4)
def _unpacked(function: bytes) -> Callable[[Any], Any]:
    with threadpool_limits(1, "openmp"):  # an analyzer works its categories out as it loads
        return pickle.loads(function)


def _whole_rows(X: da.Array) -> da.Array:
    if not isinstance(X, da.Array):
        raise TypeError(f"X must be a Dask array, not {type(X).__name__}")
    if X.ndim != 2:
        raise ValueError(f"X must have two dimensions, not the shape {X.shape}")
    return X if X.numblocks[1] == 1 else X.rechunk({0: "auto", 1: -1})


def _each_chunk(chunk: Any, function: bytes, empty: NDArray) -> NDArray:
    return _unpacked(function)(chunk) if chunk.shape[0] else empty


def _each_partition(partition: "pd.DataFrame", function: bytes) -> "pd.DataFrame":
    return _unpacked(function)(partition)


def _assign(chunk: Any, centers: Any, metric: Metric) -> NDArray:
    both = np.empty(chunk.shape[0], [("labels", np.intp), ("distances", np.float64)])
    found = affspace.assign_medoids(chunk, centers, metric=metric, n_threads=1)
    both["labels"], both["distances"] = found
    return both


def _with_results(
    partition: "pd.DataFrame", analyzer: "Analyzer", column: Any, prefix: str
) -> "pd.DataFrame":
    import pandas as pd

    # A fixed type for names, since a partition may have none to infer one from.
    results = {
        prefix + name: pd.array(cells, "string") if isinstance(cells, list) else cells
        for name, cells in analyzer.table(partition[column]).items()
    }
    return partition.assign(**results)
