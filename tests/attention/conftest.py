from itertools import product

import numpy as np
import pytest

from affspace import OntologyAttentionClassifier

THINGS = ("soup", "room", "staff", "film", "phone")
OPINIONS = {
    "good": ("wonderful", "lovely", "excellent", "delightful"),
    "bad": ("terrible", "awful", "disgusting", "horrible"),
}


@pytest.fixture(scope="session")
def reviews():
    """Texts and their classes."""
    rows = [
        (f"The {thing} was {word}", name)
        for name, words in OPINIONS.items()
        for thing, word in product(THINGS, words)
    ]
    return [text for text, _ in rows], [name for _, name in rows]


@pytest.fixture(scope="session")
def model(reviews):
    return OntologyAttentionClassifier(random_state=0).fit(*reviews)


@pytest.fixture(scope="session")
def toy():
    """The paper's configuration, on an ontology and vectors in which "bad" is by "wrong"."""
    axes = np.eye(5)
    synonyms = [
        ("wrong", "bad"),
        ("good", "fine"),
        ("food", "dinner"),
        ("share", "stock"),
        ("price",),
    ]
    vectors = {word: axes[i] for i, words in enumerate(synonyms) for word in words}
    ontology = {"Wrong_Food": ["disgust", "anger"], "good food": "joy#surprise", "bad": ["anger"]}
    return {"ontology": ontology, "vectors": vectors, "inputs": ("labels", "vectors")}
