"""The second paper's Figure 2: a bar for the attention that each label got."""

import textwrap
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from affspace._atomic import atomic_write
from affspace.knowledge.rows import StrPath

try:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
except ImportError as error:
    raise ImportError("drawing needs matplotlib: install affspace's 'plot' extra") from error

if TYPE_CHECKING:
    from affspace.attention.explanation import Explanation

_MOST_BARS = 15


def draw(explanation: "Explanation", path: StrPath | None, ax: Axes | None) -> Axes:
    """Draw the most attended labels, and save the figure if there is a path."""
    bars = dict(islice(explanation.attention.items(), _MOST_BARS))
    if ax is None:
        ax = Figure(figsize=(8, 1.7 + 0.35 * max(len(bars), 1)), layout="constrained").subplots()
    ax.barh(range(len(bars)), list(bars.values()), height=0.7, color="#9ecae1")
    ax.set_yticks(range(len(bars)), [_plain(label, 30) for label in bars], parse_math=False)
    for row, label in enumerate(bars):
        words = ", ".join(dict.fromkeys(map(str, explanation.evidence[label])))
        ax.text(0.01, row, _plain(words, 70), va="center", fontsize="small", parse_math=False)
    if not bars:
        ax.text(0.5, 0, "nothing in the text matches the ontology", ha="center", va="center")
    ax.set(xlim=(0, 1), ylim=(max(len(bars), 1) - 0.5, -0.5), xlabel="attention")
    ax.spines[["top", "right"]].set_visible(False)
    chance = explanation.probabilities[explanation.prediction]
    verdict = f"predicted: {_plain(str(explanation.prediction), 40)} ({chance:.0%})"
    title = textwrap.fill(_plain(explanation.text, 140), 72)
    ax.set_title(f"{title}\n{verdict}", loc="left", fontsize="medium", parse_math=False)
    if path is not None:
        figure = ax.get_figure()
        assert figure is not None
        with atomic_write(path) as temporary, open(temporary, "wb") as file:
            figure.figure.savefig(file, format=Path(path).suffix[1:] or "png", dpi=150)
    return ax


def _plain(text: str, width: int) -> str:
    """One line of at most `width` characters. SVG cannot hold control characters."""
    line = " ".join("".join(c if c.isprintable() else " " for c in text[: 4 * width]).split())
    return line if len(line) <= width else line[: width - 1] + "\u2026"
