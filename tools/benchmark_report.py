"""Write the results of `pytest --benchmark` into the pages of docs/, as tables and plots.

    python tools/benchmark_report.py

A page marks a place for each table that a benchmark gives to its `record` fixture:

    <!-- table NAME -->               <!-- plot NAME: X by PANEL, PANEL... -->
    <!-- end -->                      <!-- end -->

A column named "... (s)" holds seconds, and in a plot is a line against the column X. A column
whose name has "speed-up" is a peer's time over ours, and is marked where the peer wins. A place
whose benchmark has not been run keeps what it has.
"""

import io
import json
import re
import sys
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from PIL import Image

ROOT = Path(__file__).resolve().parent.parent
PLACE = re.compile(
    r"(?P<mark><!-- (?:table|plot) (?P<name>[\w-]+)(?:: (?P<x>.+?)(?: by (?P<panels>.+?))?)? -->\n)"
    r"(?:(?!<!--).*\n)*<!-- end -->"
)
SECONDS = " (s)"
Rows = list[dict[str, Any]]


def number(value: float) -> str:
    """Three significant digits, or all of a large number's whole ones."""
    return f"{value:,.0f}" if abs(value) >= 99.95 else f"{value:#.3g}" if value else "0"


def cell(column: str, value: Any) -> str:
    if value is None or isinstance(value, str | bool):
        return "" if value is None else str(value).replace("|", r"\|")
    if column.endswith(SECONDS):
        units = [(1e-6, 1e9, "ns"), (1e-3, 1e6, "µs"), (1, 1e3, "ms")]
        scale, unit = next(((s, u) for below, s, u in units if value < below), (1, "s"))
        return f"{number(value * scale)} {unit}"
    if "speed-up" in column:
        return f"{number(value)}×" if value >= 1 else f"**{number(value)}× (peer wins)**"
    return f"{value:,}" if isinstance(value, int) else number(value)


def columns_of(rows: Rows) -> list[str]:
    return list(dict.fromkeys(column for row in rows for column in row))


def table(rows: Rows) -> str:
    columns = columns_of(rows)
    has_text = [any(isinstance(row.get(column), str) for row in rows) for column in columns]
    lines = [
        [column.removesuffix(SECONDS) for column in columns],
        ["---" if text else "--:" for text in has_text],
        *([cell(column, row.get(column)) for column in columns] for row in rows),
    ]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def plot(rows: Rows, x: str, by: list[str], path: Path) -> None:
    """One panel of times on logarithmic axes for each combination of values in the columns `by`."""
    panels: dict[str, Rows] = {}
    for row in rows:
        words = (row[c] if isinstance(row[c], str) else f"{c} = {row[c]}" for c in by)
        panels.setdefault(", ".join(words), []).append(row)
    across = min(len(panels), 3 if len(panels) in (5, 6, 9) else 4)
    down = -(-len(panels) // across)
    figure = Figure((max(3 * across, 5), 2.5 * down + 0.4), dpi=90, layout="constrained")
    methods = [column for column in columns_of(rows) if column.endswith(SECONDS)]
    legend = {}
    for index, (title, panel) in enumerate(panels.items()):
        axes = figure.add_subplot(down, across, index + 1, xlabel=x)
        axes.set_title(title, fontsize="medium")
        axes.set_ylabel("" if index % across else "seconds")
        for colour, method in enumerate(methods):
            points = [(row[x], row[method]) for row in panel if row.get(method) is not None]
            if points:
                style = f"{'os^vDP'[colour % 6]}-C{colour % 10}"
                (line,) = axes.loglog(*zip(*points, strict=True), style, markersize=3.5)
                legend[method.removesuffix(SECONDS)] = line
        ticks = sorted({row[x] for row in panel})
        axes.minorticks_off()
        if len(ticks) <= 4:
            axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
        axes.grid(alpha=0.3)
    figure.legend(legend.values(), legend, loc="outside upper center", ncols=6, frameon=False)
    picture = io.BytesIO()
    figure.savefig(picture)
    path.parent.mkdir(exist_ok=True)
    Image.open(picture).convert("RGB").quantize(64, Image.Quantize.FASTOCTREE).save(path)


def update(docs: Path, results: Path) -> list[str]:
    """Fill in the pages' places, and return the names of any results that have no place."""
    tables = {path.stem: json.loads(path.read_bytes()) for path in results.glob("*.json")}
    unplaced = set(tables)

    def fill(place: re.Match[str]) -> str:
        name = place["name"]
        if name not in tables:
            return place[0]
        unplaced.discard(name)
        if place["x"]:
            image = f"images/{name}.png"
            by = place["panels"].split(", ") if place["panels"] else []
            plot(tables[name], place["x"], by, docs / image)
            body = f"![Time against {place['x']}]({image})\n"
        else:
            body = table(tables[name])
        return f"{place['mark']}\n{body}\n<!-- end -->"

    for page in docs.glob("*.md"):
        page.write_text(PLACE.sub(fill, page.read_text(encoding="utf-8")), encoding="utf-8")
    return sorted(unplaced)


if __name__ == "__main__":
    for name in update(ROOT / "docs", ROOT / "benchmarks" / "results"):
        print(f"no page of docs/ has <!-- table {name} -->", file=sys.stderr)
