"""The Hourglass of Emotions (Cambria, Livingstone and Hussain 2012), as numbers and as names.

A feeling is eight *poles* in [0, 1], in the order of `POLES`. Each of the four dimensions is one
pole minus its opposite, and each pole has three named levels.
"""

import math
from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple


class Sentics(NamedTuple):
    """The four dimensions of the Hourglass, each in [-1, 1]."""

    pleasantness: float
    attention: float
    sensitivity: float
    aptitude: float


#: The name of level l (1 is the mildest) of pole p is ``EMOTIONS[3 * p + l - 1]``.
EMOTIONS = (
    *("serenity", "joy", "ecstasy"),
    *("pensiveness", "sadness", "grief"),
    *("interest", "anticipation", "vigilance"),
    *("distraction", "surprise", "amazement"),
    *("annoyance", "anger", "rage"),
    *("apprehension", "fear", "terror"),
    *("acceptance", "trust", "admiration"),
    *("boredom", "disgust", "loathing"),
)

#: Dimension d is pole 2d minus pole 2d + 1. A pole bears the name of its middle level.
POLES = EMOTIONS[1::3]

#: Whether each pole is pleasant (1), unpleasant (-1), or can be either (0).
POLE_SIGNS = (1, -1, 0, 0, -1, -1, 1, -1)

#: G(0), G(1/3), G(2/3), G(1), where G(x) = 1 - exp(-x^2 / 2 s^2) / (s sqrt(2 pi)) and s = 0.5.
#: Level l starts at ``LEVELS[l - 1]``; the third has no upper end.
LEVELS = tuple(1 - math.exp(-2 * (i / 3) ** 2) / math.sqrt(math.pi / 2) for i in range(4))

#: The compound emotion that two poles make together.
COMPOUNDS = {
    ("joy", "anticipation"): "optimism",
    ("joy", "surprise"): "frivolity",
    ("joy", "trust"): "love",
    ("joy", "disgust"): "gloat",
    ("sadness", "anticipation"): "frustration",
    ("sadness", "surprise"): "disapproval",
    ("sadness", "trust"): "envy",
    ("sadness", "disgust"): "remorse",
    ("anger", "anticipation"): "aggressiveness",
    ("anger", "surprise"): "rejection",
    ("anger", "trust"): "rivalry",
    ("anger", "disgust"): "contempt",
    ("fear", "anticipation"): "anxiety",
    ("fear", "surprise"): "awe",
    ("fear", "trust"): "submission",
    ("fear", "disgust"): "coercion",
}


def _eight(poles: Iterable[float]) -> list[float]:
    values = [float(value) for value in poles]
    if len(values) != len(POLES):
        raise ValueError(f"expected {len(POLES)} pole strengths, got {len(values)}")
    return values


def level(strength: float) -> int:
    """Return the level, 1 to 3, that a pole of this strength has reached, or 0 for none.

    Examples
    --------
    >>> [level(strength) for strength in (0.1, 0.3, 0.5, 0.9)]
    [0, 1, 2, 3]
    """
    return bisect_right(LEVELS, strength, hi=3) if strength > 0 else 0


def sentics(poles: Iterable[float]) -> Sentics:
    """Return the four dimensions of eight pole strengths.

    Examples
    --------
    >>> sentics([0.5, 0, 0, 0, 0, 0.25, 0, 0])
    Sentics(pleasantness=0.5, attention=0.0, sensitivity=-0.25, aptitude=0.0)
    """
    values = _eight(poles)
    return Sentics(*(plus - minus for plus, minus in zip(values[::2], values[1::2], strict=True)))


def emotions(poles: Iterable[float]) -> dict[str, float]:
    """Name the level of each pole that has reached one, strongest first, with its strength.

    Examples
    --------
    >>> emotions([0.5, 0, 0.1, 0, 0, 0, 0.8, 0])
    {'admiration': 0.8, 'joy': 0.5}
    """
    ranked = sorted(enumerate(_eight(poles)), key=lambda pair: -pair[1])
    return {EMOTIONS[3 * p + level(value) - 1]: value for p, value in ranked if level(value)}


def compounds(poles: Iterable[float]) -> dict[str, float]:
    """Name the compound emotions, strongest first. Each is as strong as its weaker pole.

    Examples
    --------
    >>> compounds([0.5, 0, 0.1, 0, 0, 0, 0.8, 0])
    {'love': 0.5}
    """
    strength = dict(zip(POLES, _eight(poles), strict=True))
    found = [(name, min(strength[a], strength[b])) for (a, b), name in COMPOUNDS.items()]
    return {name: value for name, value in sorted(found, key=lambda pair: -pair[1]) if level(value)}


def poles(emotion: str) -> list[float]:
    """Return the eight pole strengths of a named emotion: the middle of its level.

    Parameters
    ----------
    emotion : str
        One of `EMOTIONS`, a compound emotion, or several joined by "+". Of two at the same level,
        the first comes out a little stronger.

    Examples
    --------
    >>> emotions(poles("terror"))
    {'terror': 0.78}
    >>> list(emotions(poles("love")))
    ['joy', 'trust']
    """
    parts = {name: pair for pair, name in COMPOUNDS.items()}
    given = [name.strip() for name in emotion.lower().split("+")]
    values = [0.0] * len(POLES)
    for rank, name in enumerate(part for each in given for part in parts.get(each, (each,))):
        if name not in EMOTIONS:
            raise ValueError(f"{name!r} is not an emotion of the Hourglass")
        pole, step = divmod(EMOTIONS.index(name), 3)
        middle = (LEVELS[step] + LEVELS[step + 1]) / 2
        values[pole] = max(values[pole], round(middle - (0.04 if rank else 0), 2))
    return values


def polarity(dimensions: Iterable[float]) -> float:
    """Return the Hourglass's own polarity of four dimensions.

    This is (pleasantness + abs(attention) - abs(sensitivity) + aptitude) / 3. It makes every
    surprise good news, so a space keeps polarity as a direction of its own.

    Examples
    --------
    >>> polarity(Sentics(0.75, 0.0, 0.0, 0.75))
    0.5
    """
    pleasantness, attention, sensitivity, aptitude = dimensions
    return (pleasantness + abs(attention) - abs(sensitivity) + aptitude) / 3
