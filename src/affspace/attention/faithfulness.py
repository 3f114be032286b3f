"""Whether the attention tells the truth: take a label's words out, and watch the prediction."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from affspace.attention.explanation import Explanation


class Faithfulness(NamedTuple):
    """The mean change in the predicted class's probability when one label's words are removed.

    Attributes
    ----------
    most_attended : float
    other : float
        For a label drawn at random from the text's other labels.
    any : float
        For a label drawn at random from all the text's labels, the most attended included.
    n_texts : int
        The texts measured: those with two labels or more.
    """

    most_attended: float
    other: float
    any: float
    n_texts: int


def measure(
    explanations: list[Explanation], predict_proba: Callable[[list[str]], NDArray]
) -> Faithfulness:
    """Try every label of every text, so that the figures for a random one are expectations."""
    explanations = [why for why in explanations if len(why.attention) > 1]
    if not explanations:
        raise ValueError("no text has two labels or more")
    after = predict_proba([why.without(label) for why in explanations for label in why.attention])
    ends = np.cumsum([len(why.attention) for why in explanations])
    means = []
    for why, rows in zip(explanations, np.split(after, ends[:-1]), strict=True):
        column = list(why.probabilities).index(why.prediction)
        moves = abs(rows[:, column] - why.probabilities[why.prediction])
        means.append((moves[0], moves[1:].mean(), moves.mean()))
    most_attended, other, any_label = np.mean(means, axis=0).tolist()
    return Faithfulness(most_attended, other, any_label, len(explanations))
