# The choice of instruction set, for each module that includes _vector.h.

import os

cdef extern from *:
    int vector_level
    int best_vector_level()

LEVELS = ("plain", "baseline", "avx2", "avx512")[: best_vector_level() + 1]


def use_level(name):
    """Run this module's loops at the level `name`, one of `LEVELS`; return the level before."""
    global vector_level
    if name not in LEVELS:
        raise ValueError(
            f"AFFSPACE_SIMD must be one of {', '.join(LEVELS)} on this machine, not {name!r}"
        )
    previous = LEVELS[vector_level]
    vector_level = LEVELS.index(name)
    return previous


use_level(os.environ.get("AFFSPACE_SIMD", "").lower() or LEVELS[len(LEVELS) - 1])
