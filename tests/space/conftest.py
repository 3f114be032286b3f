import numpy as np
import pytest

from affspace import AffectiveSpace, AffectNet


@pytest.fixture(scope="session")
def planted():
    """A graph of four topics with a pleasant and an unpleasant half each, and seeds for a third."""
    rng = np.random.default_rng(0)
    triples, seeds = [], {}
    for topic in "abcd":
        for side, emotion in (("good", "joy"), ("bad", "fear")):
            names = [f"{topic}{side}{i}" for i in range(30)]
            seeds |= dict.fromkeys(names[:10], emotion)
            for name in names:
                triples += [(name, "SimilarTo", str(other)) for other in rng.choice(names, 4)]
                triples += [(name, "IsA", f"{topic}kind{i}", 0.3) for i in rng.choice(6, 3)]
    return AffectNet.from_triples(triples), seeds


@pytest.fixture(scope="session")
def small(planted):
    net, seeds = planted
    return AffectiveSpace.build(net, n_components=32, seeds=seeds)


@pytest.fixture(scope="session")
def english():
    return AffectiveSpace.load()
