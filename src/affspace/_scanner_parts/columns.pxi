# The UTF-8 bytes of Python strings and of Arrow string arrays, without copying them.

cdef extern from "Python.h":
    bint PyUnicode_IS_COMPACT_ASCII(object text)
    void* PyUnicode_DATA(object text)
    Py_ssize_t PyUnicode_GET_LENGTH(object text)

# https://arrow.apache.org/docs/format/CDataInterface.html and CStreamInterface.html
cdef struct ArrowSchema:
    const char* format
    const char* name
    const char* metadata
    int64_t flags, n_children
    void* children
    void* dictionary
    void (*release)(ArrowSchema*) noexcept nogil
    void* private_data

cdef struct ArrowArray:
    int64_t length, null_count, offset, n_buffers, n_children
    const uint8_t** buffers
    void* children
    void* dictionary
    void (*release)(ArrowArray*) noexcept nogil
    void* private_data

cdef struct ArrowStream:
    int (*get_schema)(ArrowStream*, ArrowSchema*) noexcept nogil
    int (*get_next)(ArrowStream*, ArrowArray*) noexcept nogil
    const char* (*get_last_error)(ArrowStream*) noexcept nogil
    void (*release)(ArrowStream*) noexcept nogil
    void* private_data

cdef struct Text:
    const uint8_t* data
    int32_t size  # -1 for a missing cell

cdef enum:
    LONGEST_TEXT = 1 << 30  # bytes
    CHUNK = 1 << 15  # texts that are read between checks for Ctrl-C
    CHUNK_SIZE = 1 << 24  # characters that are taken from an iterator at once


cdef int32_t checked_size(Py_ssize_t size) except -1:
    if not 0 <= size <= LONGEST_TEXT:
        raise ValueError(f"a text may have at most {LONGEST_TEXT:,} bytes, not {size:,}")
    return <int32_t>size


cdef inline int view_string(object string, Text* text, list owners) except -1:
    """Point `text` at the UTF-8 of a string, and keep any copy that this needs in `owners`."""
    if PyUnicode_IS_COMPACT_ASCII(string):
        text.data = <const uint8_t*>PyUnicode_DATA(string)
        text.size = checked_size(PyUnicode_GET_LENGTH(string))
    else:
        encoded = <bytes>PyUnicode_AsEncodedString(string, "utf-8", "surrogatepass")
        owners.append(encoded)
        text.data, text.size = encoded, checked_size(len(encoded))
    return 0


cdef bint is_missing(object cell) except -1:
    """None, NaN, or the missing value of pandas or of a masked array."""
    return (
        cell is None or type(cell).__name__ in ("NAType", "NaTType", "MaskedConstant")
        or isinstance(cell, (float, np.floating)) and cell != cell
    )


@cython.final
cdef class Chunk:
    """Some texts as bytes, with whatever keeps those bytes alive."""

    cdef Text* texts
    cdef readonly Py_ssize_t count
    cdef Py_ssize_t size
    cdef object owner

    def __cinit__(self, Py_ssize_t count, owner):
        self.texts, self.count, self.owner = <Text*>malloc((count + 1) * sizeof(Text)), count, owner
        if not self.texts:
            raise MemoryError

    def __dealloc__(self):
        free(self.texts)


cdef list take_cells(cells):
    """The next cells of an iterator, up to a chunk's count or size."""
    cdef list taken = []
    cdef Py_ssize_t size = 0
    for cell in cells:
        taken.append(cell)
        size += len(cell) if isinstance(cell, str) else 0
        if len(taken) == CHUNK or size >= CHUNK_SIZE:
            break
    return taken


def python_chunks(texts):
    """Yield the chunks of any iterable of strings and missing values."""
    cdef Py_ssize_t done = 0, row
    cdef Chunk chunk
    cdef list cells, copies
    rest = None if type(texts) is list else iter(texts)
    while True:
        # A list of our own keeps the strings alive whatever other threads do to the caller's.
        cells = texts[done:done + CHUNK] if rest is None else take_cells(rest)
        if not cells:
            return
        copies = []
        chunk = Chunk(len(cells), (cells, copies))
        for row in range(chunk.count):
            cell = cells[row]
            if isinstance(cell, str):
                view_string(cell, chunk.texts + row, copies)
                chunk.size += chunk.texts[row].size
            elif is_missing(cell):
                chunk.texts[row].size = -1
            else:
                raise TypeError(
                    f"row {done + row} is of type {type(cell).__name__}, not a string or a "
                    "missing value"
                )
        done += chunk.count
        yield chunk


@cython.final
cdef class ArrowColumn:
    """An Arrow array that is ours to release."""

    cdef ArrowArray array
    cdef char layout  # of the strings: u, U or v

    def __dealloc__(self):
        if self.array.release:
            self.array.release(&self.array)

    cdef Chunk chunk(self, int64_t first):
        cdef Chunk chunk = Chunk(min(self.array.length - first, CHUNK), self)
        cdef const uint8_t** buffers = self.array.buffers
        cdef const int32_t* view
        cdef int64_t row, at, start, end
        cdef Text* text
        for row in range(chunk.count):
            at, text = self.array.offset + first + row, chunk.texts + row
            if self.array.null_count and buffers[0] and not buffers[0][at >> 3] >> (at & 7) & 1:
                text.size = -1
                continue
            if self.layout == c"v":  # a length, then the bytes themselves or where they are
                view = <const int32_t*>buffers[1] + 4 * at
                text.size = checked_size(view[0])
                text.data = buffers[2 + view[2]] + view[3] if view[0] > 12 else <uint8_t*>(view + 1)
            else:
                if self.layout == c"u":
                    start, end = (<int32_t*>buffers[1])[at], (<int32_t*>buffers[1])[at + 1]
                else:
                    start, end = (<int64_t*>buffers[1])[at], (<int64_t*>buffers[1])[at + 1]
                text.size = checked_size(end - start)
                text.data = buffers[2] + start if end > start else NULL
            chunk.size += text.size
        return chunk

    def chunks(self):
        for first in range(0, self.array.length, CHUNK):
            yield self.chunk(first)


cdef char string_layout(const ArrowSchema* schema) noexcept:
    cdef const char* code = schema.format
    if strcmp(code, b"u") == 0 or strcmp(code, b"U") == 0 or strcmp(code, b"vu") == 0:
        return code[0]
    return 0


def stream_chunks(capsule, char layout):
    cdef ArrowStream* stream = <ArrowStream*>PyCapsule_GetPointer(capsule, "arrow_array_stream")
    cdef ArrowColumn column
    while True:
        column = ArrowColumn()
        column.layout = layout
        if stream.get_next(stream, &column.array):
            raise OSError("the Arrow stream failed to give its next array")
        if not column.array.release:
            return
        yield from column.chunks()


def arrow_chunks(texts):
    """The chunks of an Arrow array or stream of strings, or None if it has another type."""
    cdef ArrowSchema schema
    cdef ArrowStream* stream
    cdef ArrowArray* array
    cdef ArrowColumn column = ArrowColumn()
    if hasattr(texts, "__arrow_c_array__"):
        described, capsule = texts.__arrow_c_array__()
        column.layout = string_layout(<ArrowSchema*>PyCapsule_GetPointer(described, "arrow_schema"))
        array = <ArrowArray*>PyCapsule_GetPointer(capsule, "arrow_array")
        column.array, array.release = array[0], NULL  # the interface's way to take ownership
        return column.chunks() if column.layout else None
    capsule = texts.__arrow_c_stream__()
    stream = <ArrowStream*>PyCapsule_GetPointer(capsule, "arrow_array_stream")
    if stream.get_schema(stream, &schema):
        raise OSError("the Arrow stream failed to give its schema")
    column.layout = string_layout(&schema)
    schema.release(&schema)
    return stream_chunks(capsule, column.layout) if column.layout else None
