"""Loops over rows of affect: polarity, opinion and eight poles. `space/` is their only caller."""

from libc.math cimport fabsf
from libc.stdint cimport int8_t

cpdef enum:  # what a part of a phrase does
    PLAIN, FILLER, NEGATOR, REVERSER, EXCESS, INTENSIFIER

cdef enum:
    SCORES = 2  # polarity and opinion
    COLUMNS = 10

cdef float DEAD_ZONE = 0.02  # a smaller reading is rounding
cdef float NEGATIVITY = 3  # one bad word outweighs a good one: "rotten cake"
cdef float REVERSED = -0.7  # "not awful" is milder than "wonderful"
cdef float EXCESSIVE = 0.45  # the least that "too" counts against
cdef float INTENSIFIED = 1.25
cdef float REVERSER_SHARE = 0.1  # "kill germs" turns on the germs


def settle(float[:, ::1] affect not None, const float[::1] signs not None):
    """Bring each row into range, in place, and drop the poles whose sign polarity contradicts."""
    cdef Py_ssize_t i, c
    cdef float value
    if affect.shape[1] != COLUMNS or signs.shape[0] != COLUMNS - SCORES:
        raise ValueError("expected ten columns of affect and eight signs")
    with nogil:
        for i in range(affect.shape[0]):
            for c in range(SCORES):
                value = min(max(affect[i, c], -1), 1)
                affect[i, c] = value if fabsf(value) >= DEAD_ZONE else 0
            for c in range(SCORES, COLUMNS):
                value = min(affect[i, c], 1)
                affect[i, c] = (
                    value if (value >= DEAD_ZONE) & (affect[i, 0] * signs[c - SCORES] >= 0) else 0
                )


def compose(
    const float[:, ::1] affect not None, const Py_ssize_t[::1] rows not None,
    const int8_t[::1] roles not None, const Py_ssize_t[::1] lengths not None,
    float[:, ::1] out not None,
):
    """Write each phrase's affect to `out`, which holds zeros. See `space.phrases.compose`."""
    cdef Py_ssize_t phrase, part, c, row, end = 0
    cdef bint turned, excessive, intensified
    cdef float score, weight
    cdef float[SCORES] total
    cdef int8_t role
    cdef bint fits = (
        affect.shape[1] == out.shape[1] == COLUMNS
        and rows.shape[0] == roles.shape[0]
        and lengths.shape[0] == out.shape[0]
    )
    for part in range(rows.shape[0]):
        fits &= rows[part] < affect.shape[0]
    for phrase in range(lengths.shape[0]):
        fits &= 0 <= lengths[phrase] <= rows.shape[0] - end
        end += lengths[phrase] if fits else 0
    if not fits:
        raise ValueError("the parts and lengths of the phrases do not fit the arrays")
    end = 0
    with nogil:
        for phrase in range(lengths.shape[0]):
            turned = excessive = intensified = False
            total[0] = total[1] = 0
            end += lengths[phrase]
            for part in range(end - lengths[phrase], end):
                role, row = roles[part], rows[part]
                if role == PLAIN or role == REVERSER:
                    for c in range(SCORES):
                        score = affect[row, c] if row >= 0 else 0
                        score *= INTENSIFIED if intensified else 1
                        score = -max(fabsf(score), EXCESSIVE) if excessive else score
                        score *= REVERSED if turned else 1
                        weight = -NEGATIVITY * score if score < 0 else score
                        weight *= REVERSER_SHARE if role == REVERSER else 1
                        out[phrase, c] += weight * score
                        total[c] += weight
                    if row >= 0 and not turned:
                        for c in range(SCORES, COLUMNS):
                            out[phrase, c] = max(out[phrase, c], affect[row, c])
                turned ^= role == NEGATOR or role == REVERSER
                excessive |= role == EXCESS
                intensified |= role == INTENSIFIER
            for c in range(SCORES):
                if total[c] > 0:
                    out[phrase, c] /= total[c]
