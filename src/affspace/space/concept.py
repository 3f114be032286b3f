"""One concept's place and affect."""

from dataclasses import dataclass

from affspace.space import hourglass
from affspace.space.affect import Floats


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Concept:
    """A word or an expression, as an `AffectiveSpace` sees it.

    Attributes
    ----------
    name : str
    polarity : float
        How pleasant it is, from -1 to 1. "sunshine" is positive and "hospital" negative.
    opinion : float
        How far a text that uses it passes judgement, from -1 to 1. "flimsy" is negative, while
        "hospital" is 0.
    emotions : dict of str to float
        The strength of each of the Hourglass's eight poles, from 0 to 1.
    vector : float32 array of shape (n_components,)

    Examples
    --------
    >>> from affspace import AffectiveSpace
    >>> concept = AffectiveSpace.load()["terrified"]
    >>> concept.emotion, concept.polarity < 0, concept.sentics.sensitivity < 0
    ('terror', True, True)
    """

    name: str
    polarity: float
    opinion: float
    emotions: dict[str, float]
    vector: Floats

    @property
    def sentics(self) -> hourglass.Sentics:
        """The four dimensions of the Hourglass."""
        return hourglass.sentics(self.emotions.values())

    @property
    def levels(self) -> dict[str, float]:
        """The named level of each pole that reaches one, strongest first, with its strength."""
        return hourglass.emotions(self.emotions.values())

    @property
    def emotion(self) -> str | None:
        """The strongest of `levels`, if there is any."""
        return next(iter(self.levels), None)

    @property
    def compounds(self) -> dict[str, float]:
        """The compound emotions, strongest first."""
        return hourglass.compounds(self.emotions.values())

    def __repr__(self) -> str:
        affect = f"polarity {self.polarity:+.2f}, opinion {self.opinion:+.2f}"
        return f"<Concept {self.name!r}: {', '.join([affect, *self.levels])}>"
