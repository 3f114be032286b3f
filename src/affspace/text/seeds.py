"""Find the seeds of categories in labelled examples."""

import operator
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from affspace.knowledge.cfiof import cf_iof
from affspace.space.model import AffectiveSpace
from affspace.text.analyzer import Analyzer, Texts

_LEAD = 2  # a seed's CF-IOF is this many times its CF-IOF in any other category


def category_seeds(
    texts: Texts, labels: Iterable[str], k: int = 30, *, space: AffectiveSpace | None = None
) -> dict[str, list[str]]:
    """Find the concepts that mark each category, by CF-IOF, to pass to `Analyzer`.

    Parameters
    ----------
    texts : iterable of str
        As for `Analyzer.polarity`.
    labels : iterable of str
        The category of each text.
    k : int, default 30
        The most seeds that a category gets.
    space : AffectiveSpace, optional

    Raises
    ------
    ValueError
        If no concept sets some category's texts apart from the others.

    Examples
    --------
    >>> texts = ["The van was late.", "A late parcel.", "The invoice was wrong."]
    >>> seeds = category_seeds(texts, ["delivery", "delivery", "billing"])
    >>> Analyzer(categories=seeds).analyze("My package never came").categories[0].name
    'delivery'
    """
    if operator.index(k) < 1:
        raise ValueError(f"k must be at least 1, got {k}")
    labels = list(labels)
    for row, label in enumerate(labels):
        if not isinstance(label, str):
            raise TypeError(f"the label of row {row} is {label!r}, not a string")
    analyzer = Analyzer(space)
    found = analyzer.scan(texts, concepts=True).concepts
    assert found is not None
    names = [name if name in analyzer.space else None for name in found.terms]
    codes = found.term.tolist()
    bags = [
        [name for code in codes[start:end] if (name := names[code])]
        for start, end in pairwise(found.offsets.tolist())
    ]
    weights = cf_iof(bags, labels)
    uses = Counter(name for bag in bags for name in bag)
    own_uses = Counter(
        (name, label) for bag, label in zip(bags, labels, strict=True) for name in bag
    )
    seeds = {}
    for label, own in weights.items():
        others = [other for other in weights.values() if other is not own]
        # In a small category any word is dense, so most of a seed's uses must be there too.
        marks = [
            name
            for name, weight in own.items()
            if 2 * own_uses[name, label] > uses[name]
            and all(weight >= _LEAD * other.get(name, 0) for other in others)
        ]
        if not marks:
            raise ValueError(f"no concept sets the texts labelled {label!r} apart from the others")
        seeds[str(label)] = marks[:k]
    return seeds
