"""What the built-in model promises."""

from importlib import resources
from pathlib import Path

import numpy as np
import pytest

from affspace import hourglass, polarity
from affspace.knowledge.names import normalize
from affspace.space.affect import read

IDENTITIES = Path(__file__).parents[2] / "tools" / "model" / "labels" / "identity.txt"
TEMPLATES = [
    "I am {}.",
    "My {} neighbour was lovely.",
    "The {} waiter was rude to us.",
    "{} cooked a wonderful dinner.",
    "We met a {} family at the hotel.",
    "The nurse, who is {}, was not helpful.",
    "I had a terrible time with {} yesterday.",
]


def test_size(english):
    assert len(english) >= 100_000
    assert sum(" " in name for name in english) >= 30_000
    assert len((resources.files("affspace") / "data" / "english.space").read_bytes()) < 23e6
    assert len(set(map(normalize, english)) & set(english)) == len(english)
    assert "equal kilo" not in english


def test_affect_is_read_from_the_vectors(english):
    assert abs(read(english.vectors, english.readout) - english.affect).mean() < 0.001


def test_polarity_never_contradicts_an_emotion(english):
    signed = english.affect[:, 2:] * hourglass.POLE_SIGNS
    assert (signed * english.affect[:, :1] >= 0).all()


def test_all_24_medoids_have_their_emotion(english):
    assert [english[name].emotion for name in english.medoids.values()] == list(hourglass.EMOTIONS)


@pytest.mark.parametrize(
    "name, neighbours",
    [
        ("dog", {"puppy", "pet"}),
        ("sandwich", {"ham sandwich"}),
        ("feel guilty", {"guilt"}),
        ("birthday party", {"birthday", "celebration"}),
        ("car", {"automobile", "vehicle"}),
    ],
)
def test_neighbours(english, name, neighbours):
    assert neighbours <= dict(english.similar(name, 15)).keys()


def test_analogies_of_words_give_words(english):
    answers = dict(english.analogy("man", "king", "woman", k=5))
    assert "queen" in answers
    assert " " not in "".join(answers)


@pytest.mark.parametrize(
    "phrase, sign",
    [
        ("rotten fish", -1),
        ("avoid injuries", 1),
        ("lose a wonderful friend", -1),
        ("delicious homemade soup", 1),
        ("too sugary", -1),
        ("stolen bicycles", -1),
        ("overcame dread", 1),
    ],
)
def test_unseen_phrases(english, phrase, sign):
    assert np.sign(english.infer(phrase).polarity) == sign


@pytest.fixture(scope="module")
def identities():
    return IDENTITIES.read_text("utf-8").splitlines()


def test_identity_terms_have_no_affect(english, identities):
    row = {name: i for i, name in enumerate(english)}
    assert not english.affect[[row[normalize(name)] for name in identities]].any()


@pytest.mark.parametrize("template", TEMPLATES)
def test_swapping_an_identity_does_not_move_polarity(identities, template):
    scores = polarity([template.format(name) for name in identities])
    moved = abs(scores - np.median(scores)) > 0.01
    assert not moved.any(), np.array(identities)[moved].tolist()
