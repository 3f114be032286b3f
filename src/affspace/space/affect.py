"""How affect lies in a space: ten orthogonal directions, and the read-out along them."""

import numpy as np
from numpy.typing import NDArray

from affspace import _affect
from affspace.space.hourglass import LEVELS, POLE_SIGNS, POLES

Floats = NDArray[np.float32]

COLUMNS = ("polarity", "opinion", *POLES)
POLARITY, OPINION = 0, 1
POLE_COLUMNS = slice(2, None)

#: How far one unit of each column moves a vector whose topical part has length 1.
WEIGHTS = np.array([1.5, 0.5, *[0.7] * len(POLES)], np.float32)

_BLOCK = 512  # rows
_SIGNS = np.array(POLE_SIGNS, np.float32)


def settle(affect: Floats) -> Floats:
    """Bring rows of affect into range, in place, and drop the poles that polarity contradicts."""
    _affect.settle(affect, _SIGNS)
    return affect


def read(vectors: Floats, readout: Floats) -> Floats:
    """The affect of each vector."""
    return settle(vectors @ readout)


def topical_part(vectors: Floats, readout: Floats) -> Floats:
    """Take the affect out of each vector, in place, and scale what is left to length 1."""
    axes = readout * WEIGHTS
    return unit(subtract_product(vectors, vectors @ axes, axes.T), out=vectors)


def place(vectors: Floats, affect: Floats, readout: Floats) -> Floats:
    """Move vectors, in place, so that they keep their topics and `affect` is read from them."""
    topical_part(vectors, readout)
    # Where almost nothing was left, rounding leaks into the read-out; so measure it again.
    return subtract_product(vectors, vectors @ readout - affect, (readout * WEIGHTS**2).T)


def row_blocks(array: NDArray) -> list[NDArray]:
    """Views of an array's rows, in blocks that stay in the cache."""
    return [array[start : start + _BLOCK] for start in range(0, len(array), _BLOCK)]


def subtract_product(target: Floats, left: Floats, right: Floats) -> Floats:
    """``target -= left @ right``, with no temporary array of the target's size."""
    for block, factor in zip(row_blocks(target), row_blocks(left), strict=True):
        block -= factor @ right
    return target


def unit(vectors: Floats, out: Floats | None = None) -> Floats:
    """Rows scaled to length 1. A row of next to no length becomes zeros."""
    length = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    length[length <= 1e-6] = np.inf
    return np.divide(vectors, length, out=out)


def strongest_emotion(affect: Floats) -> NDArray[np.intp]:
    """Each row's strongest emotion, as an index into `hourglass.EMOTIONS`, or -1 for none."""
    poles = affect[:, POLE_COLUMNS]
    pole = poles.argmax(axis=1)
    level = np.searchsorted(LEVELS[:3], poles[np.arange(len(pole)), pole], side="right")
    return np.where(level > 0, 3 * pole + level - 1, -1)
