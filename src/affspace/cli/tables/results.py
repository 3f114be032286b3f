"""Lay the analyzer's results out as columns beside the user's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from affspace import Analyzer, hourglass
from affspace.cli.tables.cells import ASPECTS
from affspace.cli.tables.table import distinct_names
from affspace.cli.terminal import note

DECIMALS = 4


@dataclass
class Chunk:
    """Consecutive rows with their results. `start` rows come before them."""

    start: int
    rows: pa.RecordBatch
    texts: pa.Array
    scores: Any  # what `Analyzer.scan` returns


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
        added = [pa.field(name, cells.type) for name, cells in zip(names, columns, strict=True)]
        self.schema = pa.schema([*source, *added], metadata=source.metadata)

    def score(self, start: int, batch: pa.RecordBatch) -> Chunk:
        """Analyse one batch. Threads may call this at once."""
        texts = batch.column(self.text_column).cast(pa.string())
        scores = self.analyzer.scan(texts, aspects=self.finds_aspects)
        columns = [*batch.columns, *(cells for _, cells in self._columns(scores))]
        return Chunk(start, pa.record_batch(columns, schema=self.schema), texts, scores)

    def _columns(self, scores: Any) -> Iterator[tuple[str, pa.Array]]:
        missing = scores.label < 0
        yield "polarity", _numbers(scores.polarity, missing)
        yield "label", _names(scores.label, scores.label_names)
        yield "emotion", _names(scores.emotion, scores.emotion_names)
        if self.sentics:
            for i, name in enumerate(hourglass.Sentics._fields):
                yield name, _numbers(scores.sentics[:, i], missing)
        if self.aspects:
            found = scores.aspects
            pairs = pa.StructArray.from_arrays(
                [_names(found.term, found.terms), _numbers(found.polarity)],
                fields=list(ASPECTS.value_type),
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
    return pa.array(np.round(values.astype(np.float64), DECIMALS) + 0.0, mask=missing)


def _names(codes: np.ndarray, names: Sequence[str]) -> pa.Array:
    return pa.array(names, pa.string()).take(pa.array(codes, mask=codes < 0))
