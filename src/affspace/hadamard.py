"""The fast Walsh-Hadamard transform and its inverse."""

import operator
from numbers import Integral
from typing import Any, Literal

import numpy as np
from numpy.exceptions import AxisError
from numpy.typing import ArrayLike, NDArray

from affspace._exact import exact_transform
from affspace._fwht import transform
from affspace._threads import thread_count

Norm = Literal["backward", "ortho", "forward"] | None
Order = Literal["hadamard", "sequency", "dyadic"]

_FLOAT64, _INT64 = np.dtype(np.float64), np.dtype(np.int64)
_ORDERS = {"hadamard": 0, "dyadic": 1, "sequency": 2}
# The power of n that divides the result.
_FORWARD = {"backward": 0.0, None: 0.0, "ortho": 0.5, "forward": 1.0}
_INVERSE = {norm: 1 - power for norm, power in _FORWARD.items()}


def fwht(
    x: ArrayLike,
    axis: int = -1,
    *,
    n: int | None = None,
    norm: Norm = "backward",
    order: Order = "hadamard",
    out: NDArray[Any] | None = None,
    n_threads: int | None = None,
) -> NDArray[Any]:
    """Compute the Walsh-Hadamard transform along one axis, in O(n log n) time.

    Parameters
    ----------
    x : array_like
        Real, complex or integer numbers, of any shape and memory layout.
    axis : int, default -1
        The axis to transform. Its length must be a power of two, unless `n` is given.
    n : int, optional
        A power of two. The axis is first cut to this length, or padded with zeros.
    norm : {"backward", "ortho", "forward"}
        As in `scipy.fft`: the direction that divides by n. With "ortho", both divide by sqrt(n).
    order : {"hadamard", "sequency", "dyadic"}
        The order of the coefficients: that of `scipy.linalg.hadamard`, by the number of sign
        changes (Walsh), or bit-reversed (Paley).
    out : ndarray, optional
        Receives the result. It may overlap `x`; ``out=x`` transforms in place.
    n_threads : int, optional
        By default, OpenMP's limit. The result does not depend on it.

    Returns
    -------
    ndarray
        Of x's type for float32, float64, complex64 and complex128; float16 gives float32.
        Integers and booleans give int64, or float64 where `norm` divides them.

    Raises
    ------
    ValueError
        If the length is no power of two, or the result for integers cannot be held exactly
        (only the irrational scale of "ortho" is rounded).

    Examples
    --------
    >>> from affspace import fwht
    >>> fwht([1, 0, 1, 0, 0, 1, 1, 0])
    array([ 4,  2,  0, -2,  0,  2,  0,  2])
    >>> fwht([1.0, 1.0, -1.0], n=4, order="sequency", norm="ortho")
    array([ 0.5,  1.5,  0.5, -0.5])
    """
    return _transform(x, axis, n, _FORWARD, norm, order, out, n_threads)


def ifwht(
    x: ArrayLike,
    axis: int = -1,
    *,
    n: int | None = None,
    norm: Norm = "backward",
    order: Order = "hadamard",
    out: NDArray[Any] | None = None,
    n_threads: int | None = None,
) -> NDArray[Any]:
    """Undo `fwht`, which has the same parameters, for the same `norm` and `order`.

    To get integers back from integers, give an integer `out`.

    Examples
    --------
    >>> from affspace import fwht, ifwht
    >>> ifwht(fwht([3, 1, 4, 1], order="dyadic"), order="dyadic")
    array([3., 1., 4., 1.])
    """
    return _transform(x, axis, n, _INVERSE, norm, order, out, n_threads)


def _transform(
    x: ArrayLike,
    axis: int,
    n: int | None,
    powers: dict[str | None, float],
    norm: Norm,
    order: Order,
    out: NDArray[Any] | None,
    n_threads: int | None,
) -> NDArray[Any]:
    if norm not in powers:
        raise ValueError(f"norm must be 'backward', 'ortho' or 'forward', not {norm!r}")
    if order not in _ORDERS:
        raise ValueError(f"order must be 'hadamard', 'sequency' or 'dyadic', not {order!r}")
    if n is None:
        result = transform(x, out, axis, _ORDERS[order], powers[norm], n_threads)
        if result is not None:
            return result
    return _prepare_and_transform(x, axis, n, powers[norm], _ORDERS[order], out, n_threads)


def _prepare_and_transform(
    given: ArrayLike,
    axis: int,
    n: int | None,
    power: float,
    order: int,
    out: NDArray[Any] | None,
    n_threads: int | None,
) -> NDArray[Any]:
    """The route for all that the kernel does not take as it is, and for every error."""
    x = _as_numbers(given)
    if not -x.ndim <= operator.index(axis) < x.ndim:
        raise AxisError(axis, x.ndim)
    axis %= x.ndim
    n = x.shape[axis] if n is None else operator.index(n)
    if n < 1 or n & (n - 1):
        padded = 1 << max(n - 1, 0).bit_length()
        raise ValueError(f"the length must be a power of two, not {n}; n={padded} pads with zeros")
    shape, padding = x.shape, n - x.shape[axis]
    if padding:
        shape, before = (*shape[:axis], n, *shape[axis + 1 :]), (slice(None),) * axis
        x = x[(*before, slice(n))]
    integers = x.dtype.kind in "biu"
    dtype = _FLOAT64 if integers else np.promote_types(x.dtype, np.float32)
    _check_out(out, shape, x.dtype if integers and power != 0.5 else dtype)
    thread_count(n_threads, 1)

    def floats(values: Any, power: float, out: Any = None) -> Any:
        if padding > 0:
            work = np.empty_like(values, dtype, shape=shape)
            work[(*before, slice(n - padding))] = values
            work[(*before, slice(n - padding, n))] = 0
        else:
            if values.dtype == dtype:
                result = transform(values, out, axis, order, power, n_threads)
                if result is None and out is not None:
                    result = transform(values, None, axis, order, power, n_threads)
                if result is not None:
                    return result
            work = values.astype(dtype)
        if not work.size:
            return work
        return transform(work, None if order else work, axis, order, power, n_threads)

    target = None if out is None else np.asarray(out)
    if integers and power != 0.5:
        wanted = out.dtype if out is not None else _FLOAT64 if power else _INT64
        result = exact_transform(x, lambda values: floats(values, 0), n, bool(power), wanted)
    else:
        result = floats(x, power, target)
    if out is None:
        return result
    if result is not target:
        np.copyto(out, result)
    return out


def _as_numbers(given: ArrayLike) -> NDArray[Any]:
    if hasattr(given, "mask") and isinstance(given, np.ndarray) and np.ma.is_masked(given):
        raise ValueError("x has masked entries; fill them first")
    x = np.asarray(given)
    if x.dtype.kind not in "biufc" or x.real.itemsize > 8:
        raise TypeError(f"x must hold integers or floats of up to 64 bits, not {x.dtype}")
    # NumPy rounds a list of integers to floats if neither int64 nor uint64 holds them all.
    if (
        isinstance(given, (list, tuple))
        and x.dtype.kind == "f"
        and x.max(initial=0) >= 2.0**63
        and all(isinstance(value, Integral) for value in np.array(given, object).flat)
    ):
        raise ValueError("x has integers that do not fit in int64")
    return x


def _check_out(out: NDArray[Any] | None, shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
    if out is None:
        return
    if not isinstance(out, np.ndarray):
        raise TypeError(f"out must be an ndarray, not {type(out).__name__}")
    if out.shape != shape:
        raise ValueError(f"out must have the shape {shape}, not {out.shape}")
    if not out.flags.writeable:
        raise ValueError("out is read-only")
    if out.dtype.kind not in {"c": "c", "f": "fc"}.get(dtype.kind, "iufc"):
        raise TypeError(f"out has the type {out.dtype}, which cannot hold the result")
