"""How affect lies in a space: ten orthogonal directions, and the read-out along them."""

import numpy as np
from numpy.typing import NDArray

from affspace.space.hourglass import LEVELS, POLE_SIGNS, POLES

Floats = NDArray[np.float32]

COLUMNS = ("polarity", "opinion", *POLES)
POLARITY, OPINION = 0, 1
POLE_COLUMNS = slice(2, None)

#: How far one unit of each column moves a vector whose topical part has length 1.
WEIGHTS = np.array([1.5, 0.5, *[0.7] * len(POLES)], np.float32)

#: A reading smaller than this is rounding, and counts as exactly 0.
DEAD_ZONE = 0.02

_SIGNS = np.array(POLE_SIGNS, np.float32)


def settle(affect: Floats) -> Floats:
    """Bring rows of affect into range, in place, and drop the poles that polarity contradicts."""
    np.clip(affect, -1, 1, out=affect)
    affect *= abs(affect) >= DEAD_ZONE
    poles = affect[:, POLE_COLUMNS]
    poles *= (poles > 0) & (affect[:, POLARITY, None] * _SIGNS >= 0)
    affect += 0  # -0.0 becomes 0.0
    return affect


def read(vectors: Floats, readout: Floats) -> Floats:
    """The affect of each vector."""
    return settle(vectors @ readout)


def topical_part(vectors: Floats, readout: Floats) -> Floats:
    """What is left of each vector without its affect, at length 1."""
    axes = readout * WEIGHTS
    rest = (vectors @ axes) @ axes.T
    return unit(np.subtract(vectors, rest, out=rest), out=rest)


def place(vectors: Floats, affect: Floats, readout: Floats) -> Floats:
    """New vectors with the topics of `vectors`, from which `affect` is read."""
    placed = topical_part(vectors, readout)
    # Where almost nothing was left, rounding leaks into the read-out; so measure it again.
    placed += (affect - placed @ readout) @ (readout * WEIGHTS**2).T
    return placed


def unit(vectors: Floats, out: Floats | None = None) -> Floats:
    """Rows scaled to length 1. A row of next to no length becomes zeros."""
    length = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    scale = np.divide(1, length, out=np.zeros_like(length), where=length > 1e-6)
    return np.multiply(vectors, scale, out=out)


def strongest_emotion(affect: Floats) -> NDArray[np.intp]:
    """Each row's strongest emotion, as an index into `hourglass.EMOTIONS`, or -1 for none."""
    poles = affect[:, POLE_COLUMNS]
    pole = poles.argmax(axis=1)
    level = np.searchsorted(LEVELS[:3], poles[np.arange(len(pole)), pole], side="right")
    return np.where(level > 0, 3 * pole + level - 1, -1)
