"""Near spellings of a name, among many."""

from difflib import SequenceMatcher

import numpy as np

from affspace.space.affect import Floats

_SHORTLIST = 200
_LEAST_RATIO = 0.7
_LONGEST = 200  # bytes of the name that are compared


def near_spellings(name: str, names: bytes, bias: Floats, k: int) -> list[str]:
    """The `k` closest to `name` of the UTF-8 `names`, which are joined by newlines.

    Pairs of adjacent bytes, counted over all names at once, pick the few worth a close look.
    Each name's `bias` is added to its likeness.
    """
    wanted = name.encode(errors="replace")[:_LONGEST]
    text, query = (np.frombuffer(b"\n" + each + b"\n", np.uint8) for each in (names, wanted))
    shared = np.zeros(1 << 16, np.uint8)
    shared[256 * query[1:].astype(np.uint16) + query[:-1]] = 1  # swapped letters count half
    shared[256 * query[:-1].astype(np.uint16) + query[1:]] = 2
    breaks = np.flatnonzero(text == ord("\n"))
    hits = shared.take(256 * text[:-1].astype(np.uint16) + text[1:])
    overlap = np.minimum(np.add.reduceat(hits, breaks[:-1], dtype=np.int32), 2 * len(query) - 2)
    scores = overlap / (np.diff(breaks) + len(query))
    count = min(max(k, _SHORTLIST), len(scores))
    matcher, found = SequenceMatcher(b=wanted.decode(errors="ignore")), []
    for i in np.argpartition(scores, -count)[-count:]:
        matcher.set_seq1(other := names[breaks[i] : breaks[i + 1] - 1].decode())
        if matcher.quick_ratio() >= _LEAST_RATIO and (ratio := matcher.ratio()) >= _LEAST_RATIO:
            found.append((-ratio - bias[i], other))
    return [other for _, other in sorted(found)[:k]]
