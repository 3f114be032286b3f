"""CF-IOF: which concepts belong to a mood or a topic, rather than to every text."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from typing import TypeVar

from affspace.knowledge.names import normalize

_Label = TypeVar("_Label", bound=Hashable)


def cf_iof(
    documents: Iterable[Iterable[str]], labels: Iterable[_Label]
) -> dict[_Label, dict[str, float]]:
    """Weigh concepts by concept frequency times inverse opinion frequency.

    The weight of concept c under label d is (n_cd / n_d) * log(n / n_c), where n_cd counts
    c in the documents labelled d, n_d all concepts in them, n_c counts c in every document,
    and n all concepts in every document. The cost is linear in n.

    Parameters
    ----------
    documents : iterable of iterables of str
        The concepts of each document, repeated as often as they occur.
    labels : iterable
        Each document's mood or topic.

    Returns
    -------
    dict
        For each label, its concepts and their weights, the heaviest first.

    Examples
    --------
    >>> documents = [["day", "party", "party"], ["day", "funeral"], ["day"]]
    >>> weights = cf_iof(documents, ["happy", "sad", "bored"])
    >>> {concept: round(weight, 2) for concept, weight in weights["sad"].items()}
    {'funeral': 0.9, 'day': 0.35}
    """
    documents, labels = list(documents), list(labels)
    if len(documents) != len(labels):
        raise ValueError(f"got {len(documents)} documents but {len(labels)} labels")
    counts: dict[_Label, Counter[str]] = defaultdict(Counter)
    for concepts, label in zip(documents, labels, strict=True):
        if isinstance(concepts, str):
            raise TypeError("each document must be a list of concepts, not a string")
        counts[label].update(map(normalize, concepts))
    overall: Counter[str] = Counter()
    for count in counts.values():
        overall.update(count)
    total = overall.total()
    weights = {}
    for label, count in counts.items():
        size = count.total()
        scored = {c: n / size * math.log(total / overall[c]) for c, n in count.items()}
        weights[label] = dict(sorted(scored.items(), key=lambda item: (-item[1], item[0])))
    return weights
