"""Choose the comments to quote for a finding, and mark the words that are responsible."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from affspace import Analysis, Analyzer
from affspace.cli.report.tally import NEGATIVE, POSITIVE, Example, Tally

MAX_CHARACTERS = 320


class Quote(NamedTuple):
    """A comment in pieces, each with its role: "negative", "positive", "subject" or ""."""

    pieces: list[tuple[str, str]]
    row: int
    group: str | None


class Quoter:
    """Hands out quotes, preferring comments that the page does not show yet."""

    def __init__(self, analyzer: Analyzer, tally: Tally) -> None:
        self.analyzer, self.tally = analyzer, tally
        self.shown: set[str] = set()

    def quotes(self, kind: str, name: str, side: int, count: int = 3) -> list[Quote]:
        """Quote up to `count` comments for a finding."""
        examples = self.tally.examples.get((kind, name, side), [])
        chosen = sorted(examples, key=lambda example: example.text in self.shown)[:count]
        self.shown.update(example.text for example in chosen)
        return [self._quote(example, kind, name, side) for example in chosen]

    def _quote(self, example: Example, kind: str, name: str, side: int) -> Quote:
        analysis = self.analyzer.analyze(example.text)
        sign = {NEGATIVE: -1, POSITIVE: 1}.get(side, 0)
        spans = _opinion_spans(analysis, sign)
        if kind == "aspect":
            aspects = sorted(analysis.aspects, key=lambda aspect: -sign * aspect.polarity)
            spans[:0] = [(a.start, a.end, "subject") for a in aspects if a.name == name]
        return Quote(_pieces(example.text, spans), example.row, example.group)


def _opinion_spans(analysis: Analysis, sign: int) -> list[tuple[int, int, str]]:
    """List the concepts that moved the score, the most responsible first."""
    concepts = sorted(
        analysis.concepts, key=lambda c: -(sign * c.contribution if sign else abs(c.contribution))
    )
    largest = max((abs(concept.contribution) for concept in concepts), default=0)
    return [
        (concept.start, concept.end, "positive" if concept.contribution > 0 else "negative")
        for concept in concepts
        if abs(concept.contribution) > 0.15 * largest
    ]


def _pieces(text: str, spans: Sequence[tuple[int, int, str]]) -> list[tuple[str, str]]:
    """Cut the text, or the part of it round the first span, into runs of one role."""
    centre = spans[0][0] if spans else 0
    start = max(0, min(centre - MAX_CHARACTERS // 2, len(text) - MAX_CHARACTERS))
    stop = min(len(text), start + MAX_CHARACTERS)
    if start > 0:
        start = max(start, text.find(" ", start, centre) + 1)
    if stop < len(text) and (space := text.rfind(" ", centre, stop)) > 0:
        stop = space
    roles = [""] * (stop - start)
    for first, last, role in reversed(spans):
        for i in range(max(first, start), min(last, stop)):
            roles[i - start] = role
    runs = groupby(zip(text[start:stop], roles, strict=True), key=lambda pair: pair[1])
    pieces = [("".join(letter for letter, _ in run), role) for role, run in runs]
    return [("… ", "")] * (start > 0) + pieces + [(" …", "")] * (stop < len(text))
