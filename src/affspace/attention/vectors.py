"""Word vectors: read from GloVe or word2vec text or a mapping, with cached nearest words."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, islice

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from affspace.attention.progress import Report
from affspace.attention.tokens import Indices
from affspace.knowledge.names import normalize_all
from affspace.knowledge.rows import StrPath, decode_lines, is_number, line_error, open_bytes, quote
from affspace.space.affect import unit
from affspace.space.model import AffectiveSpace
from affspace.space.neighbours import nearest
from affspace.space.phrases import stems, word_roles

BEAM_WIDTH = 10
_MAX_VALUE = 1e12
_READ_LINES = 8192
_SEARCH_WORDS = 8192


class WordVectors:
    """A vector for each word. The words are normalised and distinct."""

    def __init__(self, words: list[str], matrix: NDArray[np.float32]) -> None:
        self.words, self.matrix = words, matrix
        self._rows = {word: row for row, word in enumerate(words)}
        self._beams = np.full((len(words), BEAM_WIDTH), -1, np.int32)

    def rows(self, words: Sequence[str]) -> Indices:
        """Each word's row, or else the row of the word that it is an inflection of, or -1."""
        known = self._rows
        return np.array([known[w] if w in known else self._stem_row(w) for w in words], np.intp)

    def _stem_row(self, word: str) -> int:
        if word in word_roles():  # "does" is no plural of "doe"
            return -1
        return next((self._rows[stem] for stem in stems(word) if stem in self._rows), -1)

    def sums(self, members: sparse.csr_matrix, rows: Indices) -> NDArray[np.float32]:
        """Add up the vectors of groups of tokens, given each token's row or -1."""
        rows = rows[members.indices]
        parts = (members.data * (rows >= 0), rows.clip(0), members.indptr)
        return sparse.csr_matrix(parts, (members.shape[0], len(self.words))) @ self.matrix

    def beams(self, rows: Indices, report: Report) -> NDArray[np.int32]:
        """The rows of the words nearest to each of `rows`, itself first; -1 where there is none.

        A word is searched for once, and all new words together.
        """
        new = np.unique(rows[(rows >= 0) & (self._beams[rows, 0] < 0)])
        for done in range(0, len(new), _SEARCH_WORDS):
            report(f"finding the nearest words: {done:,} of {len(new):,}")
            self._search(new[done : done + _SEARCH_WORDS])
        return np.where(rows[:, None] >= 0, self._beams[rows], -1)

    def _search(self, rows: Indices) -> None:
        width = min(BEAM_WIDTH, len(self.words))
        found, similarity = nearest(self._unit[rows], self._unit, width)
        # Among equal vectors the word itself may rank anywhere, or not at all.
        others = np.argsort(found == rows[:, None], axis=1, kind="stable")[:, :-1]
        found = np.where(similarity > 0, found, -1)
        self._beams[rows, :width] = np.column_stack([rows, np.take_along_axis(found, others, 1)])

    @cached_property
    def _unit(self) -> NDArray[np.float32]:
        return unit(self.matrix)


def space_vectors(space: AffectiveSpace) -> WordVectors:
    """Take a space's single words. "A" and "it" are left out: its nouns are not what texts mean."""
    roles = word_roles()
    rows = [i for i, name in enumerate(space.concepts) if " " not in name and name not in roles]
    if not rows:
        raise ValueError("the space has no concept of one word")
    return WordVectors([space.concepts[row] for row in rows], space.vectors[rows])


def mapped_vectors(vectors: Mapping[str, ArrayLike]) -> WordVectors:
    """Take a mapping from words to vectors of one length."""
    if not vectors or not all(isinstance(word, str) for word in vectors):
        raise ValueError("vectors must map at least one word, and only words, to a vector")
    try:
        matrix = np.array(list(vectors.values()), np.float64)
    except (ValueError, TypeError):
        matrix = np.empty(0)
    if matrix.ndim != 2 or not matrix.shape[1]:
        raise ValueError("the vectors must be lists of numbers, all of one length")
    words = list(vectors)
    if (row := _first_bad_row(matrix)) is not None:
        raise ValueError(f"the vector of {quote(words[row])} is not finite, or exceeds 1e12")
    return _distinct(words, matrix)


def read_vectors(path: StrPath) -> WordVectors:
    """Read GloVe's or word2vec's text format, gzipped or not: a word and its numbers a line."""
    words: list[str] = []
    blocks = []
    with open_bytes(path) as stream:
        numbered = enumerate(decode_lines(stream, path), 1)
        lines: Iterator[tuple[int, str]] = (pair for pair in numbered if not pair[1].isspace())
        first = next(lines, (1, ""))
        fields = first[1].split()
        if has_header := len(fields) == 2 and all(f.isdecimal() and len(f) < 12 for f in fields):
            width = int(fields[1])
        else:
            width, lines = len(fields) - 1, chain([first], lines)
        if width < 1:
            raise line_error(path, first[0], "expected a word and numbers, separated by spaces")
        while block := list(islice(lines, _READ_LINES)):
            names, matrix = _parse_block(block, width, path)
            words += names
            blocks.append(matrix)
    if has_header and (not words or len(words) != int(fields[0])):
        cause = f"the header promises {fields[0]} vectors, but there are {len(words)}"
        raise line_error(path, first[0], cause)
    return _distinct(words, np.concatenate(blocks))


def _distinct(spellings: list[str], matrix: NDArray) -> WordVectors:
    """Keep each word's first spelling, since vector files list the commonest first."""
    rows: dict[str, int] = {}
    for row, word in enumerate(normalize_all(spellings)):
        rows.setdefault(word, row)
    return WordVectors(list(rows), np.asarray(matrix[list(rows.values())], np.float32))


def _parse_block(
    block: list[tuple[int, str]], width: int, path: StrPath
) -> tuple[list[str], NDArray]:
    import pyarrow as pa
    from pyarrow import csv

    names = list(map(str, range(width + 1)))
    with suppress(pa.ArrowInvalid):
        table = csv.read_csv(
            pa.py_buffer("\n".join(line.rstrip() for _, line in block).encode()),
            csv.ReadOptions(column_names=names),
            csv.ParseOptions(delimiter="\t" if "\t" in block[0][1] else " ", quote_char=False),
            csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.float32()) | {"0": pa.string()}, null_values=[]
            ),
        )
        numbers = table.remove_column(0).to_batches()
        matrix = np.concatenate([batch.to_tensor().to_numpy() for batch in numbers])
        if _first_bad_row(matrix) is None:
            return table.column(0).to_pylist(), matrix
    words, rows = zip(*(_parse_line(*pair, width, path) for pair in block), strict=True)
    return list(words), np.array(rows, np.float32)


def _parse_line(number: int, line: str, width: int, path: StrPath) -> tuple[str, NDArray]:
    """The slow way, for a line with a fault or with a space in its word, as GloVe 840B has."""
    word, *fields = line.strip().rsplit(None, width)
    if len(fields) < width or any(map(is_number, word.split()[1:])):
        found = len(line.split()) - 1
        raise line_error(path, number, f"expected a word and {width} numbers, found {found}")
    vector = np.full(width, np.nan)
    for i, field in enumerate(fields):
        with suppress(ValueError):
            vector[i] = float(field)
        if not abs(vector[i]) <= _MAX_VALUE:
            raise line_error(path, number, f"expected a number up to 1e12, found {quote(field)}")
    return word, vector


def _first_bad_row(matrix: NDArray) -> int | None:
    bad = np.flatnonzero(~(abs(matrix) <= _MAX_VALUE).all(axis=1))
    return int(bad[0]) if len(bad) else None
