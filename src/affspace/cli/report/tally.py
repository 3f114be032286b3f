"""Count what a report shows, and keep its best example comments, in bounded memory."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from heapq import nlargest
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from affspace.cli.tables.cells import flat_text, string_buffers
from affspace.cli.tables.results import Chunk
from affspace.cli.tables.table import fold

NEGATIVE, NEUTRAL, POSITIVE = range(3)  # the analyzer's label codes
CANDIDATES = 8  # examples kept for a finding
CONTENDERS = 64  # subjects of a kind that keep examples; no report shows more
MAX_GROUPS = 10_000
MAX_KEYS = 200_000  # past this many aspects, the rarer half is forgotten
BLANK_GROUP = "(blank)"


class Example(NamedTuple):
    """A comment that may be quoted. `row` counts from 1."""

    merit: float
    row: int
    text: str
    group: str | None


class Mentions:
    """One chunk's mentions of the subjects of one kind: counts, and the best rows to quote."""

    def __init__(
        self,
        names: Sequence[str],
        subject: np.ndarray,
        side: np.ndarray,
        row: np.ndarray,
        merit: np.ndarray,
    ) -> None:
        self.names = names
        key = 3 * subject.astype(np.int64) + side
        self.counts = np.bincount(key, minlength=3 * len(names)).reshape(-1, 3)
        order = np.lexsort((-merit, key))
        # A repeated comment has the same merit, and would crowd the others out.
        differs = (np.diff(key[order], prepend=-1) != 0) | (np.diff(merit[order], prepend=0) != 0)
        order = order[differs]
        self._key, self._row, self._merit = key[order], row[order], merit[order]

    def best(self, subject: int, side: int) -> Iterator[tuple[float, int]]:
        """Yield the merit and the row of the best examples, best first."""
        start, stop = self._key.searchsorted([3 * subject + side, 3 * subject + side + 1])
        kept = slice(start, min(stop, start + CANDIDATES))
        return zip(self._merit[kept].tolist(), self._row[kept].tolist(), strict=True)


@dataclass
class Part:
    """What one chunk adds to the tally."""

    chunk: Chunk
    groups: pa.Array | None
    mentions: dict[str, Mentions] = field(default_factory=dict)
    complaints: dict[tuple[str, str], int] = field(default_factory=dict)


class Tally:
    """Totals for each kind of subject: "all", "emotion", "aspect", "category" and "group".

    `counts[kind][side]` counts comments by subject. `complaints` counts them by group and
    category, or by group and aspect where there are no categories.
    """

    def __init__(self, categories: Sequence[str], band: float, group_column: int | None) -> None:
        self.categories, self.band, self.group_column = categories, band, group_column
        self.counts: dict[str, list[Counter[str]]] = defaultdict(
            lambda: [Counter(), Counter(), Counter()]
        )
        self.examples: dict[tuple[str, str, int], list[Example]] = {}
        self.complaints: Counter[tuple[str, str]] = Counter()
        self.spellings: dict[str, str] = {}  # each group's name as it was first typed
        self.n_rows = self.n_mixed = 0

    def totals(self, kind: str) -> Counter[str]:
        """Count comments by subject, whatever their side."""
        return sum(self.counts[kind], Counter())

    def measure(self, chunk: Chunk) -> Part:
        """Reduce a chunk. Threads may call this at once."""
        scores = chunk.scores
        rows = np.flatnonzero(scores.label >= 0)
        label, strength = scores.label[rows], np.abs(scores.polarity)
        readable = _readability(np.diff(string_buffers(chunk.texts)[0]))
        merit = (strength + readable - scores.mixed)[rows]
        part = Part(chunk, self._groups(chunk))
        part.mentions["all"] = Mentions([""], np.zeros_like(rows), label, rows, merit)

        felt = np.flatnonzero(scores.emotion >= 0)
        emotion_merit = (scores.poles.max(axis=1) + readable)[felt]
        part.mentions["emotion"] = Mentions(
            scores.emotion_names, scores.emotion[felt], np.ones_like(felt), felt, emotion_merit
        )

        aspects = scores.aspects
        assert aspects is not None
        row: np.ndarray = np.repeat(np.arange(len(chunk.texts)), np.diff(aspects.offsets))
        # A comment counts once for an aspect on each side, however often it names it.
        triple = (row * len(aspects.terms) + aspects.term) * 3 + self._side(aspects.polarity)
        once = np.unique(triple, return_index=True)[1]
        topics: list[tuple[str, Sequence[str], np.ndarray, np.ndarray, np.ndarray]]
        topics = [("aspect", aspects.terms, aspects.term[once], row[once], aspects.polarity[once])]
        if self.categories:
            at = np.nonzero(scores.category_scores > 0)
            topics.append(
                ("category", self.categories, at[1], at[0], scores.category_polarities[at])
            )
        for kind, names, topic, row, polarity in topics:
            side = self._side(polarity)
            # The clearest example agrees with itself, and is mainly about the topic.
            clear = np.abs(polarity) + readable[row] + 0.5 * (side == scores.label[row])
            if kind == "category":
                own = scores.category_scores[row, topic]
                clear += own / scores.category_scores.sum(axis=1)[row] + np.minimum(own, 1)
            part.mentions[kind] = Mentions(names, topic, side, row, clear)

        if part.groups is not None:
            # "North" and "north" are one group.
            codes: dict[str, int] = {}
            spellings = part.groups.dictionary.to_pylist()
            merged = np.array([codes.setdefault(fold(name), len(codes)) for name in spellings])
            groups, group = list(codes), merged[part.groups.indices.to_numpy()]
            part.mentions["group"] = Mentions(groups, group[rows], label, rows, merit)
            _, names, topic, row, polarity = topics[-1]
            pairs = (group[row].astype(np.int64) * len(names) + topic)[polarity < -self.band]
            for pair, n in zip(*np.unique(pairs, return_counts=True), strict=True):
                part.complaints[groups[pair // len(names)], names[pair % len(names)]] = int(n)
        return part

    def add(self, part: Part) -> None:
        """Add a measured chunk."""
        self.n_rows += len(part.chunk.texts)
        self.n_mixed += int(part.chunk.scores.mixed.sum())
        for name in [] if part.groups is None else part.groups.dictionary.to_pylist():
            self.spellings.setdefault(fold(name), name)
        if len(self.spellings) > MAX_GROUPS:
            raise ValueError(f"--group: the column has more than {MAX_GROUPS:,} different values")
        self.complaints.update(part.complaints)
        _forget_rare(self.complaints)
        for kind, mentions in part.mentions.items():
            for counter, counts in zip(self.counts[kind], mentions.counts.T, strict=True):
                present = np.flatnonzero(counts)
                for subject, n in zip(present.tolist(), counts[present].tolist(), strict=True):
                    counter[mentions.names[subject]] += n
                _forget_rare(counter)
            self._keep_examples(kind, mentions, part)

    def _keep_examples(self, kind: str, mentions: Mentions, part: Part) -> None:
        """Keep examples for the leaders so far. A final leader leads at its last mention too."""
        subjects = {name: i for i, name in enumerate(mentions.names)}
        for side, counter in enumerate(self.counts[kind]):
            if kind == "aspect" and side == NEUTRAL:
                continue
            ranking = self.totals(kind) if kind == "group" else counter
            leaders = ranking.most_common(None if kind == "category" else CONTENDERS)
            for name in (name for name, _ in leaders if name in subjects):
                kept = self.examples.setdefault((kind, name, side), [])
                for merit, row in mentions.best(subjects[name], side):
                    if len(kept) == CANDIDATES and merit <= kept[-1].merit:
                        break
                    text = part.chunk.texts[row].as_py()
                    if all(text != example.text for example in kept):
                        group = None if part.groups is None else part.groups[row].as_py()
                        new = Example(merit, part.chunk.start + row + 1, text, group)
                        kept[:] = nlargest(CANDIDATES, [*kept, new], key=lambda e: e.merit)

    def _groups(self, chunk: Chunk) -> pa.Array | None:
        if self.group_column is None:
            return None
        cells = flat_text(chunk.rows.field(self.group_column), chunk.rows[self.group_column])
        names = pc.utf8_trim_whitespace(cells.fill_null(""))
        return pc.if_else(pc.equal(names, ""), BLANK_GROUP, names).dictionary_encode()

    def _side(self, polarity: np.ndarray) -> np.ndarray:
        return NEUTRAL + (polarity > self.band).astype(np.int8) - (polarity < -self.band)


def _readability(n_bytes: np.ndarray) -> np.ndarray:
    """Favour a sentence or two: enough to act on, and short enough to read."""
    return -0.5 * np.abs(np.log(np.maximum(n_bytes, 1) / 90))


def _forget_rare(counter: Counter) -> None:
    if len(counter) > MAX_KEYS:
        kept = dict(counter.most_common(MAX_KEYS // 2))
        counter.clear()
        counter.update(kept)
