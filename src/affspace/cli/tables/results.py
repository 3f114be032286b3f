"""Lay the analyzer's results out as columns beside the user's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from affspace import Analyzer, Batch, hourglass
from affspace.cli.tables.cells import flat_text, is_blank
from affspace.cli.tables.table import RESULT, distinct_names
from affspace.cli.terminal import note

DECIMALS = 4  # as `format_scores` spells them


@dataclass
class Chunk:
    """Consecutive rows with their results. `start` rows come before them."""

    start: int
    rows: pa.RecordBatch
    texts: pa.Array
    scores: Batch


class Scorer:
    """Adds the result columns to batches. `schema` is that of the whole output."""

    def __init__(
        self,
        analyzer: Analyzer,
        source: pa.Schema,
        text_column: int,
        *,
        sentics: bool,
        aspects: bool,
    ) -> None:
        self.analyzer, self.text_column = analyzer, text_column
        self.sentics, self.aspects = sentics, aspects
        self.finds_aspects = aspects
        nothing = analyzer.scan([], aspects=aspects)
        usual, columns = zip(*self._columns(nothing), strict=True)
        names = distinct_names(usual, taken=source.names)
        if renamed := [new for new, old in zip(names, usual, strict=True) if new != old]:
            note(f"to keep your own columns, results are in {', '.join(renamed)}")
        added = [
            pa.field(name, cells.type, metadata={RESULT: b""})
            for name, cells in zip(names, columns, strict=True)
        ]
        self.schema = pa.schema([*source, *added], metadata=source.metadata)

    def score(self, start: int, batch: pa.RecordBatch) -> Chunk:
        """Analyse one batch. Threads may call this at once."""
        texts = flat_text(self.schema.field(self.text_column), batch.column(self.text_column))
        # A blank cell is no answer, and must not count as a neutral one.
        if pc.any(blank := is_blank(texts)).as_py():
            texts = pc.if_else(blank, None, texts)
        scores = self.analyzer.scan(texts, aspects=self.finds_aspects)
        columns = [*batch.columns, *(cells for _, cells in self._columns(scores))]
        return Chunk(start, pa.record_batch(columns, schema=self.schema), texts, scores)

    def _columns(self, scores: Batch) -> Iterator[tuple[str, pa.Array]]:
        missing = scores.label < 0
        yield "polarity", _numbers(scores.polarity, missing)
        yield "label", _names(scores.label, scores.label_names)
        yield "emotion", _names(scores.emotion, scores.emotion_names)
        if self.sentics:
            for name, values in zip(hourglass.Sentics._fields, scores.sentics.T, strict=True):
                yield name, _numbers(values, missing)
        if self.aspects and (found := scores.aspects):
            pairs = pa.StructArray.from_arrays(
                [_names(found.term, found.terms), _numbers(found.polarity)],
                ["term", "polarity"],
            )
            offsets = pa.array(found.offsets, pa.int32())
            yield "aspects", pa.ListArray.from_arrays(offsets, pairs, mask=pa.array(missing))
        if names := self.analyzer.category_names:
            yield "category", _names(scores.category, names)
            for i, name in enumerate(names):
                unspoken = ~(scores.category_scores[:, i] > 0)
                yield f"{name}_polarity", _numbers(scores.category_polarities[:, i], unspoken)


def _numbers(values: np.ndarray, missing: np.ndarray | None = None) -> pa.Array:
    # Adding zero turns -0.0 into 0.0.
    return _array(np.round(values.astype(np.float64), DECIMALS) + 0.0, missing)


def _names(codes: np.ndarray, names: Sequence[str]) -> pa.Array:
    return pa.array(names, pa.string()).take(_array(codes, codes < 0))


def _array(values: np.ndarray, missing: np.ndarray | None) -> pa.Array:
    """Do as `pa.array(values, mask=missing)`, which packs the mask a bit at a time."""
    validity = None if missing is None else pa.py_buffer(np.packbits(~missing, bitorder="little"))
    buffers = [validity, pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)
