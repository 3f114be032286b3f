"""Exact Hadamard transforms of integers, made from float64 ones, which are exact below 2**53."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Transform = Callable[[NDArray[Any]], NDArray[np.float64]]


def exact_transform(
    x: NDArray[Any], transform: Transform, n: int, divide: bool, dtype: np.dtype[Any]
) -> NDArray[Any]:
    """Return `transform(x)`, over n if `divide`, as `dtype`; ValueError if that is not exact.

    `transform` is an unscaled transform of length n that returns a new float64 array.
    """
    rounded = transform(x)
    if divide:
        rounded /= n
    if (n << 8 * x.itemsize) <= 2**53 or _largest(x) * n <= 2**53:
        if dtype == rounded.dtype or (dtype == np.int64 and not divide):
            return rounded.astype(dtype, copy=False)
        return _converted(rounded, dtype)

    if divide:  # H x / n = H (x // n) + H (x % n) / n
        x = x.astype(np.uint64 if x.dtype.kind == "u" else np.int64)
        carry, remainder = np.divmod(_wrapped(x % n, transform, n), n)
        whole = _wrapped(x // n, transform, n) + carry
    else:
        whole, remainder = _wrapped(x, transform, n), None
    # A wrapped value is off by 2**64 or more, and a rounded one by far less.
    if dtype == np.uint64:
        whole = whole.view(np.uint64)
    if (abs(whole - rounded) > 2.0**62).any():
        raise _inexact(whole.dtype)
    if remainder is None or not remainder.any():
        return _converted(whole, dtype)
    floor = _converted(whole, rounded.dtype)
    result = floor + remainder / n
    if (result - floor != remainder / n).any():
        raise _inexact(dtype)
    return _converted(result, dtype)


def _largest(x: NDArray[Any]) -> int:
    return max(-int(x.min(initial=0)), int(x.max(initial=0)))


def _wrapped(x: NDArray[Any], transform: Transform, n: int) -> NDArray[np.int64]:
    """The transform modulo 2**64, as a sum over digits small enough for float64."""
    bits = 54 - n.bit_length()
    unsigned = x.astype(np.uint64)
    parts = (
        transform(unsigned >> shift & (1 << bits) - 1).astype(np.int64).view(np.uint64) << shift
        for shift in range(0, 64, bits)
    )
    return sum(parts, next(parts)).view(np.int64)


def _converted(values: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    with np.errstate(invalid="ignore", over="ignore"):
        result = values.astype(dtype)
        # Comparing an integer with a float rounds it, so compare them as integers too.
        same = (result == values) & (result.real.astype(values.dtype) == values)
        for integers, floats in ((values, result.real), (result, values)):
            if integers.dtype.kind in "iu" and floats.dtype.kind == "f":  # Arm's casts saturate
                same &= floats < float(np.iinfo(integers.dtype).max + 1)
    if not same.all():
        raise _inexact(dtype)
    return result


def _inexact(dtype: np.dtype[Any]) -> ValueError:
    return ValueError(
        f"the exact result does not fit in {dtype}; convert x to float64 for a rounded one"
    )
