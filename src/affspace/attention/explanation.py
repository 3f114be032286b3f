"""Why a classifier decided as it did."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from affspace.knowledge.rows import StrPath

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BAR_WIDTH = 20


class Evidence(NamedTuple):
    """Words of a text, ``text[start:end]``, and the ontology entry that they matched."""

    text: str
    start: int
    end: int
    entry: str
    negated: bool

    def __str__(self) -> str:
        entry = "" if self.entry == self.text.lower() else f" as {self.entry!r}"
        return f"{self.text!r}{entry}{' (negated)' * self.negated}"


@dataclass(frozen=True)
class Explanation:
    """A prediction, the attention that each label got, and the words behind each label.

    Attributes
    ----------
    text : str
    prediction : class label
    probabilities : dict of class label to float
    attention : dict of str to float
        The labels found in the text, the most attended first. The values sum to 1; a text
        that matches nothing in the ontology has none.
    evidence : dict of str to list of Evidence
        For each of those labels, its words in reading order.
    """

    text: str
    prediction: Any
    probabilities: dict[Any, float]
    attention: dict[str, float]
    evidence: dict[str, list[Evidence]]

    def without(self, label: str) -> str:
        """The text with the words behind a label taken out."""
        kept, at = [], 0
        for found in self.evidence[label]:
            kept.append(self.text[at : found.start].strip())
            at = max(at, found.end)
        return " ".join(filter(None, [*kept, self.text[at:].strip()]))

    def to_dict(self) -> dict[str, Any]:
        """The explanation as plain data, ready for JSON."""
        return {
            "text": self.text,
            "prediction": self.prediction,
            "probabilities": dict(self.probabilities),
            "labels": [
                {
                    "label": label,
                    "attention": attention,
                    "evidence": [found._asdict() for found in self.evidence[label]],
                }
                for label, attention in self.attention.items()
            ],
        }

    def plot(self, path: StrPath | None = None, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the attention as a bar chart, with the words beside each bar. Needs matplotlib.

        Parameters
        ----------
        path : path, optional
            Save the chart here, in the format that the suffix names.
        ax : matplotlib Axes, optional
            Draw here instead of on a new figure.
        """
        from affspace.attention.chart import draw

        return draw(self, path, ax)

    def __str__(self) -> str:
        lines = [f"{self.prediction!r} ({self.probabilities[self.prediction]:.0%}): {self.text!r}"]
        width = max(map(len, self.attention), default=0)
        for label, attention in self.attention.items():
            bar = "=" * round(attention * _BAR_WIDTH)
            words = ", ".join(dict.fromkeys(map(str, self.evidence[label])))
            name = repr(label)[1:-1]
            lines.append(f"  {name:<{width}} {attention:4.0%} {bar:<{_BAR_WIDTH}} {words}")
        if not self.attention:
            lines.append("  nothing in the text matches the ontology")
        return "\n".join(lines)
