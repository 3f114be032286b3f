"""Draw a space and the Hourglass of Emotions, as in the first paper's Figures 1 and 2."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from affspace.space.affect import (
    POLARITY,
    POLE_COLUMNS,
    Floats,
    strongest_emotion,
    topical_part,
    unit,
)
from affspace.space.hourglass import EMOTIONS, POLES, Sentics
from affspace.space.model import AffectiveSpace

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Plutchik's hues, in the order of `POLES`.
_COLOURS = ("#e6b400", "#2f62c9", "#f07f13", "#1fb0d0", "#d62f3a", "#16804f", "#86bf2c", "#a052c8")
_BEARINGS = np.radians([20, 160, 65, 285, 120, 245, 335, 200])  # pleasant poles to the right
_POLARITY_SHARE = 0.12
_TOPIC_SHARE = 0.22
_NEUTRAL = "#d4d4d4"
_MOST_POINTS = 8000  # of each kind, emotional and neutral
_LONGEST_LABEL = 24
_WAIST = 0.62  # of the Hourglass's greatest width


def plot_space(space: AffectiveSpace | None = None, concepts: Iterable[str] = ()) -> "Figure":
    """Draw a space's concepts by their emotions, beside the Hourglass with its sentic medoids.

    The picture is a linear view of the concepts' directions, in which each pole has a bearing of
    its own and polarity runs from left to right. This needs matplotlib, which the ``plot`` extra
    installs.

    Parameters
    ----------
    space : AffectiveSpace, optional
        By default the built-in model.
    concepts : iterable of str, optional
        Concepts or expressions to mark, besides the medoids.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> figure = plot_space(concepts=["birthday party", "feel guilty"])
    >>> [axes.get_title() for axes in figure.axes]
    ['AffectiveSpace', 'The Hourglass of Emotions']
    """
    try:
        from matplotlib.figure import Figure
    except ImportError as error:
        raise ImportError("plotting needs matplotlib: install affspace's 'plot' extra") from error
    if isinstance(concepts, str):
        raise TypeError("concepts must be a list of names, not a string")
    space = AffectiveSpace.load() if space is None else space
    figure = Figure(figsize=(15, 7.5))
    _draw_concepts(figure.add_axes((0.015, 0.11, 0.575, 0.83)), space, list(concepts))
    _draw_hourglass(figure.add_axes((0.6, 0.04, 0.395, 0.9)), space.medoids)
    return figure


def _draw_concepts(axes: "Axes", space: AffectiveSpace, marked: list[str]) -> None:
    rng = np.random.default_rng(0)
    pole = strongest_emotion(space.affect) // 3
    felt, neutral = (
        rng.permutation(np.flatnonzero(kind))[:_MOST_POINTS] for kind in (pole >= 0, pole < 0)
    )
    plane = _plane(space.vectors[np.concatenate([felt, neutral])], space.readout)
    size = float(np.clip(20_000 / len(space), 5, 40))
    for rows, colour in ((neutral, _NEUTRAL), (felt, [_COLOURS[p] for p in pole[felt]])):
        x, y = (unit(space.vectors[rows]) @ plane).T
        axes.scatter(x, y, size, colour, alpha=0.6, linewidths=0, rasterized=True)
    for name, colour in zip((*POLES, "no emotion"), (*_COLOURS, _NEUTRAL), strict=True):
        axes.scatter([], [], 40, colour, label=name)
    axes.legend(ncols=9, loc=(0, -0.11), frameon=False, columnspacing=0.9, handletextpad=0)
    axes.set(title="AffectiveSpace", xlabel="← unpleasant      pleasant →", xticks=[], yticks=[])
    axes.margins(0.07)
    axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim())
    axes.spines[:].set_color(_NEUTRAL)
    names = list(dict.fromkeys([*marked, *space.medoids.values()]))
    if names:
        _label(axes, names, unit(np.array([space.infer(name).vector for name in names])) @ plane)


def _plane(vectors: Floats, readout: Floats) -> Floats:
    """The view, of shape (d, 2). A little of the topics' axes parts concepts of equal affect."""
    topics, directions = topical_part(vectors, readout), unit(readout.T).T
    topics -= topics.mean(axis=0)
    plane = _TOPIC_SHARE * np.linalg.eigh(topics.T @ topics)[1][:, -2:]
    plane += directions[:, POLE_COLUMNS] @ np.column_stack([np.cos(_BEARINGS), np.sin(_BEARINGS)])
    plane[:, 0] += _POLARITY_SHARE * directions[:, POLARITY]
    return plane


def _label(axes: "Axes", names: list[str], points: Floats) -> None:
    """Name each point, at the nearest place where the name covers no other name or point."""
    axes.scatter(
        points[:, 0], points[:, 1], 22, "black", edgecolors="white", linewidths=0.7, zorder=4
    )
    dots = axes.transData.transform(points) * 72 / axes.figure.dpi
    taken = np.column_stack([dots, np.full(dots.shape, 3.0)])  # centres and half sizes
    turns = np.exp(1j * np.pi * np.arange(16) / 8)
    ring = np.column_stack([turns.real, turns.imag])
    for name, point, dot in zip(map(_shortened, names), points, dots, strict=True):
        half = np.array([2.6 * len(name) + 3, 6.5])
        places = dot + np.vstack([ring * (half + gap) for gap in range(4, 100, 6)])
        clashes = (abs(places[:, None] - taken[:, :2]) < half + taken[:, 2:]).all(axis=2)
        place = places[clashes.sum(axis=1).argmin()]
        taken = np.vstack([taken, [*place, *half]])
        axes.annotate(
            name,
            tuple(point),
            tuple(place - dot),
            textcoords="offset points",
            ha="center",
            va="center",
            fontsize=9,
            parse_math=False,
            bbox={"boxstyle": "round,pad=0.12", "fc": "white", "ec": "none", "alpha": 0.85},
            arrowprops={"arrowstyle": "-", "linewidth": 0.5, "shrinkA": 0},
        )


def _draw_hourglass(axes: "Axes", medoids: dict[str, str]) -> None:
    def width(height: np.ndarray) -> np.ndarray:
        return 1 - (1 - _WAIST) * np.exp(-((height / 1.5) ** 2))

    for code, emotion in enumerate(EMOTIONS):
        pole, step = divmod(code, 3)
        left, sign = pole // 2 - 2, -1 if pole % 2 else 1
        heights = sign * np.linspace(step, step + 1, 21)
        edges = left * width(heights), (left + 1) * width(heights)
        axes.fill_betweenx(
            heights, *edges, fc=_COLOURS[pole], alpha=0.25 + 0.24 * step, ec="white", linewidth=2
        )
        x, y = (left + 0.5) * width(heights)[10], heights[10]
        axes.text(x, y + 0.03, emotion, ha="center", va="bottom", fontsize=8.5 + 1.25 * step)
        if emotion in medoids:
            medoid = _shortened(medoids[emotion])
            axes.text(x, y - 0.03, medoid, ha="center", va="top", fontsize=8, parse_math=False)
            axes.texts[-1].set_fontstyle("italic")
    for column, dimension in enumerate(Sentics._fields):
        axes.text(column - 1.5, 3.08, dimension, ha="center", fontsize=11, weight="bold")
    for level in (-3, -2, -1, 1, 2, 3):
        axes.text(-2.12, level - np.sign(level) / 2, f"{level:+}", ha="center", va="center")
    axes.text(0, -3.25, "in italics: this space's sentic medoids", ha="center", style="italic")
    axes.set(title="The Hourglass of Emotions", xlim=(-2.25, 2.05), ylim=(-3.35, 3.35))
    axes.set_axis_off()


def _shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_LABEL else name[: _LONGEST_LABEL - 1] + "…"
