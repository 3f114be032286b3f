"""The compiled text scanner. `affspace.text` validates for it and gives it its word lists.

Its parts are included, not imported, so that the C compiler can inline across them.
"""

import numpy as np

cimport cython
from cpython.float cimport PyFloat_FromDouble
from cpython.object cimport PyObject
from cpython.pycapsule cimport PyCapsule_GetPointer
from cpython.unicode cimport (
    PyUnicode_AsEncodedString, PyUnicode_DecodeUTF8, PyUnicode_Substring, PyUnicode_Tailmatch
)
from cython.parallel cimport prange
from libc.math cimport INFINITY, NAN, fabsf, logf, sqrt
from libc.stdint cimport (
    INT32_MAX, int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
)
from libc.stdlib cimport calloc, free, malloc, realloc
from libc.string cimport memchr, memcmp, memcpy, memset, strcmp

from affspace._threads cimport thread_count

cdef extern from "Python.h":
    void PyObject_GC_UnTrack(void* tracked)

include "_scanner_parts/table.pxi"
include "_scanner_parts/words.pxi"
include "_scanner_parts/tokens.pxi"
include "_scanner_parts/vocabulary.pxi"
include "_scanner_parts/phrases.pxi"
include "_scanner_parts/senses.pxi"
include "_scanner_parts/rules.pxi"
include "_scanner_parts/aspects.pxi"
include "_scanner_parts/categories.pxi"
include "_scanner_parts/reading.pxi"
include "_scanner_parts/columns.pxi"

cdef enum:
    BLOCKS = 64  # a chunk's units of work
    BYTES_A_THREAD = 1 << 14

cdef struct Columns:  # one row a text
    double* polarity
    double* parts  # positive, negative
    int8_t* codes  # label, emotion, mixed
    float* poles
    float* category_scores
    float* category_polarities
    int64_t* n_aspects
    int64_t* n_concepts


cdef void read_block(
    const Model* m, const Text* texts, Py_ssize_t first, Py_ssize_t end, Detail detail,
    const Columns* out, Spans* aspects, Spans* concepts
) noexcept nogil:
    cdef Scratch scratch
    cdef Reading reading
    cdef Py_ssize_t row, n_aspects, n_concepts
    reading.aspects, reading.concepts = aspects, concepts
    for row in range(first, end):
        if texts[row].size < 0:
            out.polarity[row] = NAN
            continue
        if detail >= EMOTIONS and m.categories.count:
            reading.categories.scores = out.category_scores + row * m.categories.count
            reading.categories.polarities = out.category_polarities + row * m.categories.count
        n_aspects, n_concepts = aspects.count, concepts.count
        read_text(m, texts[row].data, texts[row].size, detail, &scratch, &reading)
        out.polarity[row] = reading.polarity
        if detail >= EMOTIONS:
            out.parts[2 * row], out.parts[2 * row + 1] = reading.positive, reading.negative
            out.codes[3 * row] = label_of(m, &reading)
            out.codes[3 * row + 1] = emotion_of(m, &reading)
            out.codes[3 * row + 2] = is_mixed(m, &reading)
            memcpy(out.poles + N_POLES * row, reading.poles, sizeof(reading.poles))
            out.n_aspects[row] = aspects.count - n_aspects
            out.n_concepts[row] = concepts.count - n_concepts


cdef struct Ruler:  # turns byte offsets into character offsets, cheaply when they come in order
    const uint8_t* text
    int32_t byte, character


cdef inline int32_t character_at(Ruler* ruler, int32_t byte) noexcept nogil:
    while ruler.byte < byte:
        ruler.character += ruler.text[ruler.byte] & 0xC0 != 0x80
        ruler.byte += 1
    while ruler.byte > byte:
        ruler.byte -= 1
        ruler.character -= ruler.text[ruler.byte] & 0xC0 != 0x80
    return ruler.character


cdef inline str decode(const uint8_t* text, int32_t start, int32_t end):
    return PyUnicode_DecodeUTF8(<const char*>text + start, end - start, "replace")


cdef object new_tuple = tuple.__new__, ZERO = 0.0, ONE = 1.0

cdef inline object number(double value):
    """Most of a result's numbers are 0 or 1, which need no new object."""
    return ZERO if value == 0 else ONE if value == 1 else PyFloat_FromDouble(value)


cdef inline object words_of(string, Py_ssize_t start, Py_ssize_t end, str name):
    """string[start:end], which is most often the name that it was given."""
    if end - start == len(name) and PyUnicode_Tailmatch(string, name, start, end, -1):
        return name
    return PyUnicode_Substring(string, start, end)


cdef inline object untracked(container):
    """Hide a container of strings and numbers from the cycle collector, which would otherwise
    take most of the time of a program that keeps many results."""
    PyObject_GC_UnTrack(<PyObject*>container)
    return container


@cython.final
cdef class Scanner:
    """Reads texts with a vocabulary. It never changes once made, so threads can share it."""

    cdef Model model
    cdef Vocabulary vocabulary
    cdef const float[:, ::1] memberships
    cdef const float[::1] strongest
    cdef tuple pole_names
    cdef type concept_type, aspect_type

    def __cinit__(
        self, Vocabulary vocabulary not None, dict weights, const float[:, ::1] memberships,
        double band, levels, dict pole_signs, concept_type, aspect_type
    ):
        if memberships.shape[0] != vocabulary.affect.shape[0] + len(vocabulary.own_names):
            raise ValueError("expected one row of memberships for each concept")
        self.vocabulary, self.memberships = vocabulary, memberships
        self.concept_type, self.aspect_type = concept_type, aspect_type
        self.model.table, self.model.affect = &vocabulary.table, &vocabulary.affect[0, 0]
        if memberships.shape[1]:
            self.strongest = np.max(memberships, axis=1)
            self.model.categories = Categories(
                &memberships[0, 0], &self.strongest[0], memberships.shape[1]
            )
        self.model.weights, self.model.band = weights, band
        self.model.levels, self.model.pole_signs = levels, list(pole_signs.values())
        self.pole_names = tuple(pole_signs)

    def read(self, string):
        """Read one text in full.

        Returns its polarity, positive and negative parts, label code, emotion code, whether it is
        mixed, its poles, concepts, aspects, and (score, polarity) for each category.
        """
        cdef Text text
        cdef Scratch scratch
        cdef Reading reading
        cdef Spans aspects = Spans(NULL, 0, 0, False), concepts = Spans(NULL, 0, 0, False)
        cdef int k = self.model.categories.count
        cdef list owners = []
        view_string(string, &text, owners)
        reading.aspects, reading.concepts = &aspects, &concepts
        cdef CategorySums sums = CategorySums(<float*>calloc(2 * k + 1, sizeof(float)), NULL)
        try:
            if not sums.scores:
                raise MemoryError
            sums.polarities = sums.scores + k
            reading.categories = sums
            with nogil:
                read_text(&self.model, text.data, text.size, CONCEPTS, &scratch, &reading)
            if aspects.failed or concepts.failed:
                raise MemoryError
            return (
                reading.polarity, reading.positive, reading.negative,
                label_of(&self.model, &reading), emotion_of(&self.model, &reading),
                is_mixed(&self.model, &reading),
                {self.pole_names[pole]: number(reading.poles[pole]) for pole in range(N_POLES)},
                self.list_concepts(string, text, &concepts),
                self.list_aspects(string, text, &aspects),
                [(sums.scores[c], sums.polarities[c]) for c in range(k)],
            )
        finally:
            free(sums.scores)
            free(aspects.items)
            free(concepts.items)

    cdef str concept_name(self, const uint8_t* text, const Span* span):
        if span.concept >= 0:
            name = self.vocabulary.name_of(span.concept)
        else:
            name = decode(text, span.start, span.end).lower()
        return name if span.head < 0 else f"{name} {decode(text, span.head, span.head_end).lower()}"

    cdef list list_concepts(self, string, Text text, const Spans* concepts):
        cdef Ruler ruler = Ruler(text.data, 0, 0)
        cdef const Span* span
        cdef list names = [], found = []
        cdef dict frequency = {}
        cdef Py_ssize_t index, start, end
        for index in range(concepts.count):
            name = self.concept_name(text.data, concepts.items + index)
            names.append(name)
            frequency[name] = frequency.get(name, 0) + 1
        for index in range(concepts.count):
            span, name = concepts.items + index, names[index]
            start, end = character_at(&ruler, span.start), character_at(&ruler, span.end)
            found.append(untracked(new_tuple(self.concept_type, (
                name, words_of(string, start, end, name), start, end, span.clause, frequency[name],
                number(span.valence), number(span.intensity), span.negated, number(span.value),
            ))))
        return untracked(found)

    cdef str aspect_name(self, const uint8_t* text, const Span* span):
        if span.concept < 0:
            return decode(text, span.start, span.end).lower()
        if span.head == span.start:
            return self.vocabulary.name_of(span.concept)
        return decode(text, span.start, span.head).lower() + self.vocabulary.name_of(span.concept)

    cdef list list_aspects(self, string, Text text, const Spans* aspects):
        cdef Ruler ruler = Ruler(text.data, 0, 0)
        cdef const Span* span
        cdef list found = []
        cdef Py_ssize_t index, start, end
        for index in range(aspects.count):
            span = aspects.items + index
            name = self.aspect_name(text.data, span)
            start, end = character_at(&ruler, span.start), character_at(&ruler, span.end)
            found.append(untracked(new_tuple(self.aspect_type, (
                words_of(string, start, end, name), start, end, number(span.value), name
            ))))
        return untracked(found)

    def read_chunk(
        self, Chunk chunk not None, Detail detail, n_threads, dict aspect_codes, dict concept_codes
    ):
        """Read a chunk into arrays, by name. New aspects and concepts get the next free codes."""
        cdef Py_ssize_t n = chunk.count, k = self.model.categories.count
        cdef int threads = thread_count(n_threads, min(n, chunk.size // BYTES_A_THREAD))
        cdef int block, blocks = BLOCKS if threads > 1 else 1
        cdef Spans found[2 * BLOCKS]  # each block's aspects, then each block's concepts
        cdef Columns out
        cdef double[::1] polarity = np.empty(n)
        arrays = {"polarity": polarity.base}
        out.polarity = &polarity[0] if n else NULL
        if detail >= EMOTIONS:
            arrays.update(
                parts=np.full((n, 2), np.nan), codes=np.full((n, 3), -1, np.int8),
                poles=np.full((n, N_POLES), np.nan, np.float32),
                category_scores=np.zeros((n, k), np.float32),
                category_polarities=np.zeros((n, k), np.float32),
                n_aspects=np.zeros(n, np.int64), n_concepts=np.zeros(n, np.int64),
            )
            out.parts = <double*>address(arrays["parts"])
            out.codes = <int8_t*>address(arrays["codes"])
            out.poles = <float*>address(arrays["poles"])
            out.category_scores = <float*>address(arrays["category_scores"])
            out.category_polarities = <float*>address(arrays["category_polarities"])
            out.n_aspects = <int64_t*>address(arrays["n_aspects"])
            out.n_concepts = <int64_t*>address(arrays["n_concepts"])
        memset(found, 0, 2 * blocks * sizeof(Spans))
        try:
            with nogil:
                if threads == 1:
                    read_block(&self.model, chunk.texts, 0, n, detail, &out, found, found + 1)
                else:
                    for block in prange(blocks, schedule="dynamic", num_threads=threads):
                        read_block(
                            &self.model, chunk.texts, n * block // blocks,
                            n * (block + 1) // blocks, detail, &out, found + block,
                            found + blocks + block,
                        )
            if detail >= ASPECTS:
                arrays["aspects_places"], arrays["aspects_values"] = self.gather(
                    chunk, found, blocks, out.n_aspects, aspect_codes, True
                )
            if detail == CONCEPTS:
                arrays["concepts_places"], arrays["concepts_values"] = self.gather(
                    chunk, found + blocks, blocks, out.n_concepts, concept_codes, False
                )
        finally:
            for block in range(2 * blocks):
                free(found[block].items)
        return arrays

    cdef tuple gather(
        self, Chunk chunk, const Spans* found, int blocks, const int64_t* counts, dict codes,
        bint are_aspects
    ):
        """Join the blocks' spans: (code, start, end, negated) and the value of each."""
        cdef Py_ssize_t total = 0, done = 0, row, block
        cdef const Span* span
        cdef Ruler ruler
        cdef int32_t code
        cdef bint is_plain
        for block in range(blocks):
            if found[block].failed:
                raise MemoryError
            total += found[block].count
        cdef int32_t[:, ::1] places = np.empty((total, 4), np.int32)
        cdef double[::1] values = np.empty(total)
        # Most spans are named by their concept alone, so remember its code (plus one).
        cdef int32_t[::1] known = np.zeros(
            self.vocabulary.affect.shape[0] + len(self.vocabulary.own_names), np.int32
        )
        for block in range(blocks):
            span = found[block].items
            for row in range(chunk.count * block // blocks, chunk.count * (block + 1) // blocks):
                ruler = Ruler(chunk.texts[row].data, 0, 0)
                for _ in range(counts[row]):
                    is_plain = span.head == (span.start if are_aspects else -1)
                    is_plain &= span.concept >= 0
                    code = known[span.concept] - 1 if is_plain else -1
                    if code < 0:
                        if are_aspects:
                            code = codes.setdefault(self.aspect_name(ruler.text, span), len(codes))
                        else:
                            code = codes.setdefault(self.concept_name(ruler.text, span), len(codes))
                        if is_plain:
                            known[span.concept] = code + 1
                    places[done, 0], places[done, 3], values[done] = code, span.negated, span.value
                    places[done, 1] = character_at(&ruler, span.start)
                    places[done, 2] = character_at(&ruler, span.end)
                    done += 1
                    span += 1
        return places.base, values.base
