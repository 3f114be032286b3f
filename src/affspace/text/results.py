"""What the analyzer returns: one text's `Analysis`, and a `Batch` of many."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from affspace.space import hourglass
from affspace.text.display import analysis_html, analysis_text

LABELS = ("negative", "neutral", "positive")


class Concept(NamedTuple):
    """A concept found in a text.

    Attributes
    ----------
    name : str
        Its name in the space, or its words if a rule made it ("too salty", "small room").
    text, start, end : str, int, int
        Its words, and where they stand: ``text == analysis.text[start:end]``.
    clause : int
        The number of its clause, from 0.
    frequency : int
        How often the text has this concept.
    valence : float
        Its opinion, from -1 to 1, before negation and intensity.
    intensity : float
        The factor from adverbs of degree, capitals, stretching and exclamation marks.
    negated : bool
        Whether it is negated, or only wished for.
    contribution : float
        Its share of the text's polarity. The contributions sum to the polarity.
    """

    name: str
    text: str
    start: int
    end: int
    clause: int
    frequency: int
    valence: float
    intensity: float
    negated: bool
    contribution: float


class Aspect(NamedTuple):
    """A thing that a text speaks of, with the polarity of what it says about it.

    `term` is ``analysis.text[start:end]``, and `name` its lower-case singular.
    """

    term: str
    start: int
    end: int
    polarity: float
    name: str


class Category(NamedTuple):
    """A category that a text speaks of. A `score` of 1 is about one seed word's worth."""

    name: str
    score: float
    polarity: float


class Analysis(NamedTuple):
    """The sentiment of one text, and the reasons for it. Print it for an explanation.

    Attributes
    ----------
    text : str
    polarity : float
        From -1 to 1: ``positive + negative``.
    label : str
        "positive", "negative", or "neutral" inside the analyzer's `neutral_band`.
    positive, negative : float
        The sums of the contributions above and below zero.
    mixed : bool
        Whether both of those matter. A mixed text can have any label.
    emotion : str or None
        The Hourglass level of the strongest pole that does not contradict the label.
    emotions : dict
        The strength of each of the eight poles, from 0 to 1, always in the same order.
    concepts : list of Concept
    aspects : list of Aspect
    categories : list of Category
        Best first; empty unless the analyzer has categories.
    """

    text: str
    polarity: float
    label: str
    positive: float
    negative: float
    mixed: bool
    emotion: str | None
    emotions: dict[str, float]
    concepts: list[Concept]
    aspects: list[Aspect]
    categories: list[Category]

    @property
    def sentics(self) -> hourglass.Sentics:
        """The four dimensions of the Hourglass."""
        return hourglass.sentics(self.emotions.values())

    def to_dict(self) -> dict[str, Any]:
        """Return the analysis as dicts, lists, strings and numbers, ready for JSON."""
        fields: dict[str, Any] = self._asdict() | {"sentics": self.sentics._asdict()}
        for name in ("concepts", "aspects", "categories"):
            fields[name] = [item._asdict() for item in fields[name]]
        return fields

    def __str__(self) -> str:
        return analysis_text(self.to_dict())

    def __repr__(self) -> str:
        reasons = sorted(self.concepts, key=lambda concept: -abs(concept.contribution))[:3]
        because = [f"{c.text} {c.contribution:+.2f}" for c in reasons if c.contribution]
        return f"<Analysis {self.label} {self.polarity:+.2f}, {self.emotion}, {because}>"

    def _repr_html_(self) -> str:
        return analysis_html(self.to_dict())


class Spans(NamedTuple):
    """The aspects or concepts of many texts, end to end.

    Text i has those from ``offsets[i]`` up to ``offsets[i + 1]``. `term` indexes the names in
    `terms`. `start` and `end` count characters. For a concept, `polarity` is its contribution.
    """

    offsets: NDArray[np.int64]
    term: NDArray[np.int32]
    start: NDArray[np.int32]
    end: NDArray[np.int32]
    polarity: NDArray[np.float64]
    negated: NDArray[np.bool_]
    terms: list[str]


class Batch(NamedTuple):
    """The results for many texts as arrays, one row a text. Fields are as in `Analysis`.

    `label`, `emotion` and `category` are codes into `label_names`, `emotion_names` and
    `category_names`, with -1 for none. A missing cell has NaN and -1. A category's score is above
    0 where the text speaks of it.
    """

    polarity: NDArray[np.float64]
    label: NDArray[np.int8]
    positive: NDArray[np.float64]
    negative: NDArray[np.float64]
    mixed: NDArray[np.bool_]
    emotion: NDArray[np.int8]
    poles: NDArray[np.float32]
    category_scores: NDArray[np.float32]
    category_polarities: NDArray[np.float32]
    aspects: Spans | None
    concepts: Spans | None
    category_names: tuple[str, ...]
    label_names: tuple[str, ...] = LABELS
    emotion_names: tuple[str, ...] = hourglass.EMOTIONS

    @property
    def sentics(self) -> NDArray[np.float64]:
        """The four dimensions of the Hourglass, shape (n, 4)."""
        return np.subtract(self.poles[:, ::2], self.poles[:, 1::2], dtype=np.float64)

    @property
    def category(self) -> NDArray[np.int16]:
        """The code of each text's best category."""
        scores = np.pad(self.category_scores, ((0, 0), (1, 0)))
        return (scores.argmax(axis=1) - 1).astype(np.int16)
