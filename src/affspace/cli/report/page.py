"""Rank the tally into findings, and fill the page's template."""

import math
import os
from collections import Counter
from dataclasses import dataclass, field
from typing import IO

import jinja2

from affspace import hourglass
from affspace.cli.report.quotes import Quote, Quoter
from affspace.cli.report.tally import NEGATIVE, NEUTRAL, POSITIVE, Part, Tally
from affspace.cli.tables.results import Chunk, Scorer
from affspace.cli.tables.table import Table
from affspace.cli.tables.writing import Writer

N_ASPECTS, N_CATEGORIES, N_EMOTIONS, N_GROUPS = 10, 30, 8, 30
SMALL_GROUP = 10


@dataclass
class Finding:
    """A subject, how many comments speak of it on each side, and some of them."""

    name: str
    negative: int
    neutral: int
    positive: int
    quotes: dict[str, list[Quote]] = field(default_factory=dict)
    remark: str = ""
    complaints: list[tuple[str, int]] = field(default_factory=list)

    @property
    def total(self) -> int:
        """Count the comments on all sides."""
        return self.negative + self.neutral + self.positive


class ReportWriter(Writer):
    """Counts as the chunks pass, and writes the page at the end."""

    def __init__(self, file: IO[bytes], table: Table, scorer: Scorer, group: int | None) -> None:
        self.file, self.analyzer = file, scorer.analyzer
        self.source = os.path.basename(table.name)
        self.column = table.schema.names[scorer.text_column]
        self.group = None if group is None else table.schema.names[group]
        self.tally = Tally(self.analyzer.category_names, self.analyzer.neutral_band, group)
        self.quoter = Quoter(self.analyzer, self.tally)

    def encode(self, chunk: Chunk) -> Part:
        return self.tally.measure(chunk)

    def write(self, encoded: Part) -> None:
        self.tally.add(encoded)

    def finish(self) -> None:
        templates = jinja2.Environment(
            loader=jinja2.PackageLoader(__package__),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        templates.filters |= {"figure": "{:,}".format, "percent": _percent}
        emotions = self.tally.totals("emotion")
        # In the order of the page, since the first finding to want a comment gets it.
        overall = self._finding("all", "")
        page = templates.get_template("report.html").render(
            source=self.source,
            column=self.column,
            categories=self._categories(),
            complaints=self._aspects(NEGATIVE),
            praise=self._aspects(POSITIVE),
            sore_points=self._sore_points(),
            group=self.group,
            groups=self._groups(overall),
            n_groups=len(self.tally.totals("group")),
            dimensions=_hourglass(emotions),
            emotions=[
                self._finding("emotion", name, NEUTRAL) for name in _top(emotions, N_EMOTIONS)
            ],
            overall=self._finding("all", "", NEGATIVE, POSITIVE),
            n_blank=self.tally.n_rows - overall.total,
            n_mixed=self.tally.n_mixed,
        )
        self.file.write(page.encode(errors="replace"))

    def _finding(self, kind: str, name: str, *sides: int) -> Finding:
        negative, neutral, positive = (counter[name] for counter in self.tally.counts[kind])
        count = 2 if kind == "group" else 3
        quotes = {
            ("negative", "neutral", "positive")[side]: self.quoter.quotes(kind, name, side, count)
            for side in sides
        }
        return Finding(name, negative, neutral, positive, quotes)

    def _categories(self) -> list[Finding]:
        totals, complaints = self.tally.totals("category"), self.tally.counts["category"][NEGATIVE]
        names = sorted(totals, key=lambda name: (-complaints[name], -totals[name], name))
        return [self._finding("category", n, NEGATIVE, POSITIVE) for n in names[:N_CATEGORIES]]

    def _aspects(self, side: int) -> list[Finding]:
        names = _top(self.tally.counts["aspect"][side], N_ASPECTS)
        return [self._finding("aspect", name, side) for name in names]

    def _sore_points(self) -> list[Finding]:
        """List the things that draw many more complaints than praise."""
        negative, _, positive = self.tally.counts["aspect"]
        margins = Counter({n: k - positive[n] for n, k in negative.items() if k > 2 * positive[n]})
        return [self._finding("aspect", name) for name in _top(margins, 4) if margins[name] > 1]

    def _groups(self, overall: Finding) -> list[Finding]:
        """List the largest groups, the least happy first, and the smallest ones last."""
        names = _top(self.tally.totals("group"), N_GROUPS)
        groups = [self._finding("group", name, NEGATIVE, POSITIVE) for name in names]
        complaints: dict[str, Counter[str]] = {name: Counter() for name in names}
        for (name, topic), n in self.tally.complaints.items():
            if name in complaints:
                complaints[name][topic] = n
        for group in groups:
            topics = complaints[group.name]
            group.complaints = [(topic, topics[topic]) for topic in _top(topics, 3)]
            group.name = self.tally.spellings[group.name]
            group.remark = _compare(group, overall, len(groups))
        return sorted(groups, key=lambda g: (g.total < SMALL_GROUP, -g.negative / g.total))


def _top(counts: Counter[str], n: int) -> list[str]:
    return sorted(counts, key=lambda name: (-counts[name], name))[:n]


def _compare(group: Finding, overall: Finding, n_groups: int) -> str:
    """Test the group's negative share against the rest's, at 5% over all the groups shown."""
    n_rest = overall.total - group.total
    if group.total < SMALL_GROUP:
        return "few"
    if n_rest < SMALL_GROUP or overall.negative in (0, overall.total):
        return ""
    pooled = overall.negative / overall.total
    gap = group.negative / group.total - (overall.negative - group.negative) / n_rest
    z = gap / math.sqrt(pooled * (1 - pooled) * (1 / group.total + 1 / n_rest))
    if math.erfc(abs(z) / math.sqrt(2)) * n_groups > 0.05:
        return ""
    return "worse" if gap > 0 else "better"


def _hourglass(counts: Counter[str]) -> dict[str, list[tuple[str, int]]]:
    """List each dimension's levels from +3 down to -3, with their counts."""
    dimensions = {}
    for d, dimension in enumerate(hourglass.Sentics._fields):
        plus, minus = (hourglass.EMOTIONS[3 * p : 3 * p + 3] for p in (2 * d, 2 * d + 1))
        dimensions[dimension] = [(name, counts[name]) for name in (*reversed(plus), *minus)]
    return dimensions


def _percent(part: int, whole: int) -> str:
    share = 100 * part / whole if whole else 0
    return "<1%" if 0 < share < 1 else ">99%" if 99 < share < 100 else f"{share:.0f}%"
