"""Lay Arrow columns out as lines of CSV or JSON, in one pass and without the GIL.

Each function returns the offsets and the bytes of an Arrow string array. Callers pass arrays of
the stated type that Arrow has built or validated.
"""

import numpy as np

from libc.math cimport fabs, llrint
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t, uintptr_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy


cpdef enum Style:
    RAW  # as it is
    CSV  # in quotes if it has a quote, a line break or any separator
    TSV  # the same, but a comma or a semicolon needs none
    JSON  # a JSON string


cdef struct Column:
    const uint8_t* validity  # a bit for each cell, or NULL if none is missing
    Py_ssize_t first
    const int32_t* offsets
    const uint8_t* data
    const char* before
    Py_ssize_t n_before
    Style style


# For each byte, a bit for each style that cannot just copy it.
cdef uint8_t[256] SPECIAL
for _style, _codes in (
    (CSV, b'"\r\n\t,;'),  # where the semicolon is the separator, a spreadsheet splits any CSV at it
    (TSV, b'"\r\n\t'),
    (JSON, b'"\\\x7f\xc2\xe2' + bytes(range(32))),
):
    for _code in _codes:
        SPECIAL[_code] |= 1 << _style


cdef inline uint8_t* put(uint8_t* out, const void* text, Py_ssize_t size) noexcept nogil:
    memcpy(out, text, size)
    return out + size


cdef inline uint8_t* put_byte(uint8_t* out, int code) noexcept nogil:
    out[0] = <uint8_t>code
    return out + 1


cdef uint8_t* put_doubling_quotes(uint8_t* out, const uint8_t* text, int size) noexcept nogil:
    cdef int i
    for i in range(size):
        out[0] = out[1] = text[i]
        out += 1 + (text[i] == c'"')
    return out


cdef uint8_t* put_escaped(uint8_t* out, const uint8_t* text, int size) noexcept nogil:
    """Escape what JSON must, and also what a terminal obeys or a reader may split a line at."""
    cdef const char* digits = "0123456789abcdef"
    cdef int i = 0, code, k
    while i < size:
        code = text[i]
        i += 1
        if code == 0xC2 and i < size and text[i] < 0xA0:
            code = text[i]
            i += 1
        elif code == 0xE2 and i + 1 < size and text[i] == 0x80 and text[i + 1] | 1 == 0xA9:
            code = 0x2028 + (text[i + 1] & 1)
            i += 2
        elif code == c'"' or code == c'\\' or code == c'\n':
            out = put_byte(put_byte(out, c'\\'), c'n' if code == c'\n' else code)
            continue
        elif code >= 32 and code != 0x7F:
            out = put_byte(out, code)
            continue
        out = put(out, <const char*>"\\u", 2)
        for k in range(4):
            out = put_byte(out, digits[code >> (12 - 4 * k) & 15])
    return out


cdef inline uint8_t* put_cell(
    uint8_t* out, const uint8_t* text, int size, Style style
) noexcept nogil:
    cdef int i, found = 0
    if style != RAW:
        for i in range(size):
            found |= SPECIAL[text[i]]
    if not found >> style & 1 and style != JSON:
        return put(out, text, size)
    out = put_byte(out, c'"')
    if not found >> JSON & 1:  # so it has no quote mark either
        out = put(out, text, size)
    elif style == JSON:
        out = put_escaped(out, text, size)
    else:
        out = put_doubling_quotes(out, text, size)
    return put_byte(out, c'"')


cdef inline void* address(buffer) except? NULL:
    return NULL if buffer is None else <void*><uintptr_t>buffer.address


def join_rows(list columns, bytes end, bytes missing):
    """Join columns, each given as (the bytes before a cell, a string array, a style), by row."""
    cdef Py_ssize_t width = len(columns), n = len(columns[0][1]), row, at, j
    cdef Py_ssize_t n_end = len(end), n_missing = len(missing), bound = n * n_end + 1
    cdef const char* end_text = end
    cdef const char* missing_text = missing
    cdef int32_t[::1] offsets = np.zeros(n + 1, np.int32)
    cdef uint8_t[::1] data
    cdef uint8_t* out
    cdef Column* c
    cdef Column* table = <Column*>malloc(width * sizeof(Column))
    if not table:
        raise MemoryError
    try:
        for j, (before, cells, style) in enumerate(columns):
            if len(cells) != n or cells.type != "string":
                raise ValueError(f"expected {n} strings, not {len(cells)} of {cells.type}")
            validity, ends, text = cells.buffers()
            c = table + j
            c.validity, c.first = <uint8_t*>address(validity), cells.offset
            c.offsets, c.data = <int32_t*>address(ends), <uint8_t*>address(text)
            c.before, c.n_before, c.style = <bytes?>before, len(before), style
            if n:
                at = c.offsets[c.first + n] - c.offsets[c.first]
                bound += (6 if c.style == JSON else 2) * at + n * (c.n_before + n_missing + 2)
        data = np.empty(bound, np.uint8)
        out = &data[0]
        with nogil:
            for row in range(n):
                for j in range(width):
                    c = table + j
                    at = c.first + row
                    out = put(out, c.before, c.n_before)
                    if c.validity and not c.validity[at >> 3] >> (at & 7) & 1:
                        out = put(out, missing_text, n_missing)
                    else:
                        out = put_cell(
                            out, c.data + c.offsets[at], c.offsets[at + 1] - c.offsets[at], c.style
                        )
                out = put(out, end_text, n_end)
                offsets[row + 1] = <int32_t>(out - &data[0])
    finally:
        free(table)
    if out - &data[0] > INT32_MAX:
        raise ValueError(f"{n:,} neighbouring rows hold more than 2 GB, which is the limit")
    return offsets.base, data.base[: offsets[n]]


def format_scores(const double[::1] scores):
    """Spell numbers below 10 in size with one to four decimals. Any other, such as NaN, is ""."""
    cdef Py_ssize_t n = scores.shape[0], row
    cdef int32_t[::1] offsets = np.zeros(n + 1, np.int32)
    cdef uint8_t[::1] data = np.empty(7 * n + 1, np.uint8)
    cdef uint8_t* out = &data[0]
    cdef int64_t units
    with nogil:
        for row in range(n):
            if fabs(scores[row]) < 9.9999:
                units = llrint(fabs(scores[row]) * 10000)
                out[0] = c'-'
                out += scores[row] < 0 and units > 0
                out[0], out[1] = c'0' + units // 10000, c'.'
                out[2], out[3] = c'0' + units // 1000 % 10, c'0' + units // 100 % 10
                out[4], out[5] = c'0' + units // 10 % 10, c'0' + units % 10
                out += 6 - (units % 10 == 0) - (units % 100 == 0) - (units % 1000 == 0)
            offsets[row + 1] = <int32_t>(out - &data[0])
    return offsets.base, data.base[: offsets[n]]
